package list

import (
	"slices"
	"testing"
)

func isEven(x int) bool { return x%2 == 0 }

func TestPartitionKeepsTheOrderAndTheInput(t *testing.T) {
	items := []int{3, 4, 1, 2, 5}
	even, odd := Partition(items, isEven)
	if !slices.Equal(even, []int{4, 2}) || !slices.Equal(odd, []int{3, 1, 5}) || !slices.Equal(items, []int{3, 4, 1, 2, 5}) {
		t.Errorf("got %v and %v of %v", even, odd, items)
	}
}

func TestEvery(t *testing.T) {
	for _, c := range []struct {
		items []int
		want  bool
	}{{nil, true}, {[]int{2, 4}, true}, {[]int{2, 3}, false}, {[]int{1}, false}} {
		if got := Every(c.items, isEven); got != c.want {
			t.Errorf("%v: got %t", c.items, got)
		}
	}
}

func TestMap(t *testing.T) {
	if got := Map([]int{1, 2, 2}, isEven); !slices.Equal(got, []bool{false, true, true}) {
		t.Errorf("got %v", got)
	}
}
