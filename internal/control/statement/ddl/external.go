package ddl

import (
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/fileoptions"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.MasterKey]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.MasterKey](schema.Control),
		Run: func(_ statement.Request, s *ast.MasterKey) (statement.Completion, error) {
			return statement.Done(statement.Command(s.Verb + " MASTER KEY")), nil
		},
	})
	statement.Register(statement.Handler[*ast.DefineExternal]{
		Access:    statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.DefineExternal) error { return toDefineExternal(r, s.Kind) },
		Run:       defineExternal,
	})
	statement.Register(statement.Handler[*ast.DropExternal]{
		Access:    statement.WritesDatabase,
		Authorize: func(r statement.Request, s *ast.DropExternal) error { return toDefineExternal(r, s.Kind) },
		Run:       dropExternal,
	})
}

// toDefineExternal asks CONTROL of whoever would keep a secret or name a location.
func toDefineExternal(r statement.Request, kind ast.ObjectKind) error {
	if kind == ast.FileFormatObject {
		return permit.OnDatabase(r, schema.AlterAnyFormat)
	}
	return permit.OnDatabase(r, schema.Control)
}

// useExternal finds a credential, data source or file format, and keeps it from being dropped.
func useExternal(r statement.Request, kind ast.ObjectKind, name string) error {
	if err := r.Lock(r.Catalog().ExternalKey(kind, name), txn.Shared); err != nil {
		return err
	}
	_, err := r.Catalog().External(kind, name)
	return err
}

func defineExternal(r statement.Request, s *ast.DefineExternal) (statement.Completion, error) {
	key, command := r.Catalog().ExternalKey(s.Kind, s.Name.Text), statement.Command("CREATE "+s.Kind)
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return statement.None, err
	}
	object := schema.Object{ID: r.Server().Store.NewID(), Name: s.Name.Text, Created: catalog.Now()}
	switch existing, missing := r.Catalog().External(s.Kind, s.Name.Text); {
	case s.Alter && existing == nil:
		return statement.None, sqlerr.From(missing).At(s.Name.Offset())
	case s.Alter:
		object, command = existing.Credential.Object, statement.Command("ALTER "+s.Kind)
	case existing != nil:
		return statement.None, sqlerr.New(sqlerr.DuplicateObject, "%s %q already exists", strings.ToLower(string(s.Kind)), s.Name.Text).At(s.Name.Offset())
	}
	object.Modified = catalog.Now()
	entry := &schema.Entry{}
	switch s.Kind {
	case ast.CredentialObject:
		sealed, err := r.Server().Secrets.Seal(*fileoptions.Credential(s))
		if err != nil {
			return statement.None, err
		}
		entry.Credential, sealed.Object = sealed, object
	case ast.FileFormatObject:
		entry.FileFormat = fileoptions.FileFormat(s)
		entry.FileFormat.Object = object
	default:
		entry.DataSource = fileoptions.DataSource(s)
		entry.DataSource.Object = object
		if err := checkDataSource(r, entry.DataSource); err != nil {
			return statement.None, sqlerr.From(err).At(s.Offset())
		}
	}
	return statement.Done(command), r.Txn().Apply(catalog.Define(key, entry))
}

func checkDataSource(r statement.Request, source *schema.DataSource) error {
	address, err := location.Parse(plan.Location{URL: source.Location, Endpoint: source.Endpoint, Region: source.Region})
	switch {
	case err != nil:
		return err
	case address.NamesHost() && !r.Catalog().Actor.IsAdministrator():
		return sqlerr.New(sqlerr.InsufficientPrivilege, "only the administrator may name an ENDPOINT or an HDFS host").
			Hint("Ask the administrator to create the data source.")
	case source.Credential == "":
		return nil
	}
	return useExternal(r, ast.CredentialObject, source.Credential)
}

func dropExternal(r statement.Request, s *ast.DropExternal) (statement.Completion, error) {
	key, command := r.Catalog().ExternalKey(s.Kind, s.Name.Text), statement.Command("DROP "+s.Kind)
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return statement.None, err
	}
	if _, err := r.Catalog().External(s.Kind, s.Name.Text); err != nil {
		return statement.Done(command), statement.SkipIf(r, sqlerr.From(err).At(s.Name.Offset()), sqlerr.UndefinedObject, s.IfExists)
	}
	if user := userOf(r, s.Kind, s.Name.Text); user != "" {
		return statement.None, sqlerr.New(sqlerr.DependentObjects, "%s %q is used by %q", strings.ToLower(string(s.Kind)), s.Name.Text, user).
			At(s.Name.Offset()).Hint("Drop that first.")
	}
	return statement.Done(command), r.Txn().Apply(catalog.Define(key, nil))
}

// userOf returns the name of something that refers to a credential, data source or file format, if anything does.
func userOf(r statement.Request, kind ast.ObjectKind, name string) string {
	current := catalog.Catalog{Snapshot: r.Txn().Current(), Of: r.Database()}
	for _, entry := range current.Externals() {
		if source := entry.DataSource; source != nil && kind == ast.CredentialObject && collate.SameName(source.Credential, name) {
			return source.Name
		}
	}
	for _, entry := range current.Relations() {
		if table := entry.Table; table != nil && table.External != nil {
			if kind == ast.DataSourceObject && collate.SameName(table.External.DataSource, name) ||
				kind == ast.FileFormatObject && collate.SameName(table.External.FileFormat, name) {
				return table.QualifiedName()
			}
		}
	}
	return ""
}
