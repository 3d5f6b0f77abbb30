// Package types describes SQL types and single values, and holds the rules
// that give an operation its result type.
//
// Every type is stored in one of four classes, so that a kernel is written
// for a class and not for a type.
package types

import (
	"fmt"
	"math"
	"unique"

	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/wide"
)

// Kind is a type without its parameters. Kinds are listed in rising
// precedence: where two meet, the earlier converts to the later.
type Kind uint8

// The kinds.
const (
	KindUnknown Kind = iota // an untyped NULL or parameter
	KindVariant
	KindBinary
	KindVarbinary
	KindChar
	KindVarchar
	KindUUID
	KindReference // regclass and its like
	KindArray
	KindRecord
	KindBit
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindSmallMoney
	KindMoney
	KindDecimal
	KindReal
	KindFloat
	KindInterval
	KindTime
	KindDate
	KindSmallDateTime
	KindDateTime
	KindDateTime2
	KindDateTimeOffset
)

var kindNames = [...]string{
	"unknown", "sql_variant", "binary", "varbinary", "char", "varchar", "uniqueidentifier", "reference", "array", "record",
	"bit", "tinyint", "smallint", "int", "bigint", "smallmoney", "money", "decimal", "real", "float",
	"interval", "time", "date", "smalldatetime", "datetime", "datetime2", "datetimeoffset",
}

func (k Kind) String() string { return kindNames[k] }

// MarshalText stores a kind by name, so that new kinds can go anywhere in the list.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *Kind) UnmarshalText(text []byte) error {
	for kind, name := range kindNames {
		if name == string(text) {
			*k = Kind(kind)
			return nil
		}
	}
	return fmt.Errorf("unknown type %q", text)
}

// Class is how values are held in memory.
type Class uint8

// The classes.
const (
	// ClassInt is int64: integers, bits, days and 100 ns ticks since 1970, and
	// the digits of decimals.
	ClassInt Class = iota
	// ClassFloat is float64. NaN equals itself, and is above all other values.
	ClassFloat
	// ClassWide is 128 bits: intervals, times with an offset, and those
	// vectors of a decimal type in which some value outgrows ClassInt.
	ClassWide
	// ClassBytes is UTF-8 text or binary data.
	ClassBytes
)

// Strength says how firmly text holds on to its collation when it meets another.
type Strength uint8

// The strengths, weakest first.
const (
	Coercible Strength = iota // a literal or parameter
	Inherited                 // a column with the database's collation, where that yields to any other
	Implicit                  // a column
	Explicit                  // a COLLATE clause
)

// Type is a SQL type.
type Type struct {
	Kind      Kind
	Precision int                 `json:",omitempty"` // digits of an exact number
	Scale     int                 `json:",omitempty"` // digits after the point, of a number or of seconds
	Length    int                 `json:",omitempty"` // characters or bytes; zero for no limit
	National  bool                `json:",omitempty"` // nchar or nvarchar
	Elastic   bool                `json:"-"`          // a decimal whose precision was never declared: it gives up whole digits before a fraction
	Trimmed   bool                `json:",omitempty"` // a decimal whose values have no one scale: it is shown without trailing zeros
	Collation collate.Collation   `json:",omitempty"`
	Strength  Strength            `json:"-"`
	Domain    Domain              `json:",omitempty"`
	parts     unique.Handle[part] // of an array or a record
}

// The types that take no parameters, and the widest forms of some that do.
var (
	Unknown        = Type{}
	Bit            = Type{Kind: KindBit, Precision: 1}
	TinyInt        = Type{Kind: KindTinyInt, Precision: 3}
	SmallInt       = Type{Kind: KindSmallInt, Precision: 5}
	Int            = Type{Kind: KindInt, Precision: 10}
	BigInt         = Type{Kind: KindBigInt, Precision: 19}
	SmallMoney     = Type{Kind: KindSmallMoney, Precision: 10, Scale: 4}
	Money          = Type{Kind: KindMoney, Precision: 19, Scale: 4}
	Real           = Type{Kind: KindReal}
	Float          = Type{Kind: KindFloat}
	Text           = Type{Kind: KindVarchar, Collation: collate.Default}
	NationalText   = Type{Kind: KindVarchar, National: true, Collation: collate.Default}
	Varbinary      = Type{Kind: KindVarbinary}
	UUID           = Type{Kind: KindUUID}
	Interval       = Type{Kind: KindInterval}
	Date           = Type{Kind: KindDate}
	Time           = Type{Kind: KindTime, Scale: 7}
	SmallDateTime  = Type{Kind: KindSmallDateTime}
	DateTime       = Type{Kind: KindDateTime, Scale: 3}
	DateTime2      = Type{Kind: KindDateTime2, Scale: 7}
	DateTimeOffset = Type{Kind: KindDateTimeOffset, Scale: 7}
)

// Decimal returns decimal(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// Resized returns decimal(precision, scale), which is Elastic or Trimmed if t is.
func (t Type) Resized(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: precision, Scale: scale, Elastic: t.Elastic, Trimmed: t.Trimmed}
}

// IsUnknown reports whether context has yet to give a type.
func (t Type) IsUnknown() bool { return t.Kind == KindUnknown }

// IsInteger reports whether t is bit or an integer type.
func (t Type) IsInteger() bool { return KindBit <= t.Kind && t.Kind <= KindBigInt }

// IsExact reports whether t is an integer, money or decimal type.
func (t Type) IsExact() bool { return KindBit <= t.Kind && t.Kind <= KindDecimal }

// IsMoney reports whether t is money or smallmoney.
func (t Type) IsMoney() bool { return t.Kind == KindSmallMoney || t.Kind == KindMoney }

// IsFloat reports whether t is real or float.
func (t Type) IsFloat() bool { return t.Kind == KindReal || t.Kind == KindFloat }

// IsNumber reports whether t is exact or floating.
func (t Type) IsNumber() bool { return t.IsExact() || t.IsFloat() }

// IsText reports whether t is a character type.
func (t Type) IsText() bool { return t.Kind == KindChar || t.Kind == KindVarchar }

// IsBinary reports whether t is binary or varbinary.
func (t Type) IsBinary() bool { return t.Kind == KindBinary || t.Kind == KindVarbinary }

// IsTemporal reports whether t has a date, a time of day or both.
func (t Type) IsTemporal() bool { return KindTime <= t.Kind && t.Kind <= KindDateTimeOffset }

// IsTimestamp reports whether t is a date and time with no offset.
func (t Type) IsTimestamp() bool { return KindSmallDateTime <= t.Kind && t.Kind <= KindDateTime2 }

// Class returns the class of t's vectors. See MayBeWide for decimals.
func (t Type) Class() Class {
	switch {
	case t.IsFloat():
		return ClassFloat
	case KindVariant <= t.Kind && t.Kind <= KindRecord:
		return ClassBytes
	case t.Kind == KindInterval || t.Kind == KindDateTimeOffset:
		return ClassWide
	}
	return ClassInt
}

// HasVariants reports whether values of t can be equal and yet differ: 'a' and 'A', 0 and -0, one day and 24 hours.
func (t Type) HasVariants() bool {
	return t.IsText() || t.Collation == collate.ZeroPadded || t.IsFloat() || t.Class() == ClassWide
}

// MayBeWide reports whether t is a decimal with values that ClassInt cannot hold.
func (t Type) MayBeWide() bool { return t.Kind == KindDecimal && t.Precision > 18 }

// AlwaysInt reports whether every vector of t has ClassInt.
func (t Type) AlwaysInt() bool { return t.Class() == ClassInt && !t.MayBeWide() }

// Range returns the least and greatest value of t that ClassInt holds.
func (t Type) Range() (lo, hi int64) {
	switch t.Kind {
	case KindBit:
		return 0, 1
	case KindTinyInt:
		return 0, math.MaxUint8
	case KindSmallInt:
		return math.MinInt16, math.MaxInt16
	case KindInt, KindSmallMoney:
		return math.MinInt32, math.MaxInt32
	case KindBigInt:
		if t.Domain != NoDomain {
			return 0, math.MaxUint32
		}
	case KindDecimal:
		if !t.MayBeWide() {
			hi = wide.Pow10(t.Precision).Int64() - 1
			return -hi, hi
		}
	case KindTime:
		return 0, calendar.Day - 1
	case KindDate:
		return calendar.FirstDay, calendar.LastDay
	case KindSmallDateTime:
		return calendar.Days(1900, 1, 1) * calendar.Day, calendar.Days(2079, 6, 7)*calendar.Day - 1
	case KindDateTime:
		return calendar.Days(1753, 1, 1) * calendar.Day, (calendar.LastDay+1)*calendar.Day - 1
	case KindDateTime2, KindDateTimeOffset:
		return calendar.FirstDay * calendar.Day, (calendar.LastDay+1)*calendar.Day - 1
	}
	return math.MinInt64, math.MaxInt64
}

// Holds reports whether x is in the range of t, an exact type.
func (t Type) Holds(x wide.Int) bool {
	if t.Kind == KindDecimal {
		return x.FitsDigits(t.Precision)
	}
	lo, hi := t.Range()
	return x.IsInt64() && lo <= x.Int64() && x.Int64() <= hi
}

// Unlimited returns the varying form of a text or binary type, with no length.
func (t Type) Unlimited() Type {
	t.Length, t.Domain = 0, NoDomain
	if t.IsText() {
		t.Kind = KindVarchar
	} else {
		t.Kind = KindVarbinary
	}
	return t
}

// Widest returns the varying form of a text or binary type, with the greatest length that T-SQL has short of max.
func (t Type) Widest() Type {
	t = t.Unlimited()
	t.Length = 8000
	if t.National {
		t.Length /= 2
	}
	return t
}

func (t Type) String() string {
	if name := t.postgresName(); name != "" {
		return name
	}
	name := t.Kind.String()
	if t.National {
		name = "n" + name
	}
	switch {
	case t == Numeric:
		return "numeric"
	case t.Kind == KindDecimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", name, t.Length)
	case t.Kind == KindTime || t.Kind == KindDateTime2 || t.Kind == KindDateTimeOffset:
		return fmt.Sprintf("%s(%d)", name, t.Scale)
	}
	return name
}
