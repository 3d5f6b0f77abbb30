package hashtable

import (
	"slices"

	"mppd/internal/data/vector"
)

// A minTree is levels of words, from the leaves up. Each word above the leaves is the least of a few below it.
type minTree [][]int64

const fanOutBits, fanOut = 3, 1 << 3

func newMinTree(a *vector.Arena, leaves []int64) minTree {
	t := minTree{leaves}
	for below := leaves; len(below) > fanOut; below = t[len(t)-1] {
		level := vector.Make[int64](a, (len(below)+fanOut-1)/fanOut)[:0]
		for children := range slices.Chunk(below, fanOut) {
			level = append(level, slices.Min(children))
		}
		t = append(t, level)
	}
	return t
}

// next returns the first leaf from at on that is at most ceiling, or else some place from end on.
func (t minTree) next(at, end int, ceiling int64) int {
	for level := 0; at < end; {
		shift := level * fanOutBits
		switch {
		case t[level][at>>shift] > ceiling:
			at += 1 << shift
			if level+1 < len(t) && at>>shift%fanOut == 0 {
				level++
			}
		case level == 0:
			return at
		default:
			level--
		}
	}
	return at
}
