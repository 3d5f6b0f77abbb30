package bind

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func checkIdentity(table *schema.Table, c schema.Column, at ast.Node) {
	if c.Identity == nil {
		return
	}
	refuse := func(rule string) {
		panic(errorAt(at, sqlerr.InvalidTableDefinition, "IDENTITY column %q %s", c.Name, rule))
	}
	switch low, high := c.Type.Range(); {
	case c.Type.Kind != types.KindInt && c.Type.Kind != types.KindBigInt:
		refuse("must be int or bigint")
	case table.Columns[table.IdentityPosition()].ID != c.ID:
		refuse("is the second, and a table has only one")
	case slices.Contains(table.Distribution.Keys, c.ID):
		refuse("cannot be a distribution column")
	case c.Default != "":
		refuse("cannot have a default")
	case c.Identity.Step == 0:
		refuse("cannot have a step of zero")
	case c.Identity.Seed < low || c.Identity.Seed > high:
		refuse("has a seed that does not fit its type")
	}
}

func nextIdentity(column schema.Column) *expr.Expr {
	step := expr.Const(types.BigInt, types.IntValue(column.Identity.Step))
	return expr.New(expr.Head{Op: expr.OpCall, Type: column.Type, Function: function.NextIdentity}, step)
}

// insertable checks the columns that an INSERT lists, which are at targets. No list means all but the IDENTITY one.
func (b *binder) insertable(table *schema.Table, targets []int, names []ast.Ident) []int {
	i := slices.Index(targets, table.IdentityPosition())
	switch {
	case i < 0:
	case names == nil:
		return slices.Delete(targets, i, i+1)
	case !table.Columns[targets[i]].Identity.TakesValues && !b.catalog.TakesIdentityValues(table):
		panic(errorAt(names[i], sqlerr.GeneratedAlways, "IDENTITY column %q makes its own values", names[i].Text).
			Hint("To give it one, first run SET IDENTITY_INSERT %s ON.", table.Name))
	}
	return targets
}

// updatable checks the columns that an UPDATE sets, which are at targets.
func updatable(table *schema.Table, targets []int, names []ast.Ident) []int {
	if i := slices.Index(targets, table.IdentityPosition()); i >= 0 && !table.Columns[targets[i]].Identity.TakesValues {
		panic(errorAt(names[i], sqlerr.GeneratedAlways, "IDENTITY column %q cannot be updated", names[i].Text))
	}
	return targets
}

// inheritIdentity passes IDENTITY on to the table of a CTAS that reads one table and selects its column once, bare.
func inheritIdentity(table *schema.Table, r relation) {
	var source *plan.Scan
	for node := range plan.All(r.node) {
		switch n := node.(type) {
		case *plan.Scan:
			source = n
		case *plan.Filter, *plan.Compute, *plan.Sort, *plan.Fence:
		case *plan.Join:
			if n.Kind != plan.Mark {
				return
			}
		default:
			return
		}
		if source != nil {
			break
		}
	}
	position := source.Table.IdentityPosition()
	if position < 0 {
		return
	}
	columns := plan.FieldColumns(r.fields)
	i := slices.Index(columns, source.Columns[position])
	if i >= 0 && !slices.Contains(columns[i+1:], columns[i]) && !slices.Contains(table.Distribution.Keys, table.Columns[i].ID) {
		identity := *source.Table.Columns[position].Identity
		identity.Counter = 0
		table.Columns[i].Identity = &identity
	}
}
