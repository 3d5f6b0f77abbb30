package dms

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Rows go to a spill file or to another node as they lie in memory, so reading them back copies nothing more.
//
//	chunk   rows:8 columns:8 { header } { buffers }
//	buffers [ nulls ] ( integers | wide integers | offsets text )     each padded to 8 bytes

// A header is what a vector is, but for its buffers. It has no padding, which could leak memory to another process.
type header struct {
	min, max  int64
	textBytes uint32
	// dictionary is the number, from 1, of the one that the integers are codes of.
	dictionary uint32
	class      types.Class
	// width is that of the integers if they are packed over min, and else zero.
	width        uint8
	ascii, nulls uint8
	_            [4]byte
}

var errMalformed = sqlerr.New(sqlerr.DataCorrupted, "a chunk of rows is malformed")

// Encode returns the bytes of a batch with some types, in memory from a.
func Encode(a *vector.Arena, columns []types.Type, rows *vector.Batch) []byte {
	table := vector.NewTable(a, columns, vector.Capacity{Rows: rows.Len})
	table.Append(a, rows)
	return encodeTable(a, table)
}

// Decode is the inverse of Encode. It copies the data, which may lie at any address.
func Decode(a *vector.Arena, data []byte) (_ *vector.Batch, err error) {
	defer sqlerr.Recover(&err)
	aligned := vector.Make[byte](a, len(data))
	copy(aligned, data)
	rows := decode(a, aligned, nil)
	return rows, check(rows)
}

// padded rounds up a buffer's size, so that the next one can be read as integers.
func padded(size int) int { return (size + 7) &^ 7 }

func encodeTable(a *vector.Arena, rows *vector.Table) []byte {
	rows.Flatten(a)
	return encode(a, rows.Batch(a), nil)
}

// encode takes vectors as a builder or decode leaves them, or packed. It numbers dictionaries by their place in a list.
func encode(a *vector.Arena, b *vector.Batch, dictionaries []*vector.Vector) []byte {
	const mostBuffers = 6 // of a column
	headers := make([]header, len(b.Columns))
	buffers := make([][]byte, 0, 2+mostBuffers*len(headers))
	buffers = append(buffers, kernel.Reinterpret[byte]([]int64{int64(b.Len), int64(len(headers))}), kernel.Reinterpret[byte](headers))
	for i, column := range b.Columns {
		v := column.Vector
		headers[i] = header{
			min: v.Min, max: v.Max, textBytes: uint32(len(v.Data)), dictionary: uint32(slices.Index(dictionaries, v.Dict) + 1),
			class: v.Class, width: uint8(v.Packed.Width), ascii: uint8(kernel.Bit(v.ASCII)), nulls: uint8(kernel.Bit(v.Nulls != nil)),
		}
		buffers = append(buffers, kernel.Reinterpret[byte](v.Nulls), kernel.Reinterpret[byte](v.Ints), v.Packed.Data, kernel.Reinterpret[byte](v.Wides))
		if v.Class == types.ClassBytes && v.Dict == nil {
			buffers = append(buffers, kernel.Reinterpret[byte](v.Starts[:v.Len+1]), v.Data)
		}
	}
	size := 0
	for _, buffer := range buffers {
		size += padded(len(buffer))
	}
	data := vector.Make[byte](a, size)[:0]
	for _, buffer := range buffers {
		data = append(append(data, buffer...), make([]byte, padded(len(buffer))-len(buffer))...)
	}
	return data
}

// decode returns vectors that lie in data. It panics if that is cut short.
func decode(a *vector.Arena, data []byte, dictionaries []*vector.Vector) *vector.Batch {
	const mostRows = 1 << 31
	counts := take[int64](&data, 2)
	rows, headers := int(counts[0]), take[header](&data, int(counts[1]))
	if rows < 0 || rows >= mostRows {
		panic(errMalformed)
	}
	b := a.Batch(rows, len(headers))
	for i, h := range headers {
		var nulls []bool
		if h.nulls != 0 {
			nulls = take[bool](&data, rows)
		}
		v := a.New(vector.Vector{Class: h.class, Len: rows, Min: h.min, Max: h.max})
		switch {
		case int(h.dictionary) > len(dictionaries) || !slices.Contains([]uint8{0, 1, 2, 4}, h.width):
			panic(errMalformed)
		case h.class == types.ClassBytes && h.dictionary == 0:
			offsets := take[uint32](&data, rows+1)
			v = vector.OfOffsets(a, offsets, take[byte](&data, int(h.textBytes)), h.ascii != 0)
		case h.class == types.ClassWide:
			v.Wides = take[wide.Int](&data, rows)
		case h.width != 0:
			v.Packed = kernel.Packed{Data: take[byte](&data, rows*int(h.width)), Width: int(h.width), Base: h.min}
		default:
			v.Ints = take[int64](&data, rows)
		}
		if h.dictionary != 0 {
			v.Dict = dictionaries[h.dictionary-1]
		}
		v.Nulls = nulls
		b.Columns[i] = vector.Column{Vector: v}
	}
	return b
}

// take returns the next buffer, of n elements.
func take[T any](data *[]byte, n int) []T {
	if n == 0 {
		return []T{}
	}
	rest := kernel.Reinterpret[T](*data)
	if n < 0 || n > len(rest) {
		panic(errMalformed)
	}
	*data = (*data)[min(padded(len(kernel.Reinterpret[byte](rest[:n]))), len(*data)):]
	return rest[:n:n]
}

// check fails if the rows from another process point outside their buffers.
func check(rows *vector.Batch) error {
	for _, column := range rows.Columns {
		if !isSound(column.Vector) {
			return errMalformed
		}
	}
	return nil
}

func isSound(v *vector.Vector) bool {
	switch {
	case slices.ContainsFunc(kernel.Reinterpret[byte](v.Nulls), func(flag byte) bool { return flag > 1 }):
		return false
	case v.Dict != nil:
		isOutside := func(code byte) bool { return v.Min+int64(code) > v.Max }
		return v.Class == types.ClassBytes && v.Packed.Width == 1 && 0 <= v.Min && v.Min <= v.Max && v.Max < int64(v.Dict.Len) &&
			!slices.ContainsFunc(v.Packed.Data, isOutside)
	case v.Class == types.ClassBytes:
		offsets := v.Starts[:v.Len+1]
		return slices.IsSorted(offsets) && int(offsets[v.Len]) <= len(v.Data)
	}
	return v.Class == types.ClassInt || v.Class == types.ClassFloat || v.Class == types.ClassWide
}
