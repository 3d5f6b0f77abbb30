package session

import (
	"cmp"
	"reflect"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// requirements has, for each kind of statement, the check of its permissions. A kind that is not here is for the administrator alone.
var requirements = map[reflect.Type]func(*request, ast.Statement) error{}

func needs[S ast.Statement](check func(r *request, s S) error) {
	requirements[reflect.TypeFor[S]()] = func(r *request, s ast.Statement) error {
		typed, _ := s.(S)
		return check(r, typed)
	}
}

// needsNoMore is for kinds whose permissions are checked as they are bound or run, or that touch only their session.
func needsNoMore(kinds ...ast.Statement) {
	for _, kind := range kinds {
		requirements[reflect.TypeOf(kind)] = func(*request, ast.Statement) error { return nil }
	}
}

// authorize checks that the user may run a statement, before it takes any lock.
func (r *request) authorize(s ast.Statement) error {
	if _, isProcedural := s.(ast.Procedural); isProcedural || r.isAdministrator() { // each statement inside is checked by itself
		return nil
	}
	check := requirements[reflect.TypeOf(s)]
	switch {
	case r.actor.Principal == nobody && handlers[reflect.TypeOf(s)].access >= readsDatabase:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "the session's user or login has been dropped")
	case check == nil:
		return onlyAdministrator().At(s.Offset())
	}
	if err := check(r, s); err != nil {
		return sqlerr.From(err).At(s.Offset())
	}
	return nil
}

func onlyAdministrator() *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "only the administrator may run this statement")
}

func (r *request) onDatabase(permissions ...schema.Permission) (err error) {
	for _, p := range permissions {
		err = cmp.Or(err, r.catalog().RequireOnDatabase(p))
	}
	return err
}

// onObject checks permissions on the whole of an object. One that does not exist is for the statement to report.
func (r *request) onObject(name ast.Name, permissions ...schema.Permission) error {
	entry, err := r.catalog().Find(name)
	if entry == nil {
		return err
	}
	return r.onEntry(entry, permissions...)
}

func (r *request) onEntry(entry *schema.Entry, permissions ...schema.Permission) error {
	c := r.catalog()
	for _, p := range permissions {
		if !c.Allowance(p, entry.Relation()).All() {
			return catalog.Refusal(p, c.ObjectSecurable(entry.Relation()))
		}
	}
	return nil
}

// toCreate checks that the user may make an object with a name or, with replace, alter one that has it.
func (r *request) toCreate(name ast.Name, p schema.Permission, replace bool) error {
	c := r.catalog()
	object, err := c.NewObject(name)
	if err != nil || object.Session != 0 {
		return err
	}
	if existing := c.Snapshot.Entry(c.RelationKey(object)); existing != nil && replace {
		return r.onEntry(existing, schema.Alter)
	}
	return cmp.Or(r.onDatabase(p), c.Require(schema.Alter, c.SchemaSecurable(object.Schema)))
}

// toDrop checks for CONTROL on an object, or ALTER on its schema.
func (r *request) toDrop(name ast.Name) error {
	c := r.catalog()
	entry, err := c.Find(name)
	if entry == nil || c.Holds(schema.Alter, c.SchemaSecurable(entry.Relation().Schema)) {
		return err
	}
	return r.onEntry(entry, schema.Control)
}

// toExpose checks that the user may see all of a table as it is stored, past any mask and row filter.
func (r *request) toExpose(name ast.Name) error {
	entry, err := r.catalog().Find(name)
	if entry == nil || entry.Table == nil {
		return err
	}
	needed := []schema.Permission{schema.Select}
	for _, column := range entry.Table.Columns {
		if column.Mask != nil {
			needed = append(needed, schema.Unmask)
		}
	}
	return cmp.Or(r.onEntry(entry, needed...), r.pastFilter(entry.Table))
}

// pastFilter checks that a table has no row filter, or that the user could turn it off.
func (r *request) pastFilter(table *schema.Table) error {
	if policy, _ := r.catalog().RowFilter(table.ID); policy != nil && policy.Enabled {
		return r.onDatabase(schema.AlterAnyPolicy)
	}
	return nil
}

func each[T any](items []T, check func(T) error) (err error) {
	for _, item := range items {
		err = cmp.Or(err, check(item))
	}
	return err
}

func (r *request) toRefer(key ast.Key) error {
	if key.References == nil {
		return nil
	}
	return r.onObject(key.References, schema.References)
}

func (r *request) toCreateTable(s *ast.CreateTable) error {
	return cmp.Or(r.toCreate(s.Name, schema.CreateTable, false), each(s.Keys, r.toRefer),
		each(s.Columns, func(c ast.ColumnDefinition) error { return each(c.Keys, r.toRefer) }))
}

// toAlter checks one action of ALTER TABLE. Those that convert or compare stored values could show them in an error.
func (r *request) toAlter(table ast.Name, action ast.TableAction) error {
	switch a := action.(type) {
	case ast.SetMask:
		return r.onDatabase(schema.AlterAnyMask)
	case ast.AddColumn:
		return each(a.Keys, r.toRefer)
	case ast.AddKey:
		return cmp.Or(r.toRefer(a.Key), r.toConceal(table))
	case ast.SetType:
		if a.Using != nil {
			return r.toExpose(table)
		}
		return r.toConceal(table)
	}
	return nil
}

// toConceal lets a statement run, but keeps the table's values out of its errors unless the user may see them all.
func (r *request) toConceal(table ast.Name) error {
	r.conceals = r.conceals || r.toExpose(table) != nil
	return nil
}

func (r *request) toDropAll(s *ast.Drop) error {
	c := r.catalog()
	switch s.Kind {
	case ast.DatabaseObject:
		return onlyAdministrator()
	case ast.SchemaObject:
		return each(s.Names, func(name ast.Name) error {
			if c.Holds(schema.AlterAnySchema, c.Whole()) {
				return nil
			}
			return c.Require(schema.Control, c.SchemaSecurable(name.String()))
		})
	}
	return each(s.Names, r.toDrop)
}

func (r *request) toAlterDatabase(s *ast.AlterDatabase) error {
	if s.NewName.Text != "" || s.Name.Text != "" && catalog.DatabaseKey(s.Name.Text) != catalog.DatabaseKey(r.database.Name) {
		return onlyAdministrator()
	}
	return r.onDatabase(schema.Alter)
}

func (r *request) toDropIndex(index ast.IndexName) error {
	table, err := r.tableOf(index)
	if err != nil { // the statement reports it, or IF EXISTS excuses it
		return nil
	}
	return r.onObject(table, schema.Alter)
}

func init() {
	needsNoMore(&ast.Query{}, &ast.Insert{}, &ast.Change{}, &ast.Merge{}, &ast.Copy{},
		&ast.Begin{}, &ast.Commit{}, &ast.Rollback{}, &ast.Savepoint{}, &ast.Release{}, &ast.SetTransaction{},
		&ast.Set{}, &ast.Reset{}, &ast.Show{}, &ast.Use{}, &ast.Unlisten{}, &ast.Discard{}, &ast.Prepare{}, &ast.Deallocate{},
		&ast.DeclareCursor{}, &ast.Fetch{}, &ast.CloseCursor{}, &ast.ExecuteAs{}, &ast.Revert{})
	needs(func(r *request, s *ast.Explain) error {
		return cmp.Or(r.onDatabase(schema.ShowPlan), r.authorize(s.Statement))
	})
	needs((*request).toCreateTable)
	needs((*request).toDropAll)
	needs((*request).toAlterDatabase)
	needs(func(r *request, s *ast.CreateView) error { return r.toCreate(s.Name, schema.CreateView, s.Replace) })
	needs(func(r *request, s *ast.CreateRoutine) error {
		return r.toCreate(s.Name, schema.Permission("CREATE "+s.Kind), s.Replace)
	})
	needs(func(r *request, _ *ast.CreateSchema) error { return r.onDatabase(schema.CreateSchema) })
	needs(func(r *request, s *ast.Truncate) error {
		return each(s.Tables, func(name ast.Name) error { return r.onObject(name, schema.Alter) })
	})
	needs(func(r *request, s *ast.AlterTable) error {
		return cmp.Or(r.onObject(s.Table, schema.Alter), each(s.Actions, func(a ast.TableAction) error { return r.toAlter(s.Table, a) }))
	})
	needs(func(r *request, s *ast.Rename) error { return r.onObject(s.Object, schema.Alter) })
	needs(func(r *request, s *ast.Transfer) error {
		return cmp.Or(r.onObject(s.Object, schema.Control), r.catalog().Require(schema.Alter, r.catalog().SchemaSecurable(s.To.Text)))
	})
	needs(func(r *request, s *ast.SetIdentityInsert) error { return r.onObject(s.Table, schema.Alter) })
	needs(func(r *request, s *ast.CreateIndex) error {
		return cmp.Or(r.onObject(s.Table, schema.Alter), r.toConceal(s.Table))
	})
	needs(func(r *request, s *ast.AlterIndex) error {
		return cmp.Or(r.onObject(s.Table, schema.Alter), r.toConceal(s.Table))
	})
	needs(func(r *request, s *ast.DropIndex) error { return each(s.Indexes, r.toDropIndex) })
	needs(func(r *request, s *ast.AlterRange) error { return r.onObject(s.Table, schema.Alter) })
	needs(func(r *request, s *ast.Switch) error {
		return cmp.Or(r.onObject(s.Source, schema.Alter), r.onObject(s.Target, schema.Alter), r.toExpose(s.Source))
	})
	needs(func(r *request, s *ast.Inspect) error {
		switch {
		case s.Command == ast.DropCleanBuffers || s.Command == ast.FreeProcCache:
			return onlyAdministrator()
		case s.Table != nil:
			if entry, _ := r.catalog().Find(s.Table); entry != nil && !r.catalog().Sees(entry.Relation()) {
				return r.onEntry(entry, schema.ViewDefinition)
			}
		}
		return r.onDatabase(schema.ViewDatabaseState)
	})
}
