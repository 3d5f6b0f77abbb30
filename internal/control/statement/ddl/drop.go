package ddl

import (
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

func init() {
	statement.Register(statement.Handler[*ast.Drop]{
		Access:    statement.WritesServer,
		Authorize: toDropAll,
		Run:       drop,
	})
	statement.Register(statement.Handler[*ast.Truncate]{
		Access: statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.Truncate) error {
			return permit.Each(s.Tables, func(name ast.Name) error { return permit.OnObject(r, name, schema.Alter) })
		},
		Run: truncate,
	})
}

func toDropAll(r statement.Request, s *ast.Drop) error {
	c := r.Catalog()
	switch s.Kind {
	case ast.DatabaseObject:
		return permit.OnlyAdministrator()
	case ast.SchemaObject:
		return permit.Each(s.Names, func(name ast.Name) error {
			if c.Holds(schema.AlterAnySchema, c.Whole()) {
				return nil
			}
			return c.Require(schema.Control, c.SchemaSecurable(name.String()))
		})
	}
	return permit.Each(s.Names, func(name ast.Name) error { return permit.ToDrop(r, name) })
}

func drop(r statement.Request, s *ast.Drop) (statement.Completion, error) {
	dropOne := dropRelation
	switch s.Kind {
	case ast.DatabaseObject:
		dropOne = dropDatabase
	case ast.ProcedureObject, ast.FunctionObject:
		dropOne = dropRoutine
	case ast.SchemaObject:
		dropOne = dropSchema
	}
	for _, name := range s.Names {
		if err := dropOne(r, s, name); err != nil {
			return statement.None, err
		}
	}
	return statement.Done(statement.Command("DROP " + string(s.Kind))), nil
}

func dropRelation(r statement.Request, s *ast.Drop, name ast.Name) error {
	kind := s.Kind
	if kind == ast.TableObject && isExternal(r, name) {
		kind = ""
	}
	entry, err := lockRelation(r, name, kind, s.IfExists)
	if entry == nil || err != nil {
		return err
	}
	if err := detachSequence(r, entry.Sequence, s.Cascade); err != nil {
		return err
	}
	if err := unlinkViews(r, entry, s.Cascade); err != nil {
		return err
	}
	if err := remove(r, r.Catalog().RelationKey(entry.Relation()), entry); err != nil || entry.Table == nil {
		return err
	}
	return dropOwnedSequences(r, entry.Table, &schema.Table{})
}

func truncate(r statement.Request, s *ast.Truncate) (statement.Completion, error) {
	for _, name := range s.Tables {
		entry, err := lockRelation(r, name, ast.TableObject, false)
		if err == nil {
			err = r.Txn().Apply(manifest.Change{Kind: manifest.ClearTable, Table: entry.Table.ID})
		}
		if err == nil {
			err = statement.Maintainer(r).Truncate(entry.Table)
		}
		if err == nil && s.RestartsIdentity {
			err = restartNumbering(r, entry.Table)
		}
		if err != nil {
			return statement.None, err
		}
	}
	return statement.Done("TRUNCATE TABLE"), nil
}
