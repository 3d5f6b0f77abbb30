package materialized

import (
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

const maxKeys = 32

// A view is a materialized view, bound to its tables as they are now.
type view struct {
	*schema.Materialization
	*shape // of the hidden table
}

// Of returns the materialized views over a table that are enabled.
func Of(c catalog.Catalog, table *schema.Table) (views []*schema.View) {
	for _, object := range table.Views {
		if entry := c.Snapshot.Entry(c.RelationKey(object)); !entry.View.Materialized.Disabled {
			views = append(views, entry.View)
		}
	}
	return views
}

// pinned is the catalog as the text of a materialized view sees it: each name
// keeps the table that it first meant, with every row and no mask.
type pinned struct {
	bind.Catalog
	all     catalog.Catalog
	sources map[string]schema.Object
}

func (p pinned) Relation(name ast.Name) (*schema.Entry, error) {
	return p.all.Snapshot.Entry(p.all.RelationKey(p.sources[collate.FoldName(name.String())])), nil
}

func (pinned) Find(ast.Name) (*schema.Entry, error) { return nil, nil }

func (pinned) RowFilter(schema.ID) (*schema.Policy, schema.RowFilter) { return nil, schema.RowFilter{} }

func load(c catalog.Catalog, v *schema.View) (*view, error) {
	c.InDialect = v.Dialect
	text, err := parser.Query(v.Text, v.Dialect)
	if err != nil {
		return nil, err
	}
	query, err := dml.Statement(pinned{c.Trusted(), c, v.Materialized.Sources}, text, nil)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced().Where("materialized view %s", v.QualifiedName())
	}
	return &view{v.Materialized, shapeOf(groupingOf(query.Root)).stored()}, nil
}

// groupingOf returns the grouping under a select list and HAVING, or nil.
func groupingOf(node plan.Node) *plan.Aggregate {
	switch n := node.(type) {
	case *plan.Compute:
		return groupingOf(n.Input)
	case *plan.Filter:
		return groupingOf(n.Input)
	case *plan.Aggregate:
		return n
	}
	return nil
}

// analyzer is the catalog for the text of a new view. It notes the tables, and refuses all else.
type analyzer struct {
	bind.Catalog
	sources map[string]schema.Object
}

func refused(what string) *sqlerr.Error { return sqlerr.Unsupported("a materialized view %s", what) }

func (s analyzer) Relation(name ast.Name) (*schema.Entry, error) {
	entry, err := s.Catalog.Relation(name)
	if err != nil {
		return nil, err
	}
	table := entry.Table
	if table == nil || table.System {
		return nil, refused("over another view")
	}
	policy, _ := s.RowFilter(table.ID)
	if policy != nil || slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.Mask != nil }) {
		return nil, refused("over a table with masks or row security")
	}
	s.sources[collate.FoldName(name.String())] = table.Object
	return entry, nil
}

func (s analyzer) Find(name ast.Name) (*schema.Entry, error) {
	entry, err := s.Catalog.Find(name)
	if entry != nil && entry.Routine != nil {
		return nil, refused("that calls a user's function")
	}
	return entry, err
}

// Define checks CREATE MATERIALIZED VIEW. The hidden table gets the ID stored.
func Define(c catalog.Catalog, s *ast.CreateMaterialized, object schema.Object, stored schema.ID) (*schema.View, error) {
	v, err := ddl.View(c, &s.CreateView, object)
	if err != nil {
		return nil, err
	}
	m := &schema.Materialization{Sources: map[string]schema.Object{}}
	query, err := dml.Statement(analyzer{c.Within(object, c.InDialect).Trusted(), m.Sources}, s.Query, nil)
	if err != nil {
		return nil, err
	}
	grouping := groupingOf(query.Root)
	written, problem := check(grouping, query.Fields)
	if problem != nil {
		return nil, problem.At(s.Query.Offset())
	}
	object.ID = stored
	m.Stored, m.Main = &schema.Table{Object: object, Columns: written.stored().columns()}, mainTable(c, written.scans)
	for _, column := range m.Stored.Columns {
		if !column.Type.IsStorable() {
			return nil, refused("with a column of type " + column.Type.String()).At(s.Query.Offset())
		}
	}
	for i, name := range s.Columns {
		query.Fields[i].Name = name.Text
	}
	v.Materialized = m
	m.Stored.Distribution, err = distribution(s.Options, query.Fields, grouping.GroupBy)
	return v, err
}

func check(grouping *plan.Aggregate, fields []plan.Field) (*shape, *sqlerr.Error) {
	var s *shape
	if grouping != nil {
		s = shapeOf(grouping)
	}
	switch {
	case s == nil:
		return nil, refused("of this query").Hint("It must aggregate or group tables and their inner joins, " +
			"with no subquery, WITH, TOP, ORDER BY, grouping set, set operator or window.")
	case len(s.keys) > maxKeys:
		return nil, sqlerr.New(sqlerr.TooManyColumns, "a materialized view groups by at most %d columns", maxKeys)
	case len(expr.SetOf(grouping.GroupBy...).Without(expr.SetOf(plan.FieldColumns(fields)...))) > 0:
		return nil, refused("that does not select all that it groups by")
	case slices.ContainsFunc(s.aggregates, func(a expr.Aggregate) bool { return !isStorable(a) }):
		return nil, refused("with this aggregate").Hint("It can have SUM, AVG, MIN, MAX, COUNT, VAR and STDEV, without DISTINCT.")
	case s.any(func(e *expr.Expr) bool { return e.Op == expr.OpParam || volatility(e) >= function.Stable }):
		return nil, refused("that depends on the clock, the session or chance")
	}
	return s, nil
}

func volatility(e *expr.Expr) function.Volatility {
	if e.Op != expr.OpCall {
		return function.Immutable
	}
	return e.Function.Function.Volatility
}

// isRegional reports whether e depends on the session's time zone, first day of the week or order of dates.
func isRegional(e *expr.Expr) bool {
	readsDate := e.Op == expr.OpCast && e.Conversion().ReadsDates()
	return readsDate && (e.Args[0].Op != expr.OpConst || e.NeedsSession()) || volatility(e) == function.Regional
}

// mainTable guesses which table of a join is written most: the largest that is not replicated. It must be read only once.
func mainTable(c catalog.Catalog, scans []*plan.Scan) (main schema.ID) {
	var best *plan.Scan
	var most int64
	for _, scan := range scans {
		table := scan.Table
		rows := c.Snapshot.Table(table.ID).Rows()
		if table.Distribution.Method == schema.Replicate || len(occurrences(scans, table.ID)) > 1 {
			continue
		}
		// Columns are numbered as they are bound, so among equals the first in FROM wins.
		if best == nil || rows > most || rows == most && scan.Columns[0].ID < best.Columns[0].ID {
			best, most, main = scan, rows, table.ID
		}
	}
	return main
}

func occurrences(scans []*plan.Scan, table schema.ID) (positions []int) {
	for i, scan := range scans {
		if scan.Table.ID == table {
			positions = append(positions, i)
		}
	}
	return positions
}

// distribution hashes on those of the named columns that are keys, since an aggregate has no value until it is merged.
func distribution(options ast.TableOptions, fields []plan.Field, keys expr.Set) (schema.Distribution, error) {
	d := schema.Distribution{Method: schema.RoundRobin}
	if options.Replicate {
		return schema.Distribution{Method: schema.Replicate}, nil
	}
	for _, name := range options.HashColumns {
		i := slices.IndexFunc(fields, func(f plan.Field) bool { return collate.SameName(f.Name, name.Text) })
		if i < 0 {
			return d, sqlerr.New(sqlerr.UndefinedColumn, "the view has no column %q", name.Text).At(name.Offset())
		}
		if key := keys.Index(fields[i].Column); key >= 0 {
			d.Method, d.Keys = schema.Hash, append(d.Keys, schema.ColumnID(key+1))
		}
	}
	return d, nil
}

// CheckUnchanged fails unless the views over a table read the same columns after a change to it as before.
func CheckUnchanged(before, after catalog.Catalog, table *schema.Table) error {
	for _, object := range table.Views {
		v := after.Snapshot.Entry(after.RelationKey(object)).View
		old, err := load(before, v)
		if err != nil {
			return err
		}
		if now, err := load(after, v); err != nil || !slices.Equal(old.columnsRead(), now.columnsRead()) {
			return sqlerr.New(sqlerr.DependentObjects, "the change to %q would break materialized view %q", table.Name, v.Name).
				Hint("Drop the view first.")
		}
	}
	return nil
}

// columnsRead lists each use of a column, by what gives it its values.
func (s *shape) columnsRead() (read []schema.Column) {
	s.any(func(e *expr.Expr) bool {
		for _, scan := range s.scans {
			if i := slices.Index(scan.Columns, e.Column); i >= 0 {
				read = append(read, schema.Column{ID: scan.Table.Columns[i].ID, Type: e.Type})
			}
		}
		return false
	})
	return read
}
