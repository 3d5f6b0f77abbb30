package ddl

import (
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/statement/security"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateSchema]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.CreateSchema](schema.CreateSchema),
		Run:       createSchema,
	})
}

// isBuiltIn reports whether every database has a schema, which can be neither created nor dropped.
func isBuiltIn(schemaName string) bool {
	return catalog.IsSystemSchema(schemaName) || slices.Contains(catalog.SearchPath, collate.FoldName(schemaName))
}

func createSchema(r statement.Request, s *ast.CreateSchema) (statement.Completion, error) {
	key := r.Catalog().SchemaKey(s.Name.Text)
	exists := func() bool { return isBuiltIn(s.Name.Text) || r.Txn().View().Entry(key) != nil }
	if !exists() {
		if err := r.Lock(key, txn.Exclusive); err != nil {
			return statement.None, err
		}
	}
	if exists() {
		// A dump takes dbo for a user's schema, and empties the search path.
		isInDump := collate.SameName(s.Name.Text, "dbo") && r.Catalog().DefaultSchema() == ""
		duplicate := sqlerr.New(sqlerr.DuplicateSchema, "schema %q already exists", s.Name.Text).At(s.Name.Offset())
		return statement.Done("CREATE SCHEMA"), statement.SkipIf(r, duplicate, duplicate.Code, s.IfNotExists || isInDump)
	}
	if s.Owner.Text != "" || r.Catalog().Actor.ID != schema.DBO { // the owner must not be dropped meanwhile
		if err := r.Lock(r.Catalog().SecurityKey(), txn.Shared); err != nil {
			return statement.None, err
		}
	}
	owner, err := security.NewOwner(r, r.Catalog(), s.Owner)
	if err != nil {
		return statement.None, err
	}
	created := r.Catalog().NewSchema(r.Server().Store, s.Name.Text)
	return statement.Done("CREATE SCHEMA"), r.Txn().Apply(created, security.PutAccess(created.Entry.Schema.ID, schema.Access{Owner: owner}))
}

func dropSchema(r statement.Request, s *ast.Drop, name ast.Name) error {
	if isBuiltIn(name.String()) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "schema %q is built in, and cannot be dropped", name).At(name.Offset())
	}
	key := r.Catalog().SchemaKey(name.String())
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return err
	}
	if r.Txn().View().Entry(key) == nil {
		missing := sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", name).At(name.Offset())
		return statement.SkipIf(r, missing, missing.Code, s.IfExists)
	}
	for key, entry := range (catalog.Catalog{Snapshot: r.Txn().Current(), Of: r.Database()}).Relations(name.String()) {
		object := entry.Relation()
		if !s.Cascade {
			return sqlerr.New(sqlerr.DependentObjects, "schema %q is not empty: it has %q", name, object.Name).At(name.Offset())
		}
		r.Txn().Claim(object.ID)
		if err := r.Lock(key, txn.Exclusive); err != nil {
			return err
		}
		if err := unlinkViews(r, entry, true); err != nil {
			return err
		}
		if err := remove(r, key, entry); err != nil {
			return err
		}
	}
	for policy := range r.Catalog().Policies() {
		if collate.SameName(policy.Schema, name.String()) {
			return sqlerr.New(sqlerr.DependentObjects, "schema %q has the security policy %q", name, policy.Name).At(name.Offset())
		}
	}
	entry := r.Txn().View().Entry(key)
	return r.Txn().Apply(append(catalog.Remove(key, entry), security.PutAccess(entry.Schema.ID, schema.Access{}))...)
}
