// Package pgtype maps the warehouse's types to PostgreSQL's, and values to and from its binary forms.
package pgtype

import (
	"bytes"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// OID is PostgreSQL's number for a type.
type OID = uint32

// Format is how a value is sent.
type Format = int16

// The formats.
const (
	Text   Format = 0
	Binary Format = 1
)

// Type is a type of PostgreSQL.
type Type struct {
	OID  OID
	Size int16 // of the binary form, or -1 if that varies
	// Holds is the type that a value from a client has.
	Holds types.Type
}

var (
	boolType        = Type{16, 1, types.Bit}
	byteaType       = Type{17, -1, types.Varbinary}
	nameType        = Type{19, -1, types.Text}
	int8Type        = Type{20, 8, types.BigInt}
	int2Type        = Type{21, 2, types.SmallInt}
	int4Type        = Type{23, 4, types.Int}
	textType        = Type{25, -1, types.Text}
	float4Type      = Type{700, 4, types.Real}
	float8Type      = Type{701, 8, types.Float}
	unknownType     = Type{705, -1, types.Unknown}
	bpcharType      = Type{1042, -1, types.Text}
	varcharType     = Type{1043, -1, types.Text}
	dateType        = Type{1082, 4, types.Date}
	timeType        = Type{1083, 8, types.Time}
	timestampType   = Type{1114, 8, types.DateTime2}
	timestamptzType = Type{1184, 8, types.DateTimeOffset}
	intervalType    = Type{1186, 16, types.Interval}
	numericType     = Type{1700, -1, types.Decimal(wide.MaxDigits, types.DefaultScale)}
	uuidType        = Type{2950, 16, types.UUID}
)

var byKind = map[types.Kind]Type{
	types.KindUnknown: textType, types.KindBit: boolType,
	types.KindTinyInt: int2Type, types.KindSmallInt: int2Type, types.KindInt: int4Type, types.KindBigInt: int8Type,
	types.KindSmallMoney: numericType, types.KindMoney: numericType, types.KindDecimal: numericType,
	types.KindReal: float4Type, types.KindFloat: float8Type,
	types.KindChar: bpcharType, types.KindVarchar: varcharType,
	types.KindBinary: byteaType, types.KindVarbinary: byteaType, types.KindUUID: uuidType,
	types.KindDate: dateType, types.KindTime: timeType, types.KindInterval: intervalType,
	types.KindSmallDateTime: timestampType, types.KindDateTime: timestampType, types.KindDateTime2: timestampType,
	types.KindDateTimeOffset: timestamptzType,
}

var byOID = func() map[OID]Type {
	all := map[OID]Type{0: unknownType, unknownType.OID: unknownType, nameType.OID: nameType}
	for _, t := range byKind {
		all[t.OID] = t
	}
	return all
}()

// Lookup returns the type with an OID. Zero stands for one that is to be inferred.
func Lookup(oid OID) (Type, error) {
	t, ok := byOID[oid]
	if !ok {
		return t, sqlerr.Unsupported("a parameter of the type with OID %d", oid)
	}
	return t, nil
}

// Of returns the type that t is sent as.
func Of(t types.Type) Type {
	if t.Kind == types.KindVarchar && t.Length == 0 {
		return textType
	}
	return byKind[t.Kind]
}

// Modifier returns the length, precision and scale of t in PostgreSQL's encoding, or -1.
func Modifier(t types.Type) int32 {
	const header = 4
	switch {
	case t.IsText() && t.Length > 0:
		return int32(t.Length + header)
	case t.IsExact() && !t.IsInteger():
		return int32(t.Precision<<16 | t.Scale + header)
	case t.IsTemporal() && t.Kind != types.KindDate:
		return int32(min(t.Scale, 6))
	}
	return -1
}

// Encode returns each row of a vector in a format, as flat bytes.
func Encode(a *vector.Arena, v *vector.Vector, t types.Type, format Format) *vector.Vector {
	if format == Text {
		return convert.Display(a, v, t)
	}
	if v = v.Flat(a); t.IsText() || t.IsBinary() {
		return v
	}
	return convert.Print(a, v, binaryPrinter(v, t))
}

// Decode reads a value of t, where nil data is NULL. A numeric gets the precision and scale it was written with.
func (t Type) Decode(data []byte, format Format) (types.Type, types.Value, error) {
	switch {
	case data == nil:
		return t.Holds, types.Null, nil
	case t == numericType && format == Binary:
		return decodeNumeric(data)
	case t == numericType:
		if digits, scale, ok := wide.Parse(bytes.TrimSpace(data)); ok {
			return types.DecimalOf(digits, scale)
		}
	case format == Binary && !t.Holds.IsText():
		value, err := t.decodeBinary(data)
		return t.Holds, value, err
	}
	value, err := convert.Cast{From: types.Text, To: t.Holds, Mode: convert.Input}.Value(types.Value{Bytes: string(data)})
	return t.Holds, value, err
}
