package datatype

import (
	"math"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/wire/tds/packet"
)

// Measure returns the size of the cell at the start of data. If data ends too soon, that is some number above its length.
func (i *Info) Measure(data []byte) int {
	switch {
	case i.framing == noLength:
		return i.size
	case i.framing == byteLength && len(data) >= 1:
		return 1 + int(data[0])
	case i.framing == shortLength && len(data) >= 2:
		if size := order.Uint16(data); size != math.MaxUint16 {
			return 2 + int(size)
		}
		return 2
	}
	return i.measureLong(data)
}

func (i *Info) measureLong(data []byte) int {
	const timestampSize = 8
	at := 0
	switch {
	case len(data) == 0 || i.framing == shortLength:
		return len(data) + 1
	case i.framing == inParts:
		return measureParts(data)
	case i.framing == withPointer && data[0] == 0:
		return 1
	case i.framing == withPointer:
		at = 1 + int(data[0]) + timestampSize
	}
	if len(data) < at+4 || order.Uint32(data[at:]) == math.MaxUint32 {
		return at + 4
	}
	return at + 4 + int(order.Uint32(data[at:]))
}

func measureParts(data []byte) int {
	at := 8
	if len(data) < at || order.Uint64(data) == math.MaxUint64 {
		return at
	}
	for at+4 <= len(data) {
		size := int(order.Uint32(data[at:]))
		if size == 0 {
			break
		}
		at += 4 + size
	}
	return at + 4
}

// Cut finds the value in a whole cell at some offset of a vector's data, and makes it a row of the vector.
// It returns the end of the cell. It joins parts where they lie, so a cell can be cut only once.
func (i *Info) Cut(values *vector.Vector, row, at int) (end int) {
	data := values.Data
	end = at + i.Measure(data[at:])
	from, to, isNull := at, end, false
	switch i.framing {
	case noLength:
		isNull = i.size == 0
	case byteLength:
		from, isNull = at+1, end == at+1
	case shortLength:
		from, isNull = at+2, data[at]&data[at+1] == math.MaxUint8
	case longLength:
		from, isNull = at+4, order.Uint32(data[at:]) == math.MaxUint32
	case withPointer:
		from, isNull = min(at+1+int(data[at])+8+4, end), data[at] == 0
	case inParts:
		to, isNull = joinParts(data[:end], at), end == at+8
	}
	values.Starts[row], values.Ends[row], values.Nulls[row] = uint32(from), uint32(to), isNull
	return end
}

// joinParts moves the parts of a cell to its start, and returns their end.
func joinParts(data []byte, start int) (end int) {
	end = start
	for at := start + 8; at < len(data); {
		size := int(order.Uint32(data[at:]))
		end += copy(data[end:], data[at+4:at+4+size])
		at += 4 + size
	}
	return end
}

// NewValues returns a vector for Cut to fill in.
func NewValues(a *vector.Arena, data []byte, rows int) *vector.Vector {
	values := vector.NewSpans(a, &vector.Vector{Data: data}, rows)
	values.Nulls = vector.Make[bool](a, rows)
	return values
}

// ReadValue reads one cell.
func (i *Info) ReadValue(f *packet.Fields) (types.Value, error) {
	values := NewValues(nil, f.Bytes(i.Measure(*f)), 1)
	i.Cut(values, 0, 0)
	v, err := i.Decode(nil, values)
	if err != nil {
		return types.Null, err
	}
	return v.Value(0), nil
}
