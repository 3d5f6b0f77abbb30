package pgtype

import (
	"encoding/binary"
	"math"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

var order = binary.BigEndian

// epoch is the zero of timestamps, in microseconds since 1970.
const epoch = calendar.Day2000 * calendar.Day / calendar.Microsecond

// jsonbVersion comes before the text in the binary form of jsonb.
var jsonbVersion = []byte{1}

func appendInt(dst []byte, x int64, size int) []byte {
	return order.AppendUint64(dst, uint64(x)<<(64-8*size))[:len(dst)+size]
}

func binaryPrinter(a *vector.Arena, v *vector.Vector, t types.Type) convert.Printer {
	switch {
	case t.IsArray():
		return arrayPrinter(a, v, t)
	case t.IsRecord():
		return recordPrinter(a, v, t)
	case t.IsReference():
		return func(dst []byte, i int) []byte { return append(dst, v.Bytes(i)[:oidType.Size]...) }
	case t.Domain == types.DomainJSONB:
		return func(dst []byte, i int) []byte { return append(append(dst, jsonbVersion...), v.Bytes(i)...) }
	case t.Domain == types.DomainChar: // one byte, which is zero for the empty string
		return func(dst []byte, i int) []byte { return append(append(dst, v.Bytes(i)...), 0)[:len(dst)+1] }
	}
	sent := Of(t)
	read := func(i int) int64 { return v.Ints[i] }
	switch sent {
	case numericType:
		return func(dst []byte, i int) []byte {
			digits, scale := v.Wide(i), t.Scale
			if t.Trimmed {
				digits, scale = digits.Trim(scale)
			}
			return appendNumeric(dst, digits, scale)
		}
	case uuidType:
		return func(dst []byte, i int) []byte { return convert.AppendUUID(dst, v.Bytes(i)) }
	case intervalType:
		return func(dst []byte, i int) []byte {
			s := types.SpanOf(v.Wides[i])
			return appendInt(appendInt(appendInt(dst, s.Ticks/calendar.Microsecond, 8), int64(s.Days), 4), int64(s.Months), 4)
		}
	case float4Type:
		read = func(i int) int64 { return int64(math.Float32bits(float32(v.Floats()[i]))) }
	case dateType:
		read = func(i int) int64 { return v.Ints[i] - calendar.Day2000 }
	case timeType:
		read = func(i int) int64 { return convert.Microseconds(v.Ints[i], t) }
	case timestampType:
		read = func(i int) int64 { return convert.Microseconds(v.Ints[i], t) - epoch }
	case timestamptzType:
		read = func(i int) int64 { return convert.Microseconds(types.InstantOf(v.Wides[i]).UTC, t) - epoch }
	}
	return func(dst []byte, i int) []byte { return appendInt(dst, read(i), int(sent.Size)) }
}

func readInt(data []byte) int64 {
	x := int64(int8(data[0]))
	for _, b := range data[1:] {
		x = x<<8 | int64(b)
	}
	return x
}

func badBinary(t types.Type) error {
	return sqlerr.New(sqlerr.InvalidBinary, "the binary value is not valid for %s", t)
}

func (t Type) decodeBinary(data []byte) (types.Value, error) {
	switch {
	case t == byteaType:
		return types.Value{Bytes: string(data)}, nil
	case t.Holds.IsArray():
		return t.decodeArray(data)
	case len(data) != int(t.Size):
		return types.Null, badBinary(t.Holds)
	case t == uuidType:
		return types.Value{Bytes: string(convert.StoredUUID(data))}, nil
	}
	const farOff = 1 << 59 // clamping to it keeps a value out of range without letting it wrap
	x := readInt(data[:min(len(data), 8)])
	ticks := min(max(x, -farOff), farOff) * calendar.Microsecond
	switch t {
	case boolType:
		return types.BoolValue(x != 0), nil
	case oidType, xidType:
		x = int64(uint32(x))
	case float4Type, float8Type:
		f := math.Float64frombits(uint64(x))
		if t == float4Type {
			f = float64(math.Float32frombits(uint32(x)))
		}
		return types.FloatValue(f), nil
	case intervalType:
		if max(ticks, -ticks) > convert.MaxIntervalTicks {
			return types.Null, sqlerr.New(sqlerr.DatetimeOverflow, "the value is out of range for %s", t.Holds)
		}
		return types.Value{Number: types.Span{Ticks: ticks, Days: int32(readInt(data[8:12])), Months: int32(readInt(data[12:]))}.Wide()}, nil
	case dateType:
		x += calendar.Day2000
	case timeType:
		x = ticks
	case timestampType, timestamptzType:
		x = ticks + epoch*calendar.Microsecond
	}
	if lo, hi := t.Holds.Range(); x < lo || x > hi {
		return types.Null, sqlerr.New(sqlerr.DatetimeOverflow, "the value is out of range for %s", t.Holds)
	}
	if t == timestamptzType {
		return types.Value{Number: types.Instant{UTC: x}.Wide()}, nil
	}
	return types.IntValue(x), nil
}
