package upkeep

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// These are the rules for which segments are worth rewriting. Each looks at one partition of one distribution.

// byPartition yields the segments of each of some partitions, or with nil of all, in the order they were added.
func byPartition(parts []manifest.Part, wanted kernel.Mask) iter.Seq[[]manifest.Part] {
	return func(yield func([]manifest.Part) bool) {
		rest := slices.DeleteFunc(slices.Clone(parts), func(p manifest.Part) bool {
			return wanted != nil && (p.Partition >= wanted.Room() || !wanted.Has(p.Partition))
		})
		slices.SortStableFunc(rest, func(x, y manifest.Part) int { return cmp.Compare(x.Partition, y.Partition) })
		for len(rest) > 0 {
			n := 1
			for n < len(rest) && rest[n].Partition == rest[0].Partition {
				n++
			}
			if !yield(rest[:n:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Where returns the Picker of the segments that pass a test.
func Where(test func(manifest.Part) bool) Picker {
	return func(parts []manifest.Part) (picked []manifest.Part) {
		for _, p := range parts {
			if test(p) {
				picked = append(picked, p)
			}
		}
		return picked
	}
}

func isSmall(p manifest.Part) bool {
	const smallBytes = 4 << 20
	return p.Live < segment.MaxRows/2 && p.Size < smallBytes
}

// tiers counts small segments by their order of size.
type tiers [segment.RowBits]int

func tier(p manifest.Part) int {
	const tierBits = 3
	return (bits.Len(uint(p.Live)) + tierBits - 1) / tierBits
}

func tiersOf(parts []manifest.Part, partition int) (t tiers) {
	for _, p := range parts {
		if p.Partition == partition && isSmall(p) {
			t[tier(p)]++
		}
	}
	return t
}

// enough is the number of small segments of about the same size that are merged without delay.
const enough = 8

// isUrgent reports whether a segment is mostly deleted, or one of enough
// of about the same small size. Waiting for those rewrites a row only a few times in its life.
func (t *tiers) isUrgent(p manifest.Part) bool {
	return isSmall(p) && t[tier(p)] >= enough || isMostlyDeleted(p)
}

func isMostlyDeleted(p manifest.Part) bool { return p.Live < p.Rows/2 }

// urgent picks the segments that cannot wait until their table is quiet.
func urgent(parts []manifest.Part) []manifest.Part {
	t := tiersOf(parts, parts[0].Partition)
	return Where(t.isUrgent)(parts)
}

// Fragmented returns the Picker of the segments that have a tenth of their rows
// deleted or pass another test, and of the small ones if there are at least so many.
func Fragmented(least int, also func(manifest.Part) bool) Picker {
	return func(parts []manifest.Part) []manifest.Part {
		merges := len(Where(isSmall)(parts)) >= least
		return Where(func(p manifest.Part) bool { return merges && isSmall(p) || 10*(p.Rows-p.Live) >= p.Rows || also(p) })(parts)
	}
}
