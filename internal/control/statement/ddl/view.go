package ddl

import (
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateView]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.CreateView) error {
			return permit.ToCreate(r, s.Name, schema.CreateView, s.Replace)
		},
		Run: createView,
	})
}

func createView(r statement.Request, s *ast.CreateView) (statement.Completion, error) {
	object, existing, err := Reserve(r, s.Name)
	switch {
	case err != nil:
		return statement.None, err
	case strings.HasPrefix(object.Name, "#"):
		return statement.None, sqlerr.Unsupported("a view named as a temporary table").At(s.Name.Offset()).Hint("Use CREATE TEMPORARY VIEW.")
	case existing == nil && s.MustExist:
		return statement.None, sqlerr.New(sqlerr.UndefinedTable, "view %q does not exist", s.Name).At(s.Name.Offset())
	case existing != nil && (!s.Replace || existing.View == nil || existing.View.Materialized != nil):
		return statement.None, taken(s.Name)
	case existing != nil:
		object = existing.View.Object
	}
	view, err := ddl.View(catalogFor(r, s), s, object)
	if err != nil {
		return statement.None, err
	}
	if err := Define(r, &schema.Entry{View: view}); err != nil || !s.MustExist {
		return statement.Done("CREATE VIEW"), err
	}
	return statement.Done("ALTER VIEW"), nil
}

// catalogFor returns the catalog in the dialect of a view's query.
func catalogFor(r statement.Request, s *ast.CreateView) catalog.Catalog {
	c := r.Catalog()
	if s.Dialect != nil {
		c.InDialect = *s.Dialect
	}
	return c
}
