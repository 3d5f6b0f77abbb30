// Package dms moves rows between distributions while a query runs.
//
// A Router decides where each row goes, and a Destination takes it there: an
// Exchange for a later step to read, or a table being written. Shuffles hash
// exactly as tables do, so shuffled rows meet the stored rows they join with.
//
// Rows that every distribution needs are kept once, in partition zero. Each node keeps
// what it sent, and a node in another process pulls its partitions as chunks of bytes.
//
// # Ownership
//
// A destination copies the rows it is given and never blocks on a reader:
// readers run in a later step. When memory is short an Exchange spills, so a
// large move costs time, never unbounded memory.
package dms

import (
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/step"
)

// Destination takes rows for a distribution.
type Destination interface {
	Append(scratch *vector.Arena, distribution int, rows *vector.Batch) error
}

// Router sends the rows of one worker.
type Router struct {
	Move          step.Move
	Distributions int
	Keys          []int // the columns to hash
	KeyTypes      []types.Type
	// Ranges, if set, makes a shuffle go by the ranges of its one key, and not by its hash.
	Ranges *keys.Ranges
	// Salt, if not zero, makes a shuffle independent of any with another salt.
	Salt uint64
	// Turn counts the rows dealt round robin, so that small inserts too spread evenly.
	Turn *atomic.Uint64
	To   Destination
}

// Route sends rows that are now in the distribution from.
func (r *Router) Route(scratch *vector.Arena, from int, rows *vector.Batch) error {
	switch {
	case r.Move == step.Keep:
		return r.To.Append(scratch, from, rows)
	case r.Move >= step.Broadcast || r.Distributions == 1:
		return r.To.Append(scratch, 0, rows)
	case r.Move == step.RoundRobin:
		return r.deal(scratch, rows)
	}
	return r.shuffle(scratch, rows)
}

// deal gives each distribution an equal run of rows, which keeps them in order for min/max skipping.
func (r *Router) deal(scratch *vector.Arena, rows *vector.Batch) error {
	n := r.Distributions
	first := int((r.Turn.Add(uint64(rows.Len)) - uint64(rows.Len)) % uint64(n))
	for i, start := 0, 0; start < rows.Len; i++ {
		end := start + (rows.Len+n-1-i)/n
		if err := r.To.Append(scratch, (first+i)%n, rows.Slice(scratch, start, end)); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// targets returns the distribution of each row of a shuffle.
func (r *Router) targets(scratch *vector.Arena, rows *vector.Batch) []int64 {
	columns := make([]*vector.Vector, len(r.Keys))
	for i, key := range r.Keys {
		columns[i] = rows.Fetch(scratch, key)
	}
	if r.Ranges != nil {
		return r.Ranges.Of(scratch, columns[0], r.KeyTypes[0])
	}
	hashes := keys.Hash(scratch, columns, r.KeyTypes)
	for i := 0; r.Salt != 0 && i < len(hashes); i++ {
		hashes[i] = kernel.Mix(hashes[i] + r.Salt)
	}
	distributions := r.Distributions
	for i, hash := range hashes {
		hashes[i] = uint64(keys.Distribution(hash, distributions))
	}
	return kernel.Reinterpret[int64](hashes)
}

// byTarget is a counting sort. It fills order with the rows of each target in turn, and ends with where those of each end. It spoils targets.
//
//go:noinline
func byTarget(order, ends []int32, targets []int64) {
	for i, d := range targets { // each row's rank is kept apart from its place, so that no store waits for a count
		targets[i] = int64(ends[d])<<32 | d
		ends[d]++
	}
	total := int32(0)
	for d, count := range ends {
		ends[d], total = total, total+count
	}
	for i, ranked := range targets {
		order[ends[uint32(ranked)]+int32(ranked>>32)] = int32(i)
	}
	copy(ends, ends[1:])
	ends[len(ends)-1] = total
}

func (r *Router) shuffle(scratch *vector.Arena, rows *vector.Batch) error {
	order, ends := vector.Make[int32](scratch, rows.Len), vector.Zeroed[int32](scratch, r.Distributions)
	byTarget(order, ends, r.targets(scratch, rows))
	sorted, start := rows.Select(scratch, scratch.Pick(order)), 0
	for d, end := range ends {
		if int(end) > start {
			if err := r.To.Append(scratch, d, sorted.Slice(scratch, start, int(end))); err != nil {
				return err
			}
		}
		start = int(end)
	}
	return nil
}
