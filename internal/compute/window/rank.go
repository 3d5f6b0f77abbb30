package window

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// counts returns a vector to be filled with numbers of rows.
func (c *Call) counts() *vector.Vector {
	out := vector.NewInts(c.Arena, c.Len)
	out.Min, out.Max = 0, int64(c.Len)
	return out
}

func (c *Call) rowNumber() *vector.Vector {
	out := c.counts()
	for start, end := range c.Partitions.All() {
		numbers := out.Ints[start:end]
		for i := range numbers {
			numbers[i] = int64(i + 1)
		}
	}
	return out
}

// rank computes the functions that have one value for all peers.
func (c *Call) rank() *vector.Vector {
	out := c.counts()
	if c.Result.Type.IsFloat() {
		out = vector.NewFloats(c.Arena, c.Len)
	}
	ints, floats := out.Ints, out.Floats()
	for p := range c.peersByPartition() {
		start, size := c.Peers[p.first], c.Peers[p.last]-c.Peers[p.first]
		for run := p.first; run < p.last; run++ {
			from, to := c.Peers[run], c.Peers[run+1]
			switch c.Kind {
			case plan.Rank:
				fill(ints[from:to], int64(from-start+1))
			case plan.DenseRank:
				fill(ints[from:to], int64(run-p.first+1))
			case plan.PercentRank:
				fill(floats[from:to], float64(from-start)/float64(max(size-1, 1)))
			default:
				fill(floats[from:to], float64(to-start)/float64(size))
			}
		}
	}
	return out
}

func badTiles() error {
	return sqlerr.New(sqlerr.InvalidNtile, "NTILE needs a number of tiles above zero")
}

// ntile deals each partition into tiles, of which the first few have one row more.
func (c *Call) ntile() (*vector.Vector, error) {
	out, tiles := c.counts(), c.Values[0]
	for start, end := range c.Partitions.All() {
		if tiles.IsNull(int(start)) || tiles.Ints[start] <= 0 {
			return nil, badTiles()
		}
		rest := out.Ints[start:end]
		size, larger := int64(len(rest))/tiles.Ints[start], int64(len(rest))%tiles.Ints[start]
		for tile := int64(1); len(rest) > 0; tile++ {
			rows := size
			if tile <= larger {
				rows++
			}
			fill(rest[:rows], tile)
			rest = rest[rows:]
		}
	}
	return out, nil
}
