// Package encoding compresses runs of integers, masks and text.
//
// Each run is a tag byte and then the layout of that tag. Layouts nest: the
// values that are left once repeats are taken out are themselves a run of
// integers, encoded however suits them. A run does not hold its own count; its reader is told.
//
//	blocks    { base:varint width:byte bits }   for each 512 values
//	delta     first:varint blocks               the differences
//	repeats   mask integers                     the rows that differ from the one before, and their values
//	common    value:varint mask integers        the rows that have another value, and those
//	multiple  factor:varint integers            the quotients
//
//	mask      bits | count:uvarint blocks       the gaps between the rows that are set, or those that are not
//	text      integers size:uvarint s2          the lengths, then all the bytes
//
// Constants need no tag of their own: they are blocks of width zero.
package encoding

import (
	"encoding/binary"
	"errors"
)

// ErrCorrupt is the error for bytes that no encoder wrote.
var ErrCorrupt = errors.New("malformed data")

// Reader takes values off the front of some bytes. After its first failure it gives zeros, and Err is set.
type Reader struct {
	Data []byte
	Err  error
}

// Fail marks the data as corrupt.
func (r *Reader) Fail() { r.Data, r.Err = nil, ErrCorrupt }

// Take returns the next n bytes, or nil.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.Data) {
		r.Fail()
		return nil
	}
	taken := r.Data[:n:n]
	r.Data = r.Data[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint reads a uvarint.
func (r *Reader) Uint() uint64 {
	x, size := binary.Uvarint(r.Data)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[size:]
	return x
}

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 {
	if b := r.Take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Int reads a varint.
func (r *Reader) Int() int64 {
	x := r.Uint()
	return int64(x>>1) ^ -int64(x&1)
}

// Count reads a uvarint that is at most limit.
func (r *Reader) Count(limit int) int {
	n := r.Uint()
	if n > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Count(len(r.Data))) }

// AppendBytes writes data after its length.
func AppendBytes(dst, data []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// AppendUints writes uvarints.
func AppendUints(dst []byte, values ...uint64) []byte {
	for _, x := range values {
		dst = binary.AppendUvarint(dst, x)
	}
	return dst
}
