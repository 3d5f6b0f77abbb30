package keys

import (
	"cmp"
	"slices"
	"sort"

	"mppd/internal/data/types"
)

// Cut is a place between values, so that open and closed ends need no separate cases.
type Cut struct {
	Cell
	Side Side
}

// Side says where a Cut lies.
type Side int8

// The sides.
const (
	Below Side = iota // just below its value
	Above             // just above its value
	Top               // above all values
)

// Precedes reports whether a value lies above the cut.
func (c Cut) Precedes(value Cell, t types.Type) bool {
	if c.Side == Top {
		return false
	}
	order := c.Cell.Compare(value, t)
	return order < 0 || order == 0 && c.Side == Below
}

// Compare orders two cuts.
func (c Cut) Compare(other Cut, t types.Type) int {
	if c.Side == Top || other.Side == Top {
		return cmp.Compare(c.Side, other.Side)
	}
	return cmp.Or(c.Cell.Compare(other.Cell, t), cmp.Compare(c.Side, other.Side))
}

// Interval is the values between two cuts. A set of values is a list of intervals that rise and do not overlap.
type Interval struct{ From, To Cut }

// Everything holds all values, and NULL.
var Everything = Interval{Cut{Cell{Null: true}, Below}, Cut{Side: Top}}

// Point returns the interval that holds one value.
func Point(value Cell) Interval { return Interval{Cut{value, Below}, Cut{value, Above}} }

// Interval returns the values x for which "x op bound" holds; op is not NotEqual, and bound is not NULL.
func (op Op) Interval(bound Cell) Interval {
	i := Point(bound)
	if op&Equal == 0 {
		i.From, i.To = i.To, i.From
	}
	if op&Less != 0 {
		i.From = Cut{Cell{Null: true}, Above}
	}
	if op&Greater != 0 {
		i.To = Everything.To
	}
	return i
}

// IsPoint reports whether the interval holds one value.
func (i Interval) IsPoint(t types.Type) bool {
	return i.To.Side == Above && i.From.Cell.Compare(i.To.Cell, t) == 0
}

// Union makes a set of any intervals, in place.
func Union(intervals []Interval, t types.Type) []Interval {
	slices.SortFunc(intervals, func(x, y Interval) int { return x.From.Compare(y.From, t) })
	set := intervals[:0]
	for _, i := range intervals {
		if last := len(set) - 1; last < 0 || set[last].To.Compare(i.From, t) < 0 {
			set = append(set, i)
		} else if set[last].To.Compare(i.To, t) < 0 {
			set[last].To = i.To
		}
	}
	return set
}

// Overlaps reports whether a set has any value from lo to hi.
func Overlaps(set []Interval, lo, hi Cell, t types.Type) bool {
	first := sort.Search(len(set), func(i int) bool { return !set[i].To.Precedes(lo, t) })
	return first < len(set) && set[first].From.Precedes(hi, t)
}

// Contains reports whether a set has a value.
func Contains(set []Interval, value Cell, t types.Type) bool { return Overlaps(set, value, value, t) }

// Intersect returns the values that two sets share.
func Intersect(x, y []Interval, t types.Type) (set []Interval) {
	for len(x) > 0 && len(y) > 0 {
		if x[0].To.Compare(y[0].To, t) > 0 {
			x, y = y, x
		}
		shared := x[0]
		if shared.From.Compare(y[0].From, t) < 0 {
			shared.From = y[0].From
		}
		if shared.From.Compare(shared.To, t) < 0 {
			set = append(set, shared)
		}
		x = x[1:]
	}
	return set
}
