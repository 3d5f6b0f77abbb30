package ddl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// addCheck adds a CHECK constraint, which has no ID yet.
func (b *binder) addCheck(table *schema.Table, k ast.Key) {
	check := schema.Check{Name: k.Name.Text, SystemNamed: k.Name.Text == "", Text: k.Text, Dialect: b.Dialect, Unvalidated: k.Unvalidated}
	_, _, names := b.Condition(table, k.Condition)
	for name, position := range names {
		from := name.Offset() - k.TextPos.Offset()
		check.Mentions = append(check.Mentions, schema.Mention{From: from, To: from + nameLength(k.Text[from:]), Column: table.Columns[position].ID})
	}
	slices.SortFunc(check.Mentions, func(a, b schema.Mention) int { return a.From - b.From })
	if check.SystemNamed {
		check.Name = b.constraintName(table, k.Kind, check.Columns())
	}
	checkNameIsFree(table, check.Name, k)
	table.Checks = append(slices.Clip(table.Checks), check)
}

var leadingName = regexp.MustCompile(`^(?:"(?:[^"]|"")*"|\[(?:[^]]|]])*]|[\pL\pN\pM_#$@]+)`)

func nameLength(text string) int { return len(leadingName.FindString(text)) }

func checkNameIsFree(table *schema.Table, name string, at ast.Node) {
	if table.ConstraintNamed(name) != nil || table.CheckNamed(name) != nil {
		panic(ast.ErrorAt(at, sqlerr.DuplicateTable, "table %q already has a constraint named %q", table.Name, name))
	}
}

var (
	tsqlPrefixes     = map[schema.ConstraintKind]string{schema.PrimaryKey: "PK", schema.UniqueKey: "UQ", schema.ForeignKey: "FK", schema.CheckConstraint: "CK"}
	postgresSuffixes = map[schema.ConstraintKind]string{schema.PrimaryKey: "pkey", schema.UniqueKey: "key", schema.ForeignKey: "fkey", schema.CheckConstraint: "check"}
)

// constraintName makes one up. Migrations count on the names that PostgreSQL would give.
func (b *binder) constraintName(table *schema.Table, kind schema.ConstraintKind, columns []schema.ColumnID) string {
	if !b.Dialect.Has(dialect.PostgresConstraintNames) {
		return freeName(table, tsqlPrefixes[kind])
	}
	stem := table.Name + "_"
	if kind != schema.PrimaryKey && (kind != schema.CheckConstraint || len(columns) == 1) {
		for _, id := range columns {
			stem += table.Column(id).Name + "_"
		}
	}
	stem = fmt.Sprintf("%.110s%s", stem, postgresSuffixes[kind])
	name := stem
	for n := 1; isTaken(table, name); n++ {
		name = stem + strconv.Itoa(n)
	}
	return name
}

func isTaken(table *schema.Table, name string) bool {
	return table.IndexNamed(name) != nil || table.ConstraintNamed(name) != nil || table.CheckNamed(name) != nil
}

// Validation returns the plan that tests the rows of a table against its checks.
func Validation(catalog bind.Catalog, table *schema.Table, at ast.Node) (*plan.Query, error) {
	return run(catalog, nil, func(b *binder) *plan.Query {
		_, scan := b.Scan(table)
		write := &plan.Write{Unary: plan.Over(scan), Table: table}
		return b.Finish(bind.Relation{Node: dml.Checked(b.Binder, write, table.Checks, scan.Columns, at)})
	})
}

// dropChecksOn removes the checks of a column that is being dropped. One that concerns others too must be dropped by name.
func (a *alteration) dropChecksOn(column ast.Ident) {
	id := a.named(column).ID
	a.table.Checks = slices.DeleteFunc(slices.Clone(a.table.Checks), func(c schema.Check) bool {
		used := c.Columns()
		if slices.Contains(used, id) && len(used) > 1 {
			panic(ast.ErrorAt(column, sqlerr.DependentObjects, "column %q cannot be dropped, because constraint %q uses it", column.Text, c.Name))
		}
		return slices.Contains(used, id)
	})
}

func (a *alteration) validate(name ast.Ident) {
	a.table.Checks = slices.Clone(a.table.Checks)
	if check := a.table.CheckNamed(name.Text); check != nil {
		check.Unvalidated = false
	} else if a.table.ConstraintNamed(name.Text) == nil {
		panic(ast.ErrorAt(name, sqlerr.UndefinedObject, "table %q has no constraint named %q", a.table.Name, name.Text))
	}
}

// untested lists the checks that the stored rows must now pass: the new ones or, if the rows change, all.
func (a *alteration) untested() []schema.Check {
	return slices.DeleteFunc(slices.Clone(a.table.Checks), func(c schema.Check) bool {
		held := slices.ContainsFunc(a.old.Checks, func(old schema.Check) bool { return old.ID == c.ID && !old.Unvalidated })
		return c.Unvalidated || held && !a.rewrites
	})
}
