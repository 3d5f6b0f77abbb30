package scripting

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/dependency"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// relations adds sequences, tables, views and routines, and then the rows and all that is best made after them.
func (d *database) relations() {
	var entries []*schema.Entry
	for _, entry := range d.Relations() {
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b *schema.Entry) int { return cmp.Compare(rank(a), rank(b)) })
	var tables []*schema.Table
	for _, entry := range dependency.Sort(entries, catalog.SearchPath, describe) {
		switch o := entry.Relation(); {
		case entry.Table != nil:
			tables = append(tables, entry.Table)
			d.table(entry.Table)
		case entry.View != nil:
			d.view(entry.View)
		case entry.Routine != nil:
			d.routine(entry.Routine)
		default:
			position, isTaken := d.position(entry.Sequence)
			d.add(OfSchema, o.Schema, Sequence(d.Catalog, entry.Sequence, position, isTaken))
		}
		if o := entry.Relation(); (entry.View != nil || entry.Routine != nil) && !d.leftOut[o.ID] {
			d.add(OfSchema, o.Schema, Properties(d.Catalog, entry))
		}
	}
	for i, table := range tables {
		if table.External == nil {
			d.rows(table, i+1)
		}
	}
	for _, table := range tables {
		d.finish(table)
	}
}

func rank(entry *schema.Entry) int {
	switch {
	case entry.Table != nil:
		return 1
	case entry.View != nil:
		return 2
	case entry.Routine != nil:
		return 3
	}
	return 0
}

// describe lists no uses for a procedure, which is not bound until it runs.
func describe(entry *schema.Entry) dependency.Definition {
	d := dependency.Definition{Schema: entry.Relation().Schema, Name: entry.Relation().Name}
	switch {
	case entry.Table != nil:
		for _, c := range entry.Table.Columns {
			if e, err := parser.Expr(c.Default, c.DefaultDialect); err == nil {
				d.Uses = append(d.Uses, dependency.Names(e)...)
			}
		}
	case entry.View != nil:
		if q, err := parser.Query(entry.View.Text, entry.View.Dialect); err == nil {
			d.Uses = dependency.Names(q)
		}
	case entry.Routine != nil && entry.Routine.Kind != schema.Procedure:
		if s, err := parser.Routine(entry.Routine.Text, entry.Routine.Dialect); err == nil {
			d.Uses = dependency.Names(s)
		}
	}
	return d
}

// addIn adds a statement with a user's text, which must be read in the dialect that it was written in.
func (d *database) addIn(in dialect.Dialect, o schema.Object, text string) {
	d.parts = append(d.parts, Part{Kind: OfSchema, Schema: o.Schema, Dialect: in, Text: text})
}

func (d *database) leaveOut(o schema.Object, reason string) {
	d.leftOut[o.ID] = true
	d.warn(OfSchema, o.Schema, "%q is left out: %s.", o.QualifiedName(), reason)
}

// table is read in the dialect of a default. The defaults of other dialects follow it.
func (d *database) table(table *schema.Table) {
	bare, in := *table, dialect.Synapse
	bare.Columns = slices.Clone(table.Columns)
	if !slices.ContainsFunc(table.Columns, hasDefaultIn(in)) && slices.ContainsFunc(table.Columns, hasDefaultIn(dialect.Mixed)) {
		in = dialect.Mixed
	}
	hasBareNumeric := slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.Type.Trimmed }) // which takes postgres
	for i, c := range bare.Columns {
		if c.DefaultDialect != in || hasBareNumeric {
			bare.Columns[i].Default = ""
		}
	}
	s := New(d.Catalog, &bare)
	s.create()
	s.indexes()
	s.unenforcedKeys()
	d.addIn(in, table.Object, s.String())
	for i, c := range table.Columns {
		if c.Default != bare.Columns[i].Default {
			d.addIn(c.DefaultDialect, table.Object, fmt.Sprintf("ALTER TABLE %s ADD%s FOR %s;\n", s.name, s.defaultOf(c), Quote(c.Name)))
		}
	}
}

func hasDefaultIn(in dialect.Dialect) func(schema.Column) bool {
	return func(c schema.Column) bool { return c.Default != "" && c.DefaultDialect == in }
}

func (d *database) view(v *schema.View) {
	if _, err := ddl.ViewColumns(d.Catalog, v); err != nil {
		d.leaveOut(v.Object, "its query no longer works: "+err.Error())
		return
	}
	if token.Redact(v.Text, true) != v.Text {
		d.leaveOut(v.Object, "its text holds what may be a secret")
		return
	}
	d.addIn(v.Dialect, v.Object, View(v)+"\n")
	if v.Materialized != nil && v.Materialized.Disabled {
		d.add(OfSchema, v.Schema, "ALTER MATERIALIZED VIEW "+Name(v.Object)+" DISABLE;\n")
	}
}

func (d *database) routine(r *schema.Routine) {
	text := token.Redact(Routine(r), true)
	if text != Routine(r) {
		d.warn(OfSchema, r.Schema, "%q has *** in place of what may be a secret. Put that back before it is used.", r.QualifiedName())
	}
	d.addIn(r.Dialect, r.Object, text+"\n")
}

var unfitForFileName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

func (d *database) rows(table *schema.Table, number int) {
	name, identity := Name(table.Object), ""
	file := fmt.Sprintf("%04d-%.100s.parquet", number, unfitForFileName.ReplaceAllString(table.QualifiedName(), "_"))
	if table.IdentityPosition() >= 0 {
		identity = ", IDENTITY_INSERT = 'ON'"
	}
	var export Script
	isMasked := slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.Mask != nil })
	if isMasked && !d.Allowance(schema.Unmask, table.Object).All() {
		export.Add("THROW 50000, %s, 1", Literal("The rows of "+table.QualifiedName()+" cannot be dumped without UNMASK."))
	}
	if policy, _ := d.RowFilter(table.ID); policy != nil && policy.Enabled {
		export.Add("ALTER SECURITY POLICY %s WITH (STATE = OFF)", Name(policy.Object))
	}
	export.Add("COPY %s TO STDOUT (FORMAT parquet)", name)
	d.parts = append(d.parts, Part{
		Kind: Rows, Schema: table.Schema, Dialect: dialect.Synapse, File: file, Export: export.String(),
		Text: fmt.Sprintf("COPY INTO %s FROM '$(rows)/%s' WITH (FILE_TYPE = 'PARQUET'%s);\n", name, file, identity),
	})
}

// finish adds what needs other tables, or the rows, or would keep those from being loaded.
func (d *database) finish(table *schema.Table) {
	s := New(d.Catalog, table)
	for _, check := range table.Checks {
		d.addIn(check.Dialect, table.Object, s.check(check)+";\n")
	}
	s.foreignKeys()
	s.ownedSequences()
	s.Properties()
	d.add(OfSchema, table.Schema, s.String())
	for _, statistics := range table.Statistics {
		s, in := New(d.Catalog, table), dialect.Synapse
		if statistics.Filter != "" {
			in = statistics.Dialect
		}
		s.statistics(statistics)
		d.addIn(in, table.Object, s.String())
	}
	s = New(d.Catalog, table)
	s.disableIndexes()
	d.add(OfSchema, table.Schema, s.String())
}
