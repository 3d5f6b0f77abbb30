package ddl

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func checkIdentity(table *schema.Table, c schema.Column, at ast.Node) {
	if c.Identity == nil {
		return
	}
	refuse := func(rule string) {
		panic(ast.ErrorAt(at, sqlerr.InvalidTableDefinition, "IDENTITY column %q %s", c.Name, rule))
	}
	switch low, high := c.Type.Range(); {
	case c.Type.Kind != types.KindInt && c.Type.Kind != types.KindBigInt && (c.Type.Kind != types.KindSmallInt || !c.Identity.TakesValues):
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

// inheritIdentity passes IDENTITY on to the table of a CTAS that reads one table and selects its column once, bare.
func inheritIdentity(table *schema.Table, r bind.Relation) {
	var source *plan.Scan
	for node := range plan.All(r.Node) {
		switch n := node.(type) {
		case *plan.Scan:
			source = n
		case *plan.Filter, *plan.Compute, *plan.Sort, *plan.Barrier:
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
	columns := plan.FieldColumns(r.Fields)
	i := slices.Index(columns, source.Columns[position])
	if i >= 0 && !slices.Contains(columns[i+1:], columns[i]) && !slices.Contains(table.Distribution.Keys, table.Columns[i].ID) {
		identity := *source.Table.Columns[position].Identity
		identity.Counter, identity.Sequence = 0, ""
		table.Columns[i].Identity = &identity
	}
}

func (a *alteration) setIdentity(s ast.SetIdentity) {
	column := a.named(s.Column)
	switch has := column.Identity != nil; {
	case s.Verb == ast.Creates && has:
		panic(ast.ErrorAt(s.Column, sqlerr.WrongState, "column %q is already an identity", column.Name))
	case s.Verb == ast.Creates && !column.NotNull:
		panic(ast.ErrorAt(s.Column, sqlerr.WrongState, "column %q must be NOT NULL before it can be an identity", column.Name))
	case s.Verb == ast.Creates:
		column.Identity = s.Identity
	case !has && !s.IfExists:
		panic(ast.ErrorAt(s.Column, sqlerr.WrongState, "column %q is not an identity", column.Name))
	case s.Verb == ast.Drops:
		column.Identity = nil
	default:
		column.Identity = column.Identity.Restarted(s.RestartAt)
	}
}
