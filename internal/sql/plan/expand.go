package plan

import (
	"fmt"

	"mppd/internal/sql/expr"
)

// Expand gives each row of its input once for each of Tuples, whose values it
// puts in Columns. It serves grouping sets, UNPIVOT and APPLY of VALUES.
type Expand struct {
	Unary
	Columns []*expr.Column
	Tuples  [][]*expr.Expr
}

// Exprs implements Node.
func (u *Expand) Exprs() (out []**expr.Expr) {
	for _, tuple := range u.Tuples {
		out = append(out, places(tuple)...)
	}
	return out
}

// Output implements Node.
func (u *Expand) Output() expr.Set { return outputOf(u) }

func (u *Expand) String() string {
	return fmt.Sprintf("Unfold %d ways", len(u.Tuples)) + listed(" into ", u.Columns)
}
