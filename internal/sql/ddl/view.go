package ddl

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

// View checks CREATE VIEW, and returns a definition for the given object.
func View(catalog bind.Catalog, s *ast.CreateView, object schema.Object) (*schema.View, error) {
	return run(catalog.Within(object, catalog.Dialect()), nil, func(b *binder) *schema.View {
		b.Views = []schema.ID{object.ID}
		bind.NamedFields(b.Query(s.Query, nil).Fields, s.Columns, s.Query)
		view := &schema.View{Object: object, Text: s.Text, Dialect: b.Dialect}
		for _, name := range s.Columns {
			view.Columns = append(view.Columns, name.Text)
		}
		return view
	})
}

// ViewColumns returns the columns that a view has with the tables as they are now.
func ViewColumns(catalog bind.Catalog, view *schema.View) ([]schema.Column, error) {
	return run(catalog.Trusted(), nil, func(b *binder) (columns []schema.Column) {
		for i, f := range b.Typed(b.View(view, ast.Pos(0)), b.TextType()).Fields {
			columns = append(columns, schema.Column{ID: schema.ColumnID(i + 1), Name: f.Name, Type: f.Column.Type, NotNull: f.NotNull})
		}
		return columns
	})
}
