package types

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/wide"
)

// DefaultScale is the scale of a decimal that was declared without one.
const DefaultScale = 10

// Castable reports whether CAST converts between the types.
func Castable(from, to Type) bool {
	switch {
	case Assignable(from, to):
		return true
	case from.IsArray() && to.IsArray():
		return Castable(from.Element(), to.Element())
	case to.IsBinary():
		return from.IsInteger()
	}
	return from.countsDays() && to.IsNumber()
}

// Assignable reports whether from converts to to without a CAST.
func Assignable(from, to Type) bool {
	switch {
	case from.IsUnknown():
		return true
	case from.IsVariant():
		return to == from || Assignable(from.Spelled(), to)
	case to.IsVariant():
		return to == Variant && from.FitsVariant()
	case from.isCompound() || to.isCompound():
		return assignableCompound(from, to)
	case from.Kind == to.Kind || from.IsText() || to.IsText():
		return true
	case from.IsBinary() && to.IsInteger():
		return true
	case from.IsNumber():
		return to.IsNumber() || to.countsDays()
	case from.IsTemporal() && to.IsTemporal():
		return from.Kind != KindDate && to.Kind != KindDate || from.Kind != KindTime && to.Kind != KindTime
	}
	return (from.IsBinary() || from.Kind == KindUUID) && (to.IsBinary() || to.Kind == KindUUID)
}

// countsDays reports whether t converts to and from a number of days since 1900.
func (t Type) countsDays() bool { return t.Kind == KindDateTime || t.Kind == KindSmallDateTime }

// Common returns the type that holds the values of both a and b, as CASE and UNION need.
func Common(a, b Type) (Type, error) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.IsUnknown():
		return b, nil
	case !Assignable(a, b):
		return Unknown, sqlerr.New(sqlerr.TypeMismatch, "types %s and %s cannot be matched", a, b).
			Hint("Convert one of them with CAST.")
	case a.IsVariant() && !b.IsVariant():
		return Common(a.Spelled(), b)
	case a.isCompound() || b.isCompound():
		return commonCompound(a, b)
	case a.IsInteger() && a.Kind == b.Kind && a.Domain != b.Domain:
		return b.Plain(), nil
	case a.IsBinary() && b.IsBinary() && (a.Kind != b.Kind || a.Collation != b.Collation):
		b.Collation = collate.ZeroPadded
		return commonBytes(a, b)
	case a.IsText() && b.IsText() || a.IsBinary() && b.IsBinary():
		return commonBytes(a, b)
	case a.IsExact() && b.Kind == KindDecimal:
		whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
		return fitted(a, b, whole, max(a.Scale, b.Scale), wide.MaxDigits-whole), nil
	case a.IsTemporal() && b.Kind >= KindDateTime2 || a.Kind == KindTime && b.Kind == KindTime:
		b.Scale = max(a.Scale, b.Scale)
	}
	return b, nil
}

func commonBytes(a, b Type) (Type, error) {
	byBytes := a.Domain == DomainChar || b.Domain == DomainChar
	switch {
	case a.Domain == b.Domain && a.Domain != NoDomain:
	case a.Length == 0 || b.Length == 0:
		b = b.Unlimited()
	default:
		b.Length, b.Domain = max(a.Length, b.Length), NoDomain
	}
	b.National = a.National || b.National
	switch {
	case byBytes:
		b.Collation = InternalChar.Collation
	case a.Strength > b.Strength:
		b.Collation, b.Strength = a.Collation, a.Strength
	case a.Strength == b.Strength && a.Collation.Unpadded() == collate.C && b.Collation.Unpadded() == collate.C:
		b.Collation = max(a.Collation, b.Collation) // the padding of a char(n) is no conflict
	case a.Strength == b.Strength && a.Strength != Coercible && a.Collation.Rules() != b.Collation.Rules():
		return Unknown, sqlerr.New(sqlerr.CollationMismatch, "collations %s and %s conflict", a.Collation, b.Collation).
			Hint("Choose one with a COLLATE clause.")
	}
	return b, nil
}

// Comparable reports whether values of a and b compare and hash alike as they are stored.
func Comparable(a, b Type) bool {
	switch {
	case a.isCompound() || a.IsVariant():
		return comparableCompound(a, b)
	case a.IsExact() && b.IsExact():
		return a.Scale == b.Scale
	case a.IsText() && b.IsText() || a.IsBinary() && b.IsBinary():
		return a.Collation.Rules() == b.Collation.Rules()
	}
	return a.Kind == b.Kind || a.IsFloat() && b.IsFloat() || a.IsTimestamp() && b.IsTimestamp()
}

// Operator is an arithmetic operator.
type Operator byte

// The operators, by their spelling.
const (
	Add      Operator = '+'
	Subtract Operator = '-'
	Multiply Operator = '*'
	Divide   Operator = '/'
	Modulo   Operator = '%'
)

// Arithmetic returns the type of a op b for two numbers, by the rules of T-SQL.
func Arithmetic(op Operator, a, b Type) Type {
	higher := a
	if b.Kind > a.Kind {
		higher = b
	}
	if higher.Kind == KindBit {
		return Int
	}
	if higher.Kind != KindDecimal {
		return higher.Plain()
	}
	wholeA, wholeB := a.Precision-a.Scale, b.Precision-b.Scale
	var whole, scale int
	switch op {
	case Add, Subtract:
		whole, scale = max(wholeA, wholeB), max(a.Scale, b.Scale)
		return fitted(a, b, whole+1, scale, wide.MaxDigits-whole)
	case Modulo:
		whole, scale = min(wholeA, wholeB), max(a.Scale, b.Scale)
	case Multiply:
		whole, scale = wholeA+wholeB+1, a.Scale+b.Scale
	case Divide:
		whole, scale = wholeA+b.Scale, max(6, a.Scale+b.Precision+1)
	}
	return fitted(a, b, whole, scale, max(wide.MaxDigits-whole, 6))
}

// fitted returns the decimal that comes of a and b, with so many digits before and after the point, but at most
// mostScale after it. If either is Elastic, so is the result, and it keeps the places that each of them has.
func fitted(a, b Type, whole, scale, mostScale int) Type {
	const mostKept = 18 // any bigint still fits
	elastic, trimmed := a.Elastic || b.Elastic, a.Trimmed || b.Trimmed
	if elastic || trimmed {
		mostScale = max(mostScale, min(max(a.Scale, b.Scale), mostKept))
	}
	scale = min(scale, mostScale)
	return Type{Kind: KindDecimal, Precision: min(whole+scale, wide.MaxDigits), Scale: scale, Elastic: elastic, Trimmed: trimmed}
}

// DecimalOf returns the narrowest decimal that holds digits×10⁻ˢᶜᵃˡᵉ, and the value in it.
func DecimalOf(digits wide.Int, scale int) (Type, Value, error) {
	kept := min(max(scale, 0), wide.MaxDigits)
	digits, ok := digits.Shift(kept - scale)
	if !ok || !digits.FitsDigits(wide.MaxDigits) {
		return Unknown, Null, sqlerr.New(sqlerr.OutOfRange, "a number has more than %d digits", wide.MaxDigits)
	}
	return Decimal(max(digits.Digits(), kept), kept), Value{Number: digits}, nil
}
