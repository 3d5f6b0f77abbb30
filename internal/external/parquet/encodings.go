package parquet

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/parquet"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A valueDecoder returns the next n values of a page as they are stored, in memory from a.
// Integers are widened, floats are of 64 bits, and all else is bytes.
type valueDecoder func(a *vector.Arena, n int) *vector.Vector

const tooFewValues = "a page has too few values"

// valuesOf returns the decoder for the values of a page, which it may read until the next page is loaded.
func (c *chunk) valuesOf(encoding parquet.Encoding, data []byte) valueDecoder {
	kind, encodings := c.column.PhysicalType(), parquet.Encodings
	isInteger := kind == parquet.Types.Int32 || kind == parquet.Types.Int64
	switch {
	case encoding == encodings.RLEDict || encoding == encodings.PlainDict:
		return c.dictionaryCodes(data)
	case encoding == encodings.Plain:
		return c.plainValues(data)
	case encoding == encodings.RLE && kind == parquet.Types.Boolean:
		runs, _ := lengthPrefixed(data)
		return (&hybrid{data: runs, width: 1}).vector
	case encoding == encodings.DeltaBinaryPacked && isInteger:
		return newDeltas(data, kind == parquet.Types.Int32).vector
	case encoding == encodings.DeltaLengthByteArray && kind == parquet.Types.ByteArray:
		return deltaLengths(data)
	case encoding == encodings.DeltaByteArray && (kind == parquet.Types.ByteArray || kind == parquet.Types.FixedLenByteArray):
		return c.deltaPrefixes(data)
	case encoding == encodings.ByteStreamSplit && c.width() > 0:
		return c.plainValues(c.unsplit(data))
	}
	format.Fail("column %q has an encoding that is not for its type", c.column.Path())
	return nil
}

// width returns the bytes in each plain value, or zero if that is not a fixed number.
func (c *chunk) width() int {
	switch c.column.PhysicalType() {
	case parquet.Types.Int32, parquet.Types.Float:
		return 4
	case parquet.Types.Int64, parquet.Types.Double:
		return 8
	case parquet.Types.Int96:
		return 12
	case parquet.Types.FixedLenByteArray:
		return c.column.TypeLength()
	}
	return 0
}

// dictionaryCodes gives coded bytes, and looks numbers up.
func (c *chunk) dictionaryCodes(data []byte) valueDecoder {
	const widest = 32
	var codes hybrid
	if len(data) > 0 {
		codes = hybrid{data: data[1:], width: int(data[0])}
	}
	format.Expect(c.dictionary != nil && codes.width <= widest, "a page has codes with no dictionary, or too wide for one")
	return func(a *vector.Arena, n int) *vector.Vector {
		v := codes.vector(a, n).Bounded(a)
		format.Expect(n == 0 || v.Max < int64(c.dictionary.Len), "a code is not in its dictionary")
		v.Class = c.dictionary.Class
		if v.Class == types.ClassBytes {
			v.Dict = c.dictionary
			return v
		}
		kernel.Gather(v.Ints, c.dictionary.Ints, v.Ints)
		v.Min, v.Max = math.MinInt64, math.MaxInt64
		return v
	}
}

func (c *chunk) plainValues(data []byte) valueDecoder {
	kind, width := c.column.PhysicalType(), c.width()
	switch kind {
	case parquet.Types.Boolean:
		return (&hybrid{width: 1, packed: data, left: 8 * len(data)}).vector
	case parquet.Types.ByteArray:
		return func(a *vector.Arena, n int) (v *vector.Vector) {
			v, data = byteArrays(a, data, n)
			return v
		}
	}
	return func(a *vector.Arena, n int) *vector.Vector {
		format.Expect(width > 0 && n <= len(data)/width, tooFewValues)
		stored := data[:n*width]
		data = data[n*width:]
		return fixedWidth(a, kind, stored, n)
	}
}

func fixedWidth(a *vector.Arena, kind parquet.Type, stored []byte, n int) *vector.Vector {
	if kind == parquet.Types.Int96 || kind == parquet.Types.FixedLenByteArray {
		offsets, width := vector.Make[uint32](a, n+1), len(stored)/max(n, 1)
		for i := range offsets {
			offsets[i] = uint32(i * width)
		}
		return vector.OfOffsets(a, offsets, append(vector.Make[byte](a, len(stored))[:0], stored...), false)
	}
	v := vector.NewInts(a, n)
	switch kind {
	case parquet.Types.Int32:
		for i := range v.Ints {
			v.Ints[i] = int64(int32(binary.LittleEndian.Uint32(stored[4*i:])))
		}
	case parquet.Types.Float:
		out := v.Floats()
		for i := range out {
			out[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:])))
		}
	default:
		copy(kernel.Reinterpret[byte](v.Ints), stored)
	}
	if kind == parquet.Types.Float || kind == parquet.Types.Double {
		v.Class = types.ClassFloat
	}
	return v
}

// lengthPrefixed cuts off the bytes that a length of four bytes counts.
func lengthPrefixed(data []byte) (value, rest []byte) {
	format.Expect(len(data) >= 4 && int(binary.LittleEndian.Uint32(data)) <= len(data)-4, "a page ends too soon")
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

// byteArrays reads n values that each start with their length, and returns the rest of the data too.
func byteArrays(a *vector.Arena, data []byte, n int) (*vector.Vector, []byte) {
	format.Expect(n <= len(data)/4, tooFewValues)
	spans, at := vector.NewSpans(a, &vector.Vector{Data: data}, n), 0
	for i := range spans.Starts {
		format.Expect(at+4 <= len(data), tooFewValues)
		start := at + 4
		at = start + int(binary.LittleEndian.Uint32(data[at:]))
		spans.Starts[i], spans.Ends[i] = uint32(start), uint32(at)
	}
	format.Expect(at <= len(data), tooFewValues)
	values := vector.NewBuilder(a, types.ClassBytes, n)
	values.Append(a, vector.Column{Vector: spans})
	return values.Vector(), data[at:]
}

// unsplit undoes BYTE_STREAM_SPLIT, which has the first byte of every value, then the second, and so on.
func (c *chunk) unsplit(data []byte) []byte {
	width := c.width()
	count := len(data) / width
	c.spare = format.Resize(c.lasting, c.spare, count*width)
	for stream := range min(width, len(c.spare)) {
		for i, b := range data[stream*count : (stream+1)*count] {
			c.spare[i*width+stream] = b
		}
	}
	return c.spare
}

// deltaLengths reads DELTA_LENGTH_BYTE_ARRAY, which has all the lengths and then all the bytes.
func deltaLengths(data []byte) valueDecoder {
	lengths, text := newDeltas(data, true), afterDeltas(data)
	return func(a *vector.Arena, n int) *vector.Vector {
		offsets, size := vector.Zeroed[uint32](a, n+1), 0
		for i, length := range lengths.vector(a, n).Ints {
			format.Expect(uint64(length) <= uint64(len(text)-size), tooFewValues)
			size += int(length)
			offsets[i+1] = uint32(size)
		}
		values := append(vector.Make[byte](a, size)[:0], text[:size]...)
		text = text[size:]
		return vector.OfOffsets(a, offsets, values, collate.IsASCII(values))
	}
}

// deltaPrefixes reads DELTA_BYTE_ARRAY: how much each value shares with the one before, and then the rest of each.
func (c *chunk) deltaPrefixes(data []byte) valueDecoder {
	prefixes, suffixes, width := newDeltas(data, true), deltaLengths(afterDeltas(data)), c.width()
	return func(a *vector.Arena, n int) *vector.Vector {
		shared, rest, w := prefixes.vector(a, n).Ints, suffixes(a, n), vector.NewTextWriter(a, n, 0)
		for i, length := range shared {
			format.Expect(uint64(length) <= uint64(len(c.previous)), "a value shares more than the one before it has")
			c.previous = append(vector.Reserve(c.lasting, c.previous[:length], len(rest.Bytes(i))), rest.Bytes(i)...)
			format.Expect(width == 0 || len(c.previous) == width, "a value does not have the length of its column")
			w.Add(c.previous)
		}
		return w.Vector()
	}
}
