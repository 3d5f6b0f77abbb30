package dml

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/fileoptions"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// AutoCreated returns the columns of the table that COPY INTO is to create, or nil if it creates none.
func AutoCreated(catalog bind.Catalog, s *ast.CopyInto) ([]schema.Column, error) {
	return run(catalog, nil, func(b *binder) []schema.Column {
		if s.Bulk {
			return nil
		}
		options := fileoptions.CopyInto(s)
		if _, err := b.Catalog.Relation(s.Table); err == nil || !options.AutoCreate {
			return nil
		}
		return list.Map(b.FileColumns(b.LoadedFiles(s.From, options, s), s), func(c plan.FileColumn) schema.Column { return c.Column })
	})
}

// CopyInto binds COPY INTO.
func CopyInto(catalog bind.Catalog, s *ast.CopyInto) (*plan.Query, error) {
	return run(catalog, nil, func(b *binder) *plan.Query {
		if s.Bulk {
			return b.bulkInsert(s)
		}
		options, table := fileoptions.CopyInto(s), b.StoredTable(s.Table)
		b.Require(schema.Insert, table.Object, s.Table)
		files, listed := b.LoadedFiles(s.From, options, s), s.Columns
		var names []ast.Ident
		for _, c := range listed {
			names = append(names, c.Name)
		}
		targets := bind.Positions(table, names)
		checkLoadedIdentity(table, targets, s, options.IdentityInsert)
		files.Match, files.IsLoad = plan.ListedFields, true
		if listed == nil {
			files.Match, listed = plan.LeadingFields, make([]ast.FileColumn, len(targets))
		}
		for i, c := range listed {
			column := table.Columns[targets[i]]
			column.NotNull = column.NotNull && c.Default == nil
			files.Columns = append(files.Columns, bind.ListedColumn(column, c, i))
		}
		if options.AutoCreate && files.Format.Type == schema.DelimitedText {
			b.readAsInferred(files, s)
		}
		r := b.ReadFiles(files)
		for i, c := range listed {
			if c.Default != nil {
				b.fillNulls(&r, i, b.DefaultValue(c.Default, files.Columns[i].Column), c.Default)
			}
		}
		return b.Finish(bind.Relation{Node: Insert(b.Binder, table, r, targets, s)})
	})
}

// readAsInferred reads text as AUTO_CREATE_TABLE finds it to be, if that gives all the table's columns.
func (b *binder) readAsInferred(files *plan.Files, at ast.Node) {
	inferred, columns := b.FileColumns(files, at), slices.Clone(files.Columns)
	for i, c := range columns {
		found := slices.IndexFunc(inferred, func(other plan.FileColumn) bool { return collate.SameName(other.Name, c.Name) })
		if found < 0 {
			return
		}
		columns[i] = inferred[found]
		columns[i].Column = c.Column
	}
	files.Columns, files.Format.Text.Detect.Types = columns, true
}

func checkLoadedIdentity(table *schema.Table, targets []int, s *ast.CopyInto, identityInsert bool) {
	position := table.IdentityPosition()
	if position < 0 {
		return
	}
	switch column, i := table.Columns[position], slices.Index(targets, position); {
	case i < 0 && identityInsert:
		panic(ast.ErrorAt(s, sqlerr.InvalidParameter, "with IDENTITY_INSERT on, IDENTITY column %q must be loaded", column.Name))
	case i >= 0 && !identityInsert && !column.Identity.TakesValues:
		panic(ast.ErrorAt(s, sqlerr.GeneratedAlways, "IDENTITY column %q makes its own values", column.Name).
			Hint("Give a column list that leaves it out, or set IDENTITY_INSERT = 'ON'."))
	case i >= 0 && s.Columns != nil && s.Columns[i].Default != nil:
		panic(ast.ErrorAt(s.Columns[i].Name, sqlerr.InvalidParameter, "IDENTITY column %q takes no DEFAULT", column.Name))
	}
}

// CopyIn binds COPY FROM to a plan that reads a Stream, and returns the columns that the stream must have.
func CopyIn(catalog bind.Catalog, s *ast.Copy) (query *plan.Query, columns []schema.Column, err error) {
	query, err = run(catalog, nil, func(b *binder) *plan.Query {
		table, stream := b.StoredTable(s.Table), &plan.Stream{Leaf: plan.Leaf{Estimate: plan.Estimate{Rows: bind.GuessedCopyRows}}, Source: plan.CopyInput{}}
		targets, r := bind.Positions(table, s.Columns), bind.Relation{Node: stream}
		for _, i := range targets {
			column := b.Maker.New(table.Columns[i].Name, table.Columns[i].Type)
			columns, stream.Columns = append(columns, table.Columns[i]), append(stream.Columns, column)
			r.Fields = append(r.Fields, plan.Field{Column: column})
		}
		if s.Bulk && !s.KeepsNulls {
			b.fillDefaults(&r, columns, s)
		}
		return b.Finish(bind.Relation{Node: Insert(b.Binder, table, r, targets, s)})
	})
	return query, columns, err
}
