package segment

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// A Counter estimates how many distinct values it has seen, to about 3%, by
// HyperLogLog: each register holds the longest run of leading zeros among the
// hashes that fall to it.
type Counter [1 << registerBits]byte

const registerBits = 10

// Sketch is a stored Counter: all its registers or, if that is shorter, the
// place and value of those in use, in two bytes each.
type Sketch []byte

// SketchOf returns the sketch of a vector's values.
func SketchOf(a *vector.Arena, v *vector.Vector, t types.Type) Sketch {
	var c Counter
	hashes := keys.HashColumn(a, v, t)
	for _, h := range hashes {
		register := &c[h&(1<<registerBits-1)]
		if run := h | 1<<registerBits; run <= math.MaxUint64>>(*register&63) { // which is rare
			*register = byte(bits.LeadingZeros64(run) + 1)
		}
	}
	if len(hashes) >= len(c)/16 { // fewer are sooner found again by their hashes
		return c.sketch()
	}
	sketch := make(Sketch, 0, 2*len(hashes))
	for _, h := range hashes {
		if i := h & (1<<registerBits - 1); c[i] != 0 {
			sketch, c[i] = binary.LittleEndian.AppendUint16(sketch, uint16(c[i])<<registerBits|uint16(i)), 0
		}
	}
	return sketch
}

func (s Sketch) isDense() bool { return len(s) == len(Counter{}) }

// union returns the sketch of the values of both. A few more values seldom change a sketch, which is then not copied.
func (s Sketch) union(other Sketch) Sketch {
	const few = 16
	if len(other) > len(s) {
		s, other = other, s
	}
	if !other.isDense() && (s.isDense() || len(other) <= few) {
		for len(other) >= 2 && s.covers(binary.LittleEndian.Uint16(other)) {
			other = other[2:]
		}
		if len(other) == 0 {
			return s
		}
		if len(s)+len(other) < len(Counter{}) {
			return slices.Concat(s, other)
		}
	}
	var c Counter
	c.Add(s)
	c.Add(other)
	return c.sketch()
}

// covers reports whether an entry of a sparse sketch would add nothing to s.
func (s Sketch) covers(entry uint16) bool {
	const place = 1<<registerBits - 1
	if s.isDense() {
		return s[entry&place] >= byte(entry>>registerBits)
	}
	for ; len(s) >= 2; s = s[2:] {
		if own := binary.LittleEndian.Uint16(s); own&place == entry&place && own >= entry {
			return true
		}
	}
	return false
}

func (c *Counter) sketch() Sketch {
	used := len(c) - bytes.Count(c[:], []byte{0})
	if used >= len(c)/2 {
		return slices.Clone(c[:])
	}
	sketch := make(Sketch, 0, 2*used)
	for i, run := range c {
		if run != 0 {
			sketch = binary.LittleEndian.AppendUint16(sketch, uint16(run)<<registerBits|uint16(i))
		}
	}
	return sketch
}

// Add takes in the values of a sketch.
func (c *Counter) Add(s Sketch) {
	if s.isDense() {
		for i, run := range s {
			c[i] = max(c[i], run)
		}
		return
	}
	for ; len(s) >= 2; s = s[2:] {
		entry := binary.LittleEndian.Uint16(s)
		register := &c[entry&(1<<registerBits-1)]
		*register = max(*register, byte(entry>>registerBits))
	}
}

// Estimate returns the number of distinct values.
func (c *Counter) Estimate() float64 {
	const m = float64(len(c))
	var sum, empty float64
	for _, run := range c {
		sum += 1 / float64(uint64(1)<<run)
		if run == 0 {
			empty++
		}
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if estimate <= 2.5*m && empty > 0 { // while registers are empty, counting them is more exact
		return m * math.Log(m/empty)
	}
	return estimate
}
