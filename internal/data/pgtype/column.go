package pgtype

import (
	"bytes"
	"errors"

	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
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
		cast.Mode, fields.ASCII = convert.Input, isASCII(fields)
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

// isASCII looks at each value, since the lengths and numbers between them are not text.
func isASCII(fields *vector.Vector) bool {
	for row := range fields.Len {
		if !collate.IsASCII(fields.Bytes(row)) {
			return false
		}
	}
	return true
}

func (t Type) decodeAll(a *vector.Arena, fields *vector.Vector, as types.Type) (*vector.Vector, *convert.RowError) {
	if out := t.decodeUsual(a, fields, as); out != nil {
		out.Nulls = fields.Nulls
		return out, nil
	}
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

// decodeUsual is the quick way for the commonest types. It returns nil for any other, or if a value needs more care.
func (t Type) decodeUsual(a *vector.Arena, fields *vector.Vector, as types.Type) *vector.Vector {
	switch {
	case t == numericType:
		out, allSmall := vector.NewWides(a, fields.Len), true
		for row := range fields.Len {
			digits, ok := decodeShortNumeric(fields.Bytes(row), as.Scale)
			if !ok && !fields.IsNull(row) {
				return nil
			}
			out.Wides[row], allSmall = digits, allSmall && digits.IsInt64()
		}
		if allSmall {
			return out.Narrowed(a)
		}
		return out
	case t == dateType:
		return t.decodeIntegers(a, fields, calendar.Day2000)
	case t.Holds == types.SmallInt || t.Holds == types.Int || t.Holds == types.BigInt:
		return t.decodeIntegers(a, fields, 0)
	}
	return nil
}

func (t Type) decodeIntegers(a *vector.Arena, fields *vector.Vector, zero int64) *vector.Vector {
	out, size := vector.NewInts(a, fields.Len), int(t.Size)
	least, greatest := t.Holds.Range()
	for row := range fields.Len {
		out.Ints[row] = 0
		if fields.IsNull(row) {
			continue
		}
		data := fields.Bytes(row)
		if len(data) != size {
			return nil
		}
		x := readInt(data) + zero
		if x < least || x > greatest {
			return nil
		}
		out.Ints[row] = x
	}
	return out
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
