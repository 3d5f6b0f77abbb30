package ddl

import (
	"fmt"
	"reflect"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// An alteration is a table while ALTER TABLE changes it.
type alteration struct {
	*binder
	old, table *schema.Table
	// rows is a scan of the table as it was, and values is what some columns are to hold for each of them.
	rows   *bind.Block
	scan   *plan.Scan
	values map[schema.ColumnID]*expr.Expr
	// rewrites says that the stored rows do not suit the new definition as they are.
	rewrites bool
}

// Alter binds ALTER TABLE to a new definition. If the stored rows must change or be
// checked, it also returns a plan that replaces each of them, all in one pass.
func Alter(catalog bind.Catalog, old *schema.Table, s *ast.AlterTable, params []types.Type) (table *schema.Table, rewrite *plan.Query, err error) {
	table, err = run(catalog, params, func(b *binder) *schema.Table {
		changed := *old
		changed.Columns = slices.Clone(old.Columns)
		r, scan := b.Scan(old)
		a := &alteration{binder: b, old: old, table: &changed, scan: scan, values: map[schema.ColumnID]*expr.Expr{}}
		a.rows = &bind.Block{Node: scan, Columns: bind.Show(r.Fields, old.Schema, old.Name, ast.Alias{}), Clause: "USING"}
		for i, c := range old.Columns {
			a.values[c.ID] = scan.Columns[i].Ref()
		}
		for _, action := range s.Actions {
			a.apply(action)
		}
		checkColumns(a.table, s.Table)
		a.rewrites = a.rewrites || !reflect.DeepEqual(old.AllIndexes(), changed.AllIndexes())
		if checks := a.untested(); a.rewrites || len(checks) > 0 {
			rewrite = a.rewrite(checks, s)
		}
		return a.table
	})
	return table, rewrite, err
}

// rewrite tests each row against some checks and, if it must, replaces it.
func (a *alteration) rewrite(checks []schema.Check, at ast.Node) *plan.Query {
	values := make([]*expr.Expr, len(a.table.Columns))
	for i, c := range a.table.Columns {
		values[i] = a.values[c.ID]
	}
	input, columns := plan.Materialize(a.Maker, a.rows.Node, values...)
	write := &plan.Write{Unary: plan.Over(input), Table: a.table}
	if a.rewrites {
		a.scan.RowID = a.Maker.New("row id", types.BigInt)
		write.RowID, write.Values = a.scan.RowID, columns
	}
	return a.Finish(bind.Relation{Node: dml.Checked(a.Binder, write, checks, columns, at)})
}

func (a *alteration) apply(action ast.TableAction) {
	switch s := action.(type) {
	case ast.AddColumn:
		a.addColumn(s)
	case ast.AddKey:
		a.yieldName(s.Name.Text)
		a.addKey(a.table, s.Key)
	case ast.DropColumn:
		if !s.IfExists || a.table.Find(s.Name.Text) >= 0 {
			a.dropColumn(s.Name)
		}
	case ast.DropConstraint:
		a.dropConstraint(s)
	case ast.SetType:
		a.setType(s)
	case ast.SetNotNull:
		a.setNotNull(s)
	case ast.SetDefault:
		a.setDefault(s)
	case ast.ValidateConstraint:
		a.validate(s.Name)
	case ast.SetIdentity:
		a.setIdentity(s)
	case ast.ClusterOn:
		a.clusterOn(s.Index)
	case ast.SetMask:
		a.named(s.Column).Mask = s.Mask
	}
}

// yieldName renames a key whose made-up name the user now wants.
func (a *alteration) yieldName(name string) {
	if key := a.table.ConstraintNamed(name); key == nil || !key.SystemNamed {
		return
	}
	a.table.Constraints, a.table.Indexes = slices.Clone(a.table.Constraints), slices.Clone(a.table.Indexes)
	key := a.table.ConstraintNamed(name)
	key.Name = fmt.Sprintf("%s_%X", key.Name, uint64(key.ID))
	if key.Enforced {
		a.table.IndexNamed(name).Name = key.Name
	}
}

func (a *alteration) named(name ast.Ident) *schema.Column {
	return &a.table.Columns[bind.Positions(a.table, []ast.Ident{name})[0]]
}

func (a *alteration) addColumn(s ast.AddColumn) {
	if s.IfNotExists && a.table.Find(s.Name.Text) >= 0 {
		return
	}
	bind.AddColumn(a.table, a.Column(s.ColumnDefinition), s.Name)
	for _, key := range s.Keys {
		a.addKey(a.table, key)
	}
	// A segment that is older than a column reads as NULL in it.
	column := *a.named(s.Name)
	a.values[column.ID] = expr.Const(column.Type, types.Null)
	if column.NotNull || s.WithValues && column.Default != "" {
		a.values[column.ID], a.rewrites = a.DefaultOf(column, s.Name), true
	}
}

func (a *alteration) checkFree(column *schema.Column, verb string, at ast.Node) {
	if use := a.table.KeyUse(column.ID); use != "" {
		panic(ast.ErrorAt(at, sqlerr.DependentObjects, "column %q cannot be %s, because %s uses it", column.Name, verb, use))
	}
}

func (a *alteration) dropColumn(name ast.Ident) {
	id := a.named(name).ID
	a.checkFree(a.named(name), "dropped", name)
	a.dropChecksOn(name)
	a.table.LastDropped = max(a.table.LastDropped, id)
	a.table.Columns = slices.DeleteFunc(a.table.Columns, func(c schema.Column) bool { return c.ID == id })
	a.table.DropStatisticsOn(id)
}

func (a *alteration) dropConstraint(s ast.DropConstraint) {
	if column := a.table.DefaultNamed(s.Name.Text); column != nil {
		column.Default, column.DefaultID, column.DefaultName = "", 0, ""
	} else if check := a.table.CheckNamed(s.Name.Text); check != nil {
		a.table.Checks = slices.DeleteFunc(slices.Clone(a.table.Checks), func(c schema.Check) bool { return c.Name == check.Name })
	} else if !a.table.DropConstraint(s.Name.Text) && !s.IfExists {
		err := ast.ErrorAt(s.Name, sqlerr.UndefinedObject, "table %q has no constraint named %q", a.table.Name, s.Name.Text)
		if a.table.Find(s.Name.Text) >= 0 {
			err = err.Hint("To drop a column, write DROP COLUMN.")
		}
		panic(err)
	}
}

func (a *alteration) setType(s ast.SetType) {
	column := a.named(s.Column)
	from, to := column.Type, a.Column(ast.ColumnDefinition{Name: s.Column, Type: s.Type, Collation: s.Collation}).Type
	if from == to && s.Using == nil {
		return
	}
	switch {
	case s.Using == nil && onlyLengthens(from, to):
	case s.RebuildsIndexes && !a.table.IsPlacedBy(column.ID):
		a.rewrites = a.rewrites || a.table.KeyUse(column.ID) != ""
	default:
		a.checkFree(column, "retyped", s.Column)
	}
	a.rewrites = a.rewrites || slices.ContainsFunc(a.table.Checks, func(c schema.Check) bool { return slices.Contains(c.Columns(), column.ID) })
	column.Type = to
	value := a.values[column.ID]
	if s.Using != nil {
		value = a.Expr(a.rows, s.Using)
	}
	a.values[column.ID] = a.Assign(value, *column, s.Type)
	if column.Default != "" {
		a.DefaultOf(*column, s.Type)
	}
	sameValues := convert.Cast{From: from, To: to, Mode: convert.Store}.IsNoOp() && from.Collation.Rules() == to.Collation.Rules()
	if s.Using != nil || !sameValues || from.MayBeWide() != to.MayBeWide() {
		a.rewrites = true
	}
}

// onlyLengthens reports whether two types differ just in a limit that grows, so that keys hash and sort as before.
func onlyLengthens(from, to types.Type) bool {
	varies := from.Kind == types.KindVarchar || from.Kind == types.KindVarbinary
	grows := from.Length != 0 && (to.Length == 0 || to.Length > from.Length)
	from.Length = to.Length
	return varies && grows && from == to
}

func (a *alteration) setNotNull(s ast.SetNotNull) {
	column := a.named(s.Column)
	isKey := slices.ContainsFunc(a.table.Constraints, func(c schema.Constraint) bool {
		return c.Kind == schema.PrimaryKey && c.Enforced && slices.Contains(c.Columns, column.ID)
	})
	switch {
	case s.NotNull && !column.NotNull:
		column.NotNull, a.rewrites = true, true
	case !s.NotNull && isKey:
		panic(ast.ErrorAt(s.Column, sqlerr.InvalidTableDefinition, "column %q is in the primary key, so it cannot allow NULL", column.Name))
	case !s.NotNull:
		column.NotNull = column.Identity != nil
	}
}

func (a *alteration) setDefault(s ast.SetDefault) {
	column := a.named(s.Column)
	if column.Default != "" && !s.Replace {
		panic(ast.ErrorAt(s.Column, sqlerr.InvalidTableDefinition, "column %q already has the default %q", column.Name, column.DefaultName))
	}
	column.Default, column.DefaultID, column.DefaultName = s.Text, 0, s.Name.Text
	if s.Value != nil {
		a.SetDefault(column, s.Value)
	}
}

// clusterOn makes an index of a heap its storage. A columnstore stays one, since it is what a plain CREATE TABLE gives.
func (a *alteration) clusterOn(name ast.Ident) {
	found := a.table.IndexNamed(name.Text)
	if found == nil {
		panic(ast.ErrorAt(name, sqlerr.UndefinedObject, "table %q has no index named %q", a.table.Name, name.Text))
	}
	if index := *found; a.table.Storage.Kind == schema.Heap {
		a.table.DropIndex(index.Number)
		index.Number, index.Kind, index.Included = 1, schema.Clustered, nil
		a.table.Storage = index
	}
}

// checkColumns applies the rules that concern a table's columns as a whole.
func checkColumns(table *schema.Table, at ast.Node) {
	if len(table.Columns) == 0 {
		panic(ast.ErrorAt(at, sqlerr.InvalidTableDefinition, "a table needs a column"))
	}
	defaults := map[string]bool{}
	for _, c := range table.Columns {
		checkIdentity(table, c, at)
		checkMask(c, at)
		if name := collate.FoldName(c.DefaultName); name != "" {
			if defaults[name] || table.ConstraintNamed(name) != nil || table.CheckNamed(name) != nil {
				panic(ast.ErrorAt(at, sqlerr.DuplicateTable, "table %q already has a constraint named %q", table.Name, c.DefaultName))
			}
			defaults[name] = true
		}
	}
}

func checkMask(c schema.Column, at ast.Node) {
	switch {
	case c.Mask == nil || c.Mask.Function == "default":
	case c.Mask.Function == "random" && c.Type.IsNumber(), c.Mask.Function != "random" && c.Type.IsText():
	default:
		panic(ast.ErrorAt(at, sqlerr.TypeMismatch, "the mask %s() does not suit column %q, which is %s", c.Mask.Function, c.Name, c.Type))
	}
}
