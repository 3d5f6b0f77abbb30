package plan

import (
	"fmt"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
)

// JoinKind says what a join gives for the rows that match and those that do not.
type JoinKind uint8

// The kinds of join. The binder makes no right joins: they come from swapping
// the sides, so that the smaller is on the right, where the hash table is built.
const (
	Inner  JoinKind = iota
	Left            // pairs, and unmatched left rows
	Single          // as Left, but a second match is an error
	Semi            // left rows that match
	Anti            // left rows that do not
	Mark            // each left row, and whether it matches
	Full
	Right
	RightSemi
	RightAnti
)

func (k JoinKind) String() string {
	return [...]string{"Inner", "Left", "Single", "Semi", "Anti", "Mark", "Full", "Right", "Right semi", "Right anti"}[k]
}

// Swapped returns the kind that gives the same rows with the sides exchanged, if there is one.
func (k JoinKind) Swapped() (JoinKind, bool) {
	swapped, ok := swappedKinds[k]
	return swapped, ok
}

var swappedKinds = map[JoinKind]JoinKind{
	Inner: Inner, Full: Full, Left: Right, Right: Left, Semi: RightSemi, RightSemi: Semi, Anti: RightAnti, RightAnti: Anti,
}

// TracksRight reports whether the result depends on which right rows found a match.
func (k JoinKind) TracksRight() bool { return k >= Full }

// DropsUnmatchedLeft reports whether a left row with no match has no effect on the result.
func (k JoinKind) DropsUnmatchedLeft() bool { return k == Inner || k == Semi || k >= Right }

// PadsRight reports whether the right columns are NULL for an unmatched left row.
func (k JoinKind) PadsRight() bool { return k == Left || k == Single || k == Full }

// Join combines two inputs. Rows match when all of On hold.
type Join struct {
	Estimate
	Kind        JoinKind
	Left, Right Node
	On          []*expr.Expr
	// Lateral lets Right use the columns of Left. The optimizer removes it.
	Lateral bool
	// PerRow has the volatile calls of a lateral Right run for each left row, even if they use none of its columns.
	PerRow bool
	// Guard, if set on a lateral join, is false for the left rows that will not use
	// what Right gives. Right must raise no error for those. The optimizer removes it.
	Guard *expr.Expr

	// A Mark join defines Mark as Test ORed over a row's matches, in three-valued logic.
	Mark *expr.Column
	Test *expr.Expr

	// KeyFilters numbers the filters to make from the keys of the right side.
	KeyFilters []KeyFilter

	// Bounds follow from On, and only spare the join pairs that On would reject. If one fails on some rows, those go without it.
	Bounds []Bound
	// Nearest, if not zero, allows dropping all but so many matches of each left row, and their ties:
	// the first in an order of the Right that all Bounds share.
	Nearest           int
	NearestDescending bool
}

// Bound is the comparison "Right Op Left" of the two sides of a join.
type Bound struct {
	Right *expr.Expr
	Op    keys.Op
	Left  *expr.Expr
}

// Mirrored returns the bound for the sides exchanged.
func (b Bound) Mirrored() Bound { return Bound{b.Left, b.Op.Mirrored(), b.Right} }

// Swap exchanges the sides, if some kind of join then gives the same rows.
func (j *Join) Swap() {
	if swapped, ok := j.Kind.Swapped(); ok {
		j.Kind, j.Left, j.Right = swapped, j.Right, j.Left
		j.Bounds, j.Nearest = list.Map(j.Bounds, Bound.Mirrored), 0
	}
}

// StopsEarly reports whether a left row is done at its first match, while with the sides swapped every pair with equal keys would be tested.
func (j *Join) StopsEarly() bool {
	if j.Kind != Semi && j.Kind != Anti {
		return false
	}
	_, rest := j.Keys()
	return rest != nil
}

// ComparedAs returns a type for the values of both operands of a comparison.
func ComparedAs(left, right types.Type) types.Type {
	if left.MayBeWide() {
		return left
	}
	return right
}

// KeyFilter is the set of a column's values, for an expr.OpKeyFilter with the same number to test against.
type KeyFilter struct {
	Number int
	Column *expr.Column
}

// Key is a pair of expressions that a hash join finds equal.
type Key struct {
	Left, Right *expr.Expr
	NullsMatch  bool
}

// Keys separates On into keys and the rest. The join must use no outer column.
func (j *Join) Keys() (keys []Key, rest []*expr.Expr) {
	left, right := j.UsedSides()
	for _, e := range j.On {
		if l, r, ok := e.Sides(left, right); ok {
			keys = append(keys, Key{l, r, e.Op == expr.OpSame})
		} else {
			rest = append(rest, e)
		}
	}
	return keys, rest
}

// UsedSides returns the columns of each side that the join's expressions use, if it uses no outer column.
// It does not ask the left side, which in a long chain of joins is the deep one.
func (j *Join) UsedSides() (left, right expr.Set) {
	used := ExprColumns(j)
	right = used.Within(j.Right.Output())
	return used.Without(right), right
}

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// Exprs implements Node.
func (j *Join) Exprs() []**expr.Expr {
	exprs := places(j.On)
	if j.Test != nil {
		exprs = append(exprs, &j.Test)
	}
	if j.Guard != nil {
		exprs = append(exprs, &j.Guard)
	}
	return exprs
}

// Output implements Node.
func (j *Join) Output() expr.Set { return outputOf(j) }

func (j *Join) String() string {
	text := j.Kind.String() + " join" + clause(" on ", j.On)
	if j.Test != nil {
		text += " testing " + j.Test.String()
	}
	if len(j.Bounds) > 0 {
		text += ", by range"
	}
	if j.Nearest > 0 {
		text += fmt.Sprintf(", only the nearest %d", j.Nearest)
	}
	return text
}
