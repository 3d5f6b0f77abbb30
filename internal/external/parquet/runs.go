package parquet

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A hybrid decodes the runs in which levels, dictionary codes and Booleans are stored.
// The low bit of a run's varint header tells its two kinds apart:
//
//	repeated  2×count      the value, in as few bytes as hold its width
//	packed    2×groups+1   eight values to a group, from the low bit up
type hybrid struct {
	data  []byte // after the current run
	width int
	left  int // values in the current run
	value int64
	// packed is nil in a repeated run. It goes on past the run, so that words can be loaded whole.
	packed []byte
	bit    int
}

func (h *hybrid) nextRun() {
	const longest = 1 << 32
	header, size := binary.Uvarint(h.data)
	format.Expect(size > 0 && header <= longest, tooFewValues)
	h.data, h.left = h.data[size:], int(header>>1)
	if header&1 == 1 {
		size = min(h.left*h.width, len(h.data)) // some writers do not pad the last group
		h.packed, h.bit, h.data, h.left = h.data, 0, h.data[size:], 8*h.left
		if h.width > 0 {
			h.left = 8 * size / h.width
		}
		return
	}
	var word [8]byte
	size = (h.width + 7) / 8
	format.Expect(size <= len(h.data), tooFewValues)
	copy(word[:], h.data[:size])
	h.packed, h.value, h.data = nil, int64(binary.LittleEndian.Uint64(word[:])), h.data[size:]
	format.Expect(h.value>>h.width == 0, "a run has a value that is too wide")
}

func (h *hybrid) read(dst []int64) {
	for len(dst) > 0 {
		if h.left == 0 {
			h.nextRun()
		}
		n := min(h.left, len(dst))
		if h.packed == nil {
			kernel.Fill(dst[:n], h.value)
		} else {
			unpack(dst[:n], h.packed, h.bit, h.width)
			h.bit += n * h.width
		}
		dst, h.left = dst[n:], h.left-n
	}
}

// skipRepeats moves past the next n values, and reports true, if they are plainly all x.
func (h *hybrid) skipRepeats(x int64, n int) bool {
	if h.left == 0 {
		h.nextRun()
	}
	if h.packed != nil || h.value != x || h.left < n {
		return false
	}
	h.left -= n
	return true
}

func (h *hybrid) vector(a *vector.Arena, n int) *vector.Vector {
	v := vector.NewInts(a, n)
	h.read(v.Ints)
	return v
}

// unpack reads values of some width, from a bit of the data on. Bits past its end are zero.
func unpack(dst []int64, data []byte, bit, width int) {
	const widestInOneWord = 56
	mask, done := uint64(1)<<width-1, 0
	if width <= widestInOneWord && width > 0 {
		done = min(len(dst), max(8*(len(data)-8)-bit, 0)/width)
		for i := range dst[:done] {
			dst[i] = int64(binary.LittleEndian.Uint64(data[bit>>3:]) >> (bit & 7) & mask)
			bit += width
		}
	}
	for i := done; i < len(dst); i, bit = i+1, bit+width {
		var window [9]byte
		copy(window[:], data[min(bit>>3, len(data)):])
		dst[i] = int64((binary.LittleEndian.Uint64(window[:])>>(bit&7) | uint64(window[8])<<(64-bit&7)) & mask)
	}
}

// deltas decodes DELTA_BINARY_PACKED:
//
//	values in a block, miniblocks in a block, count, first value, { least delta, width of each miniblock, miniblocks }
type deltas struct {
	data                     []byte // after the current miniblock
	miniblocks, perMiniblock int
	wraps                    bool // at 32 bits
	count                    int  // values that are left
	last                     int64
	started                  bool
	least                    int64
	widths                   []byte // of the block's miniblocks that are left
	packed                   []byte
	left, bit, width         int // of the current miniblock
}

func newDeltas(data []byte, wraps bool) *deltas {
	const largestBlock = 1 << 16 // writers use 128 to 2,048
	d := &deltas{data: data, wraps: wraps}
	if len(data) == 0 {
		return d
	}
	block, miniblocks, count := d.varint(), d.varint(), d.varint()
	format.Expect(0 < miniblocks && miniblocks <= block && block <= largestBlock, "a page has blocks of an impossible size")
	d.miniblocks, d.perMiniblock, d.count = int(miniblocks), int(block/miniblocks), int(min(count, math.MaxInt32))
	d.last = protowire.DecodeZigZag(d.varint())
	return d
}

func (d *deltas) varint() uint64 {
	x, size := binary.Uvarint(d.data)
	format.Expect(size > 0, "a page ends too soon")
	d.data = d.data[size:]
	return x
}

func (d *deltas) nextMiniblock() {
	if len(d.widths) == 0 {
		d.least = protowire.DecodeZigZag(d.varint())
		format.Expect(d.miniblocks <= len(d.data), "a page ends too soon")
		d.widths, d.data = d.data[:d.miniblocks], d.data[d.miniblocks:]
	}
	d.packed, d.left, d.bit, d.width, d.widths = d.data, d.perMiniblock, 0, int(d.widths[0]), d.widths[1:]
	format.Expect(d.width <= 64, "a page has deltas of an impossible width")
	d.data = d.data[min(d.perMiniblock*d.width/8, len(d.data)):] // some writers do not pad the last miniblock
}

func (d *deltas) vector(a *vector.Arena, n int) *vector.Vector {
	format.Expect(n <= d.count, tooFewValues)
	v := vector.NewInts(a, n)
	d.count -= n
	dst := v.Ints
	if !d.started && n > 0 {
		dst[0], dst, d.started = d.last, dst[1:], true
	}
	for len(dst) > 0 {
		if d.left == 0 {
			d.nextMiniblock()
		}
		part, last := dst[:min(d.left, len(dst))], d.last
		unpack(part, d.packed, d.bit, d.width)
		for i, delta := range part {
			last += d.least + delta
			part[i] = last
		}
		dst, d.last, d.left, d.bit = dst[len(part):], last, d.left-len(part), d.bit+len(part)*d.width
		format.Expect(d.bit <= 8*len(d.packed), "a page ends too soon")
	}
	if d.wraps {
		for i, x := range v.Ints {
			v.Ints[i] = int64(int32(x))
		}
	}
	return v
}

// afterDeltas returns what follows the integers that some data starts with.
func afterDeltas(data []byte) []byte {
	d := newDeltas(data, false)
	for seen := 1; seen < d.count; seen += d.perMiniblock {
		d.nextMiniblock()
	}
	return d.data
}
