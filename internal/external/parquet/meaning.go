package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	tree "github.com/apache/arrow-go/v18/parquet/schema"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
)

// julianDay1970 is the day number that INT96 gives to 1970-01-01.
const julianDay1970 = 2440588

// A meaning is the SQL type of a leaf column, and the way from its stored values to that.
type meaning struct {
	types.Type
	// convert takes a flat vector with no NULLs. It is nil if the values are as they are stored.
	convert func(a *vector.Arena, stored *vector.Vector, reject format.Rejecter) *vector.Vector
}

func (m meaning) converted(a *vector.Arena, stored *vector.Vector, reject format.Rejecter) *vector.Vector {
	if m.convert == nil {
		return stored
	}
	return m.convert(a, stored, reject)
}

// scaledWithin spares the usual integers the work of m: if all lie between two values of m, in a unit that is so many of m's, it only multiplies them.
func (m meaning) scaledWithin(lo, hi, factor int64) meaning {
	return meaning{m.Type, func(a *vector.Arena, v *vector.Vector, reject format.Rejecter) *vector.Vector {
		if v = v.Bounded(a); v.Len == 0 || v.Min < lo/factor || v.Max > hi/factor {
			return m.convert(a, v, reject)
		}
		kernel.Affine(v.Ints, v.Ints, factor, 0)
		v.Min, v.Max = v.Min*factor, v.Max*factor
		return v
	}}
}

func (r *reader) meaningOf(column *tree.Column) meaning {
	switch logical := column.LogicalType().(type) {
	case tree.DecimalLogicalType:
		return decimals(int(logical.Precision()), int(logical.Scale()))
	case tree.DateLogicalType:
		return eachInteger(types.Date, r.dates.Date).scaledWithin(format.FirstGregorianDay, calendar.LastDay, 1)
	case tree.TimeLogicalType:
		return times(perSecond(logical.TimeUnit()))
	case tree.TimestampLogicalType:
		return r.timestamps64(logical)
	case tree.IntLogicalType:
		return annotatedIntegers(logical)
	case tree.StringLogicalType, tree.EnumLogicalType, tree.JSONLogicalType:
		return asStored(types.Text)
	case tree.UUIDLogicalType:
		return eachByteArray(types.UUID, func(dst, value []byte) []byte { return append(dst, convert.StoredUUID(value)...) })
	case tree.IntervalLogicalType:
		return eachByteArray(types.Text, func(dst, value []byte) []byte {
			word := binary.LittleEndian.Uint32
			return fmt.Appendf(dst, `{"months":%d,"days":%d,"milliseconds":%d}`, word(value), word(value[4:]), word(value[8:]))
		})
	case tree.Float16LogicalType:
		return meaning{types.Real, halfFloats}
	}
	return r.unannotated(column)
}

func (r *reader) unannotated(column *tree.Column) meaning {
	const longestBinary = 8000
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		return integers(types.Bit)
	case parquet.Types.Int32:
		return integers(types.Int)
	case parquet.Types.Int64:
		return integers(types.BigInt)
	case parquet.Types.Int96:
		return meaning{types.DateTime2, r.timestamps96}
	case parquet.Types.Float:
		return asStored(types.Real)
	case parquet.Types.Double:
		return asStored(types.Float)
	case parquet.Types.FixedLenByteArray:
		if length := column.TypeLength(); length <= longestBinary {
			return asStored(types.Type{Kind: types.KindBinary, Length: length})
		}
	}
	return asStored(types.Varbinary)
}

func asStored(t types.Type) meaning { return meaning{Type: t} }

func integers(t types.Type) meaning {
	return meaning{t, func(a *vector.Arena, v *vector.Vector, reject format.Rejecter) *vector.Vector {
		return format.Within(a, v, t, reject)
	}}
}

func eachInteger(t types.Type, value func(x int64, row int, reject format.Rejecter) int64) meaning {
	return meaning{t, func(a *vector.Arena, v *vector.Vector, reject format.Rejecter) *vector.Vector {
		for row, x := range v.Ints {
			v.Ints[row] = value(x, row, reject)
		}
		return format.Within(a, v, t, reject)
	}}
}

func eachByteArray(t types.Type, appendValue func(dst, stored []byte) []byte) meaning {
	return meaning{t, func(a *vector.Arena, v *vector.Vector, _ format.Rejecter) *vector.Vector {
		return convert.Print(a, v, func(dst []byte, row int) []byte { return appendValue(dst, v.Bytes(row)) })
	}}
}

func annotatedIntegers(logical tree.IntLogicalType) meaning {
	switch bits, signed := logical.BitWidth(), logical.IsSigned(); {
	case bits == 8 && !signed:
		return integers(types.TinyInt)
	case bits <= 16 && signed:
		return integers(types.SmallInt)
	case bits == 16 || bits == 32 && signed:
		return integers(types.Int)
	case bits == 32:
		return eachInteger(types.BigInt, func(x int64, _ int, _ format.Rejecter) int64 { return int64(uint32(x)) })
	case signed:
		return integers(types.BigInt)
	}
	return meaning{types.Decimal(20, 0), func(a *vector.Arena, v *vector.Vector, _ format.Rejecter) *vector.Vector {
		out := vector.NewWides(a, v.Len)
		for i, x := range v.Ints {
			out.Wides[i] = wide.Int{Lo: uint64(x)}
		}
		return out.Narrowed(a)
	}}
}

func decimals(precision, scale int) meaning {
	format.Expect(0 < precision && 0 <= scale && scale <= precision, "a decimal has an impossible precision or scale")
	t := types.Decimal(min(precision, wide.MaxDigits), min(scale, wide.MaxDigits))
	return meaning{t, func(a *vector.Arena, v *vector.Vector, reject format.Rejecter) *vector.Vector {
		if v.Class == types.ClassInt {
			return format.Within(a, v, t, reject)
		}
		if short := shortDecimals(a, v); short != nil && scale == t.Scale {
			return format.Within(a, short, t, reject)
		}
		out := vector.NewWides(a, v.Len)
		for row := range out.Wides {
			digits, ok := format.BigEndian(v.Bytes(row))
			if !ok {
				reject(row, sqlerr.New(sqlerr.OutOfRange, "the value has more than %d digits", wide.MaxDigits))
			}
			out.Wides[row] = format.Decimal(digits, int64(scale), t, row, reject)
		}
		return out.Narrowed(a)
	}}
}

// shortDecimals reads big-endian integers, or returns nil if one of them does not fit 64 bits.
func shortDecimals(a *vector.Arena, v *vector.Vector) *vector.Vector {
	out := vector.NewInts(a, v.Len)
	for row, start := range v.Starts {
		if size := v.Ends[row] - start; size-1 < 8 && int(start)+8 <= len(v.Data) {
			out.Ints[row] = int64(binary.BigEndian.Uint64(v.Data[start:])) >> (64 - 8*size)
			continue
		}
		digits, ok := format.BigEndian(v.Bytes(row))
		if !ok || !digits.IsInt64() {
			return nil
		}
		out.Ints[row] = digits.Int64()
	}
	return out
}

func perSecond(unit tree.TimeUnitType) int64 {
	switch unit {
	case tree.TimeUnitMillis:
		return 1e3
	case tree.TimeUnitMicros:
		return 1e6
	}
	return format.NanosPerSecond
}

func times(unit int64) meaning {
	return eachInteger(types.Time, func(x int64, _ int, _ format.Rejecter) int64 {
		x = min(max(x, -unit), format.SecondsPerDay*unit) // still out of range, but it cannot wrap
		return calendar.FloorDiv(x*(format.NanosPerSecond/unit), format.NanosPerTick)
	})
}

func (r *reader) timestamps64(logical tree.TimestampLogicalType) meaning {
	unit, timestamp := perSecond(logical.TimeUnit()), format.Gregorian.Timestamp
	if logical.IsAdjustedToUTC() {
		timestamp = r.timestamps(r.instants)
	}
	m := eachInteger(types.DateTime2, func(x int64, row int, reject format.Rejecter) int64 {
		return timestamp(x/unit, x%unit*(format.NanosPerSecond/unit), row, reject)
	})
	if unit > calendar.Second {
		return m
	}
	return m.scaledWithin(format.Start1900*calendar.Second, calendar.LastDay*calendar.Day, calendar.Second/unit)
}

// timestamps96 reads the nanoseconds of a day, and then its Julian number.
func (r *reader) timestamps96(a *vector.Arena, v *vector.Vector, reject format.Rejecter) *vector.Vector {
	out, timestamp := vector.NewInts(a, v.Len), r.timestamps(r.int96)
	for row := range out.Ints {
		stored := v.Bytes(row)
		day := int64(int32(binary.LittleEndian.Uint32(stored[8:])))
		out.Ints[row] = timestamp((day-julianDay1970)*format.SecondsPerDay, int64(binary.LittleEndian.Uint64(stored)), row, reject)
	}
	return out.Bounded(a)
}

func halfFloats(a *vector.Arena, v *vector.Vector, _ format.Rejecter) *vector.Vector {
	out := vector.NewFloats(a, v.Len)
	for row := range v.Len {
		out.Floats()[row] = float64(float16.FromLEBytes(v.Bytes(row)).Float32())
	}
	return out
}
