package vector

import (
	"math"
)

// A Crew is the workers that may help with a large piece of work.
type Crew struct {
	Scratch *Arena // of the worker that leads it
	// Share runs pieces of work, several at once, and returns when all have ended. If it is nil, the leader is alone.
	Share func(pieces int, work Piece)
}

// A Piece does one of the parts of some work.
type Piece func(scratch *Arena, i int)

// For returns the crew for work on so many rows: just the leader, unless they are worth waking others for.
func (c Crew) For(rows int) Crew {
	const worthSharing = 1 << 15
	if rows < worthSharing {
		c.Share = nil
	}
	return c
}

// ForOneTable is For, where the workers all write to one table. They pass its cache lines to and fro, which only a large one repays.
func (c Crew) ForOneTable(rows int) Crew {
	const dearer = 8
	return c.For(rows / dearer)
}

// Each runs the pieces of some work, and after each frees what it took from its scratch arena.
func (c Crew) Each(pieces int, work Piece) {
	tidily := func(scratch *Arena, i int) {
		if i > 0 {
			scratch.Checkpoint()
		}
		if scratch != nil {
			defer scratch.Rewind(scratch.Mark())
		}
		work(scratch, i)
	}
	if c.Share != nil && pieces > 1 {
		c.Share(pieces, tidily)
		return
	}
	for i := range pieces {
		tidily(c.Scratch, i)
	}
}

// EachSpan cuts n rows into spans of a length, and runs work on each.
func (c Crew) EachSpan(n, length int, work func(scratch *Arena, from, to int)) {
	c.Each((n+length-1)/length, func(scratch *Arena, i int) { work(scratch, i*length, min((i+1)*length, n)) })
}

// Extremes is that of all the rows of some flat vectors.
func (c Crew) Extremes(vectors ...*Vector) (lo, hi int64) {
	const span = 16 * BatchRows
	var pieces []*Vector
	for _, v := range vectors {
		for from := 0; from < v.Len; from += span {
			pieces = append(pieces, v.Slice(c.Scratch, from, min(from+span, v.Len)))
		}
	}
	found := Make[[2]int64](c.Scratch, len(pieces))
	c.Each(len(pieces), func(_ *Arena, i int) { found[i][0], found[i][1] = pieces[i].Extremes() })
	lo, hi = math.MaxInt64, math.MinInt64
	for _, f := range found {
		lo, hi = min(lo, f[0]), max(hi, f[1])
	}
	return lo, hi
}
