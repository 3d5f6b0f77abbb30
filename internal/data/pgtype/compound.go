package pgtype

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/compound"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// AppendField writes row i of an encoded vector after its length, which for NULL is -1.
func AppendField(dst []byte, encoded *vector.Vector, i int) []byte {
	if encoded.IsNull(i) {
		return order.AppendUint32(dst, 1<<32-1)
	}
	value := encoded.Bytes(i)
	return append(order.AppendUint32(dst, uint32(len(value))), value...)
}

// CutField is the inverse of AppendField. The value of NULL is nil.
func CutField(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	size, rest := int(int32(order.Uint32(data))), data[4:]
	if size < 0 || size > len(rest) {
		return nil, rest, size == -1
	}
	return rest[:size], rest[size:], true
}

// An array is sent as its dimensions, a flag for NULLs, the elements' type, each dimension's length and start, and the elements.
func arrayPrinter(a *vector.Arena, v *vector.Vector, t types.Type) convert.Printer {
	arrays, element := compound.Unpack(a, v, t), Of(t).Element()
	encoded := Encode(a, arrays.Elements, t.Element(), Binary)
	return func(dst []byte, row int) []byte {
		from, to := arrays.Range(row)
		var hasNulls uint32
		for i := from; i < to; i++ {
			if encoded.IsNull(i) {
				hasNulls = 1
			}
		}
		dst = order.AppendUint32(order.AppendUint32(order.AppendUint32(dst, uint32(min(to-from, 1))), hasNulls), element.OID)
		if to > from {
			dst = order.AppendUint32(order.AppendUint32(dst, uint32(to-from)), uint32(t.FirstSubscript()))
		}
		for i := from; i < to; i++ {
			dst = AppendField(dst, encoded, i)
		}
		return dst
	}
}

// A record is sent as its number of fields, then the type and value of each.
func recordPrinter(a *vector.Arena, v *vector.Vector, t types.Type) convert.Printer {
	fields, columns := t.Fields(), compound.Fields(a, v, t)
	for i, f := range fields {
		columns[i] = Encode(a, columns[i], f.Type, Binary)
	}
	return func(dst []byte, row int) []byte {
		dst = order.AppendUint32(dst, uint32(len(fields)))
		for i, f := range fields {
			dst = AppendField(order.AppendUint32(dst, Of(f.Type).OID), columns[i], row)
		}
		return dst
	}
}

func (t Type) decodeArray(data []byte) (types.Value, error) {
	const header, dimension = 12, 8
	switch {
	case len(data) == header && order.Uint32(data) == 0:
		return types.Value{}, nil
	case len(data) < header+dimension:
		return types.Null, badBinary(t.Holds)
	case order.Uint32(data) != 1:
		return types.Null, sqlerr.Unsupported("an array of several dimensions")
	}
	element, err := Lookup(order.Uint32(data[8:]))
	if err != nil || !types.Assignable(element.Holds, t.Holds.Element()) {
		return types.Null, badBinary(t.Holds)
	}
	var values []types.Value
	for rest := data[header+dimension:]; len(rest) > 0; {
		field, after, ok := CutField(rest)
		if !ok {
			return types.Null, badBinary(t.Holds)
		}
		value, err := element.DecodeAs(field, t.Holds.Element(), "")
		if err != nil {
			return types.Null, err
		}
		values, rest = append(values, value), after
	}
	if len(values) != int(order.Uint32(data[header:])) {
		return types.Null, badBinary(t.Holds)
	}
	return compound.ArrayValue(t.Holds.Element(), values...), nil
}

// DecodeAs reads a binary value of t, and converts it to another type, as if to store it in a column.
func (t Type) DecodeAs(data []byte, to types.Type, column string) (types.Value, error) {
	from, value, err := t.Decode(data, Binary, calendar.MDY, nil)
	if err != nil || from == to {
		return value, err
	}
	return convert.Cast{From: from, To: to, Mode: convert.Store, Column: column}.Value(value)
}
