package ddl

import (
	"maps"
	"slices"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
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

// ViewSources lists the relations that a view reads, itself or through others.
func ViewSources(catalog bind.Catalog, view *schema.View) []schema.ID {
	found := map[schema.ID]bool{}
	_, _ = ViewColumns(recorder{catalog, found}, view) // one that no longer binds reads nothing more
	return slices.Sorted(maps.Keys(found))
}

// A recorder notes the relations that are looked up in a catalog.
type recorder struct {
	bind.Catalog
	found map[schema.ID]bool
}

func (r recorder) Trusted() bind.Catalog { return recorder{r.Catalog.Trusted(), r.found} }

func (r recorder) Within(module schema.Object, d dialect.Dialect) bind.Catalog {
	return recorder{r.Catalog.Within(module, d), r.found}
}

func (r recorder) Relation(name ast.Name) (*schema.Entry, error) {
	entry, err := r.Catalog.Relation(name)
	if err == nil {
		r.found[entry.Relation().ID] = true
	}
	return entry, err
}
