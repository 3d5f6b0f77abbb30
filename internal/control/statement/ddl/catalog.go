// Package ddl runs the statements that define databases, schemas, tables, views, routines and their parts.
package ddl

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/materialized"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Reserve locks the name that a new table or view is to have. It returns the new object, and any that has the name now.
func Reserve(r statement.Request, name ast.Name) (object schema.Object, existing *schema.Entry, err error) {
	if object, err = r.Catalog().NewObject(name); err != nil {
		return object, nil, err
	}
	key := r.Catalog().RelationKey(object)
	if err := r.Lock(r.Catalog().SchemaKey(object.Schema), txn.Shared); err != nil {
		return object, nil, err
	}
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return object, nil, err
	}
	object, err = r.Catalog().NewObject(name) // the schema may have gone meanwhile
	object.ID = r.Server().Store.NewID()
	return object, r.Txn().View().Entry(key), err
}

func taken(name ast.Name) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateTable, "there is already a table or view named %q", name).At(name.Offset())
}

// Define puts a definition in the catalog, under a name that has been locked.
func Define(r statement.Request, entry *schema.Entry) error {
	if entry.View != nil {
		entry.View.Modified = catalog.Now()
	}
	if table := entry.Table; table != nil {
		if err := checkTemporary(table); err != nil {
			return err
		}
		table.Modified = catalog.Now()
		table.NumberColumns(r.Server().Store.NewID)
		for i, key := range table.Constraints {
			if key.ID == 0 {
				table.Constraints[i].ID = r.Server().Store.NewID()
			}
		}
		for i, check := range table.Checks {
			if check.ID == 0 {
				table.Checks[i].ID = r.Server().Store.NewID()
			}
		}
	}
	before := r.Catalog()
	if err := r.Txn().Apply(catalog.Define(before.RelationKey(entry.Relation()), entry)); err != nil || entry.Table == nil {
		return err
	}
	if err := dropStaleProperties(r, entry.Table); err != nil {
		return err
	}
	return materialized.CheckUnchanged(before, r.Catalog(), entry.Table)
}

// lockRelation finds a table or view and locks it against all other writers. With
// ifExists, a missing one gives a notice and nil. An empty kind takes either.
func lockRelation(r statement.Request, name ast.Name, kind ast.ObjectKind, ifExists bool) (*schema.Entry, error) {
	for {
		entry, err := r.Catalog().Relation(name)
		switch {
		case err != nil:
			return nil, statement.SkipIf(r, err, sqlerr.UndefinedTable, ifExists)
		case catalog.IsSystemSchema(entry.Relation().Schema):
			return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "%q is a system view, and cannot be changed", name).At(name.Offset())
		case kind == ast.TableObject && entry.Table == nil, kind == ast.ViewObject && entry.View == nil,
			kind == ast.SequenceObject && entry.Sequence == nil:
			return nil, sqlerr.New(sqlerr.WrongObjectType, "%q is not a %s", name, kind).At(name.Offset())
		case kind == ast.TableObject && entry.Table.External != nil:
			return nil, entry.Table.ReadOnlyError().At(name.Offset())
		}
		if err := permit.OnEntry(r, entry, schema.Alter); err != nil { // the name may mean another object than when it was authorized
			return nil, err
		}
		key := r.Catalog().RelationKey(entry.Relation())
		r.Txn().Claim(entry.Relation().ID)
		if err := r.Lock(key, txn.Exclusive); err != nil || r.Txn().View().Entry(key) == entry {
			return entry, err
		}
	}
}

// lockRows is lockRelation for a table whose rows are to be rearranged.
func lockRows(r statement.Request, name ast.Name) (*schema.Table, error) {
	entry, err := lockRelation(r, name, ast.TableObject, false)
	if err != nil {
		return nil, err
	}
	return entry.Table, cmp.Or(r.Txn().SeesLatest(entry.Table.ID), r.Txn().CheckRivals(r.Context()))
}

// redefine replaces a table's definition, and removes what belonged only to the old one.
func redefine(r statement.Request, old, table *schema.Table) error {
	kept := catalog.Belongings(table)
	for _, key := range catalog.Belongings(old) {
		if !slices.Contains(kept, key) {
			if err := r.Txn().Apply(catalog.Define(key, nil)); err != nil {
				return err
			}
		}
	}
	if err := Define(r, &schema.Entry{Table: table}); err != nil {
		return err
	}
	return dropOwnedSequences(r, old, table)
}

// remove drops a table, view or routine that has been locked.
func remove(r statement.Request, key string, entry *schema.Entry) error {
	if err := checkUnbound(r, entry.Relation()); err != nil {
		return err
	}
	return r.Txn().Apply(catalog.Remove(key, entry)...)
}

// checkUnbound fails if a security policy uses an object that is about to be dropped, renamed or replaced.
// A table that took its name would have no filter.
func checkUnbound(r statement.Request, o schema.Object) error {
	for policy := range (catalog.Catalog{Snapshot: r.Txn().Current(), Of: r.Database()}).Policies() {
		if slices.ContainsFunc(policy.Filters, func(f schema.RowFilter) bool { return f.Table == o.ID || f.Function.ID == o.ID }) {
			return sqlerr.New(sqlerr.DependentObjects, "security policy %q uses %q", policy.Name, o.Name).
				Hint("Drop the filter predicate first. To swap tables, do it all in one transaction.")
		}
	}
	return nil
}

// checkTemporary applies the rules that differ between temporary tables and others.
func checkTemporary(table *schema.Table) error {
	switch {
	case table.Session == 0 && table.OnCommit != "":
		return sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT is only for temporary tables")
	case table.Session == 0:
	case table.Partitioning != nil:
		return sqlerr.Unsupported("partitioning a temporary table")
	case strings.HasPrefix(table.Name, "#") && slices.ContainsFunc(table.Indexes, func(x schema.Index) bool { return table.ConstraintNamed(x.Name) == nil }):
		return sqlerr.Unsupported("a nonclustered index on a temporary table")
	}
	return nil
}
