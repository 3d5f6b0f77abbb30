package pgtype

import (
	"bytes"
	"errors"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// DecodeColumn reads a vector of binary values of the type that to is sent as, and converts them for storing in a column.
func DecodeColumn(a *vector.Arena, fields *vector.Vector, to types.Type, column string) (*vector.Vector, *convert.RowError) {
	t := Of(to)
	cast := convert.Cast{From: t.Holds, To: to, Mode: convert.Store, Column: column}
	switch {
	case to.IsJSON():
		sent := fields
		cast.Mode = convert.Input
		fields = convert.Print(a, sent, func(dst []byte, i int) []byte { return append(dst, bytes.TrimPrefix(sent.Bytes(i), jsonbVersion)...) })
	case to.IsText():
		cast.Mode = convert.Input
	case !to.IsBinary():
		if t == numericType {
			cast.From = types.Decimal(wide.MaxDigits, to.Scale)
		}
		var failed *convert.RowError
		if fields, failed = t.decodeAll(a, fields, cast.From); failed != nil {
			return nil, failed
		}
	}
	out, err := cast.Apply(a, fields)
	failed, _ := errors.AsType[*convert.RowError](err)
	return out, failed
}

func (t Type) decodeAll(a *vector.Arena, fields *vector.Vector, as types.Type) (*vector.Vector, *convert.RowError) {
	numbers, texts := vector.NewWides(a, fields.Len), vector.NewTextWriter(a, fields.Len, 0)
	for row := range fields.Len {
		var value types.Value
		if !fields.IsNull(row) {
			var err error
			if value, err = t.decodeScaled(fields.Bytes(row), as); err != nil {
				return nil, &convert.RowError{Row: row, Err: sqlerr.From(err)}
			}
		}
		numbers.Wides[row] = value.Number
		if as.Class() == types.ClassBytes {
			texts.Add([]byte(value.Bytes))
		}
	}
	out := numbers
	switch as.Class() {
	case types.ClassBytes:
		out = texts.Vector()
	case types.ClassFloat:
		out = numbers.Narrowed(a)
		out.Class = types.ClassFloat
	case types.ClassInt:
		out = numbers.Narrowed(a)
	}
	out.Nulls = fields.Nulls
	return out, nil
}

// decodeScaled gives a numeric the scale of a type, whatever it was written with.
func (t Type) decodeScaled(data []byte, as types.Type) (types.Value, error) {
	if t.OID != numericType.OID {
		return t.decodeBinary(data)
	}
	written, value, err := decodeNumeric(data)
	if err != nil {
		return value, err
	}
	digits, ok := value.Number.Shift(as.Scale - written.Scale)
	if !ok {
		return value, sqlerr.New(sqlerr.OutOfRange, "a number is out of range for %s", as)
	}
	return types.Value{Number: digits}, nil
}
