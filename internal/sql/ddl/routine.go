package ddl

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

// Routine checks CREATE PROCEDURE or FUNCTION, and returns a definition for the given object.
func Routine(catalog bind.Catalog, s *ast.CreateRoutine, object schema.Object) (*schema.Routine, error) {
	return run(catalog, nil, func(b *binder) *schema.Routine {
		routine := &schema.Routine{Object: object, Kind: schema.Procedure, Text: s.Text, Dialect: b.Dialect}
		for _, p := range s.Params {
			routine.Params = append(routine.Params, schema.Parameter{Name: p.Name.Text, Type: b.TypeNamed(p.Type), Output: p.Output})
		}
		switch {
		case s.Query != nil:
			routine.Kind = schema.TableFunction
		case s.Kind == ast.FunctionObject:
			routine.Kind, routine.Returns = schema.ScalarFunction, b.TypeNamed(s.Returns)
		}
		return routine
	})
}
