package ddl

import (
	"slices"
	"strconv"

	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Statistics binds CREATE STATISTICS to a definition that has no ID or number yet.
func Statistics(catalog bind.Catalog, table *schema.Table, s *ast.CreateStatistics) (schema.Statistics, error) {
	const mostColumns = 32
	return run(catalog, nil, func(b *binder) schema.Statistics {
		if len(s.Columns) > mostColumns {
			panic(ast.ErrorAt(s.Columns[mostColumns], sqlerr.TooManyColumns, "statistics have at most %d columns", mostColumns))
		}
		defined := schema.Statistics{Name: s.Name.Text, Filter: s.FilterText, Mentions: map[string]schema.ColumnID{}}
		for _, i := range bind.Positions(table, s.Columns) {
			defined.Columns = append(defined.Columns, table.Columns[i].ID)
		}
		if s.Filter == nil {
			return defined
		}
		defined.Dialect = b.Dialect
		r, scan := b.Scan(table)
		k := &bind.Block{Node: scan, Columns: bind.Show(r.Fields, "", "", ast.Alias{}), Clause: "a filter"}
		filter := b.Predicate(k, s.Filter)
		if k.Node != plan.Node(scan) || filter.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam || e.Op == expr.OpCall }) {
			panic(ast.ErrorAt(s.Filter, sqlerr.InvalidDefinition, "the filter of statistics can use only columns and constants"))
		}
		for _, c := range expr.Uses(filter) {
			column := table.Columns[slices.Index(scan.Columns, c)]
			defined.Mentions[column.Name] = column.ID
		}
		return defined
	})
}

// SampleSpan is the length of the runs of stored rows that a sample takes the start of.
const SampleSpan = 2048

// StatisticsQuery returns the plan that gives, for each value of the first so many columns of some statistics, the last
// of those columns and a count. It reads taken rows of each SampleSpan, and orders the values of a lone column.
// It sees past masks and row filters, so its result is not for a user.
func StatisticsQuery(catalog bind.Catalog, table *schema.Table, s schema.Statistics, columns, taken int) (*plan.Query, error) {
	return run(catalog.Trusted(), nil, func(b *binder) *plan.Query {
		r, scan := b.Scan(table)
		k, at := &bind.Block{Node: scan}, ast.Pos(0)
		if table.External != nil {
			scan.Files = b.TableFiles(table, at)
		} else if taken < SampleSpan {
			scan.RowID = b.Maker.New("row id", types.BigInt)
			k.Columns = []bind.Visible{{Field: plan.Field{Name: "id", Column: scan.RowID}}}
			place := b.Expr(k, &ast.Binary{Op: "%", Left: &ast.ColumnRef{Name: ast.Name{{Text: "id"}}}, Right: numberLiteral(SampleSpan)})
			k.Node, k.Columns = plan.Where(scan, b.Compare("<", place, grouping.IntConst(taken), at)), nil
		}
		if s.Filter != "" {
			for name, id := range s.Mentions {
				k.Columns = append(k.Columns, bind.Visible{Field: plan.Field{Name: name, Column: r.Fields[table.Position(id)].Column}})
			}
			b.Dialect = s.Dialect
			filter, err := parser.Expr(s.Filter, s.Dialect)
			ast.Must(at, err)
			b.Where(k, filter)
		}
		var group []*expr.Column
		for _, id := range s.Columns[:columns] {
			group = append(group, scan.Columns[table.Position(id)])
		}
		count := b.AddAggregate(k, function.Count, nil, false).Column
		var node plan.Node = &plan.Aggregate{Unary: plan.Over(k.Node), GroupBy: expr.SetOf(group...), Aggregates: k.Aggregates}
		if columns == 1 {
			node = &plan.Sort{Unary: plan.Over(node), Keys: []plan.SortKey{{Column: group[0], Order: keys.Order{NullsFirst: true}}}}
		}
		return b.Finish(bind.Relation{Node: node, Fields: []plan.Field{{Column: group[columns-1]}, {Column: count}}})
	})
}

func numberLiteral(n int) ast.Expr {
	return &ast.Literal{Kind: ast.NumberLiteral, Text: strconv.Itoa(n)}
}
