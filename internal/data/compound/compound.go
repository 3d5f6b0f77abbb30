// Package compound holds arrays, records and references as bytes, so that
// operators move, hash, compare and sort them as they do binary data.
//
// An array or a record is its parts, end to end. Each part is written so that
// the order of the bytes is that of the values:
//
//	NULL     02, which as in PostgreSQL is above every value
//	integer  01, then 8 bytes, big-endian, with the sign bit flipped
//	float    01, then its bits, all flipped if it is negative and otherwise the sign
//	wide     01, then 16 bytes, as an integer
//	bytes    01, then the bytes with each 00 written 00 FF, then 00 00
//
// A reference (regclass and its like) is an OID in 4 bytes, then the object's
// name. Only making one needs the catalog.
//
// Kernels do not read the format. They unpack a vector to a vector of parts, and work on that.
package compound

import (
	"bytes"
	"encoding/binary"
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

const (
	present, null = 1, 2
	signBit       = 1 << 63
	largestFixed  = 17
)

var order = binary.BigEndian

// class returns the class that parts of type t are written in.
func class(t types.Type) types.Class {
	if t.MayBeWide() {
		return types.ClassWide
	}
	return t.Class()
}

// Append writes row i of a flat vector of type t as a part.
func Append(dst []byte, v *vector.Vector, t types.Type, i int) []byte {
	if v.IsNull(i) {
		return append(dst, null)
	}
	dst = append(dst, present)
	switch class(t) {
	case types.ClassInt:
		return order.AppendUint64(dst, uint64(v.Ints[i])^signBit)
	case types.ClassFloat:
		bits := v.Ints[i]
		if math.IsNaN(v.Floats()[i]) {
			bits = kernel.NaN
		}
		return order.AppendUint64(dst, uint64(bits^bits>>63&(signBit-1))^signBit)
	case types.ClassWide:
		w := v.Wide(i)
		return order.AppendUint64(order.AppendUint64(dst, uint64(w.Hi)^signBit), w.Lo)
	}
	for piece := range bytes.SplitSeq(v.Bytes(i), []byte{0}) {
		dst = append(append(dst, piece...), 0, 0xff)
	}
	dst[len(dst)-1] = 0
	return dst
}

// Write adds row i of a flat vector to the row that w has open.
func Write(w *vector.TextWriter, v *vector.Vector, t types.Type, i int) {
	size := largestFixed
	if v.Class == types.ClassBytes {
		size += 2 * len(v.Bytes(i))
	}
	room := w.Room(size)
	w.Write(Append(room[len(room):], v, t, i))
}

// partSize returns the length of the part that data starts with.
func partSize(data []byte, c types.Class) int {
	switch {
	case data[0] == null:
		return 1
	case c == types.ClassBytes:
		return bytes.Index(data, []byte{0, 0}) + 2
	case c == types.ClassWide:
		return largestFixed
	}
	return 9
}

// decode reads the part that each row of a vector is.
func decode(a *vector.Arena, parts *vector.Vector, t types.Type) (out *vector.Vector) {
	nulls := vector.Make[bool](a, parts.Len)
	for i := range nulls {
		nulls[i] = len(parts.Bytes(i)) <= 1
	}
	switch c := class(t); c {
	case types.ClassBytes:
		out = decodeBytes(a, parts, nulls)
	case types.ClassWide:
		out = vector.NewWides(a, parts.Len)
		for i := range nulls {
			out.Wides[i] = wide.Int{}
			part := parts.Bytes(i)
			if !nulls[i] {
				out.Wides[i] = wide.Int{Hi: int64(order.Uint64(part[1:]) ^ signBit), Lo: order.Uint64(part[9:])}
			}
		}
		if t.MayBeWide() {
			out = out.Narrowed(a)
		}
	default:
		out = decodeWords(a, parts, nulls, c)
	}
	out.Nulls = vector.TrimNulls(nulls)
	return out
}

func decodeWords(a *vector.Arena, parts *vector.Vector, nulls []bool, c types.Class) *vector.Vector {
	out := vector.OfInts(a, vector.Zeroed[int64](a, parts.Len))
	for i := range nulls {
		if nulls[i] {
			continue
		}
		x := int64(order.Uint64(parts.Bytes(i)[1:]) ^ signBit)
		if c == types.ClassFloat {
			x ^= x >> 63 & (signBit - 1)
		}
		out.Ints[i] = x
	}
	out.Class = c
	if c == types.ClassInt && out.Len > 0 {
		return out.Bounded(a)
	}
	return out
}

func decodeBytes(a *vector.Arena, parts *vector.Vector, nulls []bool) *vector.Vector {
	w := vector.NewTextWriter(a, parts.Len, 16*parts.Len)
	for i := range nulls {
		var text []byte
		part := parts.Bytes(i)
		if !nulls[i] {
			text = part[1 : len(part)-2]
		}
		for zero := bytes.IndexByte(text, 0); zero >= 0; zero = bytes.IndexByte(text, 0) {
			w.Write(text[:zero+1])
			text = text[zero+2:]
		}
		w.Add(text)
	}
	return w.Vector()
}

// Arrays is a vector of arrays, unpacked. Those of row i are Elements from Offsets[i] up to Offsets[i+1].
type Arrays struct {
	Offsets  []int32
	Elements *vector.Vector // flat
}

// Unpack opens a flat vector of arrays of type t. A NULL row has no elements.
func Unpack(a *vector.Arena, v *vector.Vector, t types.Type) Arrays {
	element := t.Element()
	offsets, c := vector.Zeroed[int32](a, v.Len+1), class(element)
	parts := vector.NewSpans(a, v, 0)
	for i, at := range v.Starts {
		for !v.IsNull(i) && at < v.Ends[i] {
			parts.Starts = append(vector.Reserve(a, parts.Starts, 1), at)
			at += uint32(partSize(v.Data[at:v.Ends[i]], c))
			parts.Ends = append(vector.Reserve(a, parts.Ends, 1), at)
		}
		offsets[i+1] = int32(len(parts.Starts))
	}
	parts.Len = len(parts.Starts)
	return Arrays{offsets, decode(a, parts, element)}
}

// Range returns where the elements of row i lie.
func (s Arrays) Range(i int) (from, to int) { return int(s.Offsets[i]), int(s.Offsets[i+1]) }

// Owners returns the row that each element belongs to.
func (s Arrays) Owners(a *vector.Arena) []int32 {
	owners := vector.Make[int32](a, s.Elements.Len)
	for row := range len(s.Offsets) - 1 {
		for i := s.Offsets[row]; i < s.Offsets[row+1]; i++ {
			owners[i] = int32(row)
		}
	}
	return owners
}

// Pack is the inverse of Unpack.
func (s Arrays) Pack(a *vector.Arena, t types.Type) *vector.Vector {
	rows, element := len(s.Offsets)-1, t.Element()
	w := vector.NewTextWriter(a, rows, largestFixed*s.Elements.Len)
	for row := range rows {
		for i, end := s.Range(row); i < end; i++ {
			Write(&w, s.Elements, element, i)
		}
		w.Add(nil)
	}
	return w.Vector()
}

// Rows makes an array or a record of each of the n rows of some flat vectors.
func Rows(a *vector.Arena, n int, columns []*vector.Vector, ts []types.Type) *vector.Vector {
	w := vector.NewTextWriter(a, n, largestFixed*n*len(columns))
	for row := range n {
		for i, column := range columns {
			Write(&w, column, ts[i], row)
		}
		w.Add(nil)
	}
	return w.Vector()
}

// Fields opens a flat vector of records of type t. Each field of a NULL row is NULL.
func Fields(a *vector.Arena, v *vector.Vector, t types.Type) (columns []*vector.Vector) {
	parts := vector.NewSpans(a, v, v.Len)
	copy(parts.Ends, v.Starts)
	for _, f := range t.Fields() {
		for i, at := range parts.Ends {
			parts.Starts[i] = at
			if !v.IsNull(i) {
				parts.Ends[i] += uint32(partSize(v.Data[at:v.Ends[i]], class(f.Type)))
			}
		}
		columns = append(columns, decode(a, parts, f.Type))
	}
	return columns
}

// ArrayValue returns the array of some values.
func ArrayValue(element types.Type, values ...types.Value) types.Value {
	var data []byte
	for _, value := range values {
		data = Append(data, vector.Repeat(nil, element, value, 1), element, 0)
	}
	return types.Value{Bytes: string(data)}
}

// ElementValues is the inverse of ArrayValue, for an array of type t.
func ElementValues(array types.Value, t types.Type) []types.Value {
	elements := Unpack(nil, vector.Repeat(nil, t, array, 1), t).Elements
	values := make([]types.Value, elements.Len)
	for i := range values {
		values[i] = elements.Value(i)
	}
	return values
}

// Reference returns a value of regclass or one of its like.
func Reference(oid uint32, name string) types.Value {
	return types.Value{Bytes: string(order.AppendUint32(nil, oid)) + name}
}

// Referent is the inverse of Reference. What lies under a NULL may be too short, and gives zeros.
func Referent(reference []byte) (oid uint32, name []byte) {
	if len(reference) < 4 {
		return 0, nil
	}
	return order.Uint32(reference), reference[4:]
}
