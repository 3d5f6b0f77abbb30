package kernel

// These fold each row into the state of its group. Inlined, their loops would share registers with the caller's and be slower.

// SumByGroup adds each value to the sum of its group.
//
//go:noinline
func SumByGroup[T int64 | float64](sums []T, groups []int64, values []T) {
	for i, g := range groups[:len(values)] {
		sums[g] += values[i]
	}
}

// CountByGroup adds one to the count of each row's group.
//
//go:noinline
func CountByGroup(counts, groups []int64) {
	for _, g := range groups {
		counts[g]++
	}
}

// CountInBytes is CountByGroup for counts that are kept in two parts, so that the part that each row touches is small.
//
//go:noinline
func CountInBytes(lowBytes []uint8, rest, groups []int64) {
	for _, g := range groups {
		if lowBytes[g]++; lowBytes[g] == 0 {
			rest[g] += 1 << 8
		}
	}
}

// MinByGroup keeps the least of each group's values, after flipping some of their bits.
// Where a new least is rare, a branch is quicker than a store.
//
//go:noinline
func MinByGroup(least, groups, values []int64, flip int64, isRare bool) {
	groups = groups[:len(values)]
	if !isRare {
		for i, g := range groups {
			least[g] = min(least[g], values[i]^flip)
		}
		return
	}
	for i, g := range groups {
		if x := values[i] ^ flip; x < least[g] {
			least[g] = x
		}
	}
}
