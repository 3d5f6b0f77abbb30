package function

import (
	"strings"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Aggregate is a function of the rows of a group.
type Aggregate struct {
	Name    string
	Aliases []string
	Doc     string
	Example Example // over a column x that holds 1, 2, 2 and NULL
	Params  []Param // the first that takes the argument is used
	Result  ResultRule
	// Differences is where a dialect departs from Doc. The binder makes them.
	Differences []Difference
	// New starts on an argument of the given type. State lives in a.
	New func(a *vector.Arena, arg, result types.Type) Accumulator
	// Merge, if set, is the aggregate that combines this one's results over
	// parts of a group, which lets each distribution do its own part.
	Merge *Aggregate
	// Where results cannot be merged, Parts may give a state for each part, from which FromParts gives the result.
	Parts, FromParts *Aggregate
	// ZeroIfEmpty says that the result over no rows is 0, not NULL.
	ZeroIfEmpty bool
	// IgnoresRepeats says that DISTINCT makes no difference.
	IgnoresRepeats bool
	// Collects says that the result has each value in it. The accumulator is then a Keeper.
	Collects bool
	// OfPairs says that the function is written with two floats, which Pair makes into its one argument.
	OfPairs bool

	keepsBest bool          // of MIN and MAX
	ordered   *AggregateRef // of one that InOrder made
}

// Halves returns the aggregate for each part of a group and the one that combines those, or nil.
func (f *Aggregate) Halves() (parts, whole *Aggregate) {
	if f.Merge != nil {
		return f, f.Merge
	}
	return f.Parts, f.FromParts
}

// Accumulator holds the state of one aggregate for many groups.
type Accumulator interface {
	// Add takes in the rows of a flat vector. For COUNT(*) it is nil.
	Add(scratch *vector.Arena, groups *Groups, v *vector.Vector)
	// Result returns the flat results of n groups.
	Result(n int) (*vector.Vector, error)
}

// Keeper is an Accumulator whose state grows with the rows, and not only with the groups.
type Keeper interface {
	// Kept returns some values with their groups. To add those to a new accumulator gives it the same state.
	Kept(scratch *vector.Arena) (groups []int64, values *vector.Vector)
}

// HasKeeper reports whether the accumulator for an argument of some type is a Keeper.
func (f *Aggregate) HasKeeper(arg types.Type) bool {
	return f.Collects || f.keepsBest && !isWord(arg) && !arg.IsExact()
}

// Groups says which group each row of a batch belongs to.
type Groups struct {
	IDs   []int64
	Count int // the groups so far
	// Masks has the rows of each group, when the groups are so few that a SIMD
	// pass for each beats a scattered write for each row.
	Masks []kernel.Mask
	// RunStarts, if set, has the first row of each run of one group, which are on average a LongRun.
	RunStarts []int32
	// AllHaveRows says that each group has a row in this batch, or had one in an earlier.
	AllHaveRows bool
	// Room is how many groups are likely to come in all, or zero.
	Room int
	// Sizes, if set, has how many rows of this batch each group has. Several counts share it.
	Sizes []int64
}

// LongRun is the rows from which it is quicker to aggregate a run at once.
const LongRun = 32

// FewGroups returns the most groups that have masks. A pass for each then costs less than a step for each row.
func FewGroups() int { return kernel.Lanes() }

var aggregates = map[string]*Aggregate{}

// RegisterAggregates adds aggregates.
func RegisterAggregates(list ...*Aggregate) {
	for _, f := range list {
		for _, name := range append(f.Aliases, f.Name) {
			aggregates[name] = f
		}
	}
}

// LookupAggregate returns the aggregate with a name, or nil.
func LookupAggregate(name string) *Aggregate { return aggregates[strings.ToUpper(name)] }

// Resolve returns the type that the argument must have.
func (f *Aggregate) Resolve(args []types.Type) (types.Type, error) {
	for _, p := range f.Params {
		if wanted, _, ok := match([]Param{p}, 0, false, args); ok {
			return wanted[0], nil
		}
	}
	return types.Unknown, mismatch(f.Name, args)
}

// unseen returns the NULLs of a result: the groups that got no value.
func unseen(a *vector.Arena, empty []bool, n int) []bool {
	return vector.TrimNulls(vector.GrowTo(a, empty, n, true))
}
