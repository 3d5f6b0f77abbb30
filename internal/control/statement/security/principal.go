package security

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

func init() {
	register(createPrincipal)
	register(alterPrincipal)
	register(dropPrincipal)
	register(changeMembership)
	for name, add := range map[string]bool{"sp_addrolemember": true, "sp_droprolemember": false} {
		statement.RegisterProcedure(name, "@rolename sysname, @membername sysname", statement.WritesDatabase, func(r statement.Request, args []types.Value) error {
			s := &ast.Membership{Role: ast.Ident{Text: args[0].Bytes}, Members: []ast.Ident{{Text: args[1].Bytes}}, Add: add}
			_, err := change[*ast.Membership](changeMembership).locked(r, s)
			return err
		})
	}
}

// principal finds a user or role, of a class if one is given.
func principal(c catalog.Catalog, name ast.Ident, class ast.SecurableClass) (*schema.Principal, error) {
	p := c.Principal(name.Text)
	if p == nil || class != "" && catalog.PrincipalSecurable(p).Class != class {
		what := cmp.Or(strings.ToLower(string(class)), "user or role")
		return nil, sqlerr.New(sqlerr.UndefinedObject, "%s %q does not exist", what, name.Text).At(name.Offset())
	}
	return p, nil
}

// alterable finds a user or role that the user may alter.
func alterable(c catalog.Catalog, name ast.Ident, class ast.SecurableClass) (*schema.Principal, error) {
	p, err := principal(c, name, class)
	switch {
	case err != nil:
		return nil, err
	case catalog.IsFixed(p):
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "%q is built in, and cannot be changed", p.Name).At(name.Offset())
	}
	return p, c.Require(schema.Alter, catalog.PrincipalSecurable(p))
}

// NewOwner finds the principal that is to own something. The user must be able to act as it.
func NewOwner(r statement.Request, c catalog.Catalog, name ast.Ident) (schema.ID, error) {
	if name.Text == "" {
		return r.Catalog().Actor.ID, nil
	}
	p, err := principal(c, name, "")
	if entry := c.Snapshot.Entry(catalog.LoginKey(name.Text)); p == nil && entry != nil && c.UserOf(entry.Login) != nil {
		p, err = c.UserOf(entry.Login), nil // pg_catalog knows users by their logins
	}
	switch {
	case err != nil:
		return 0, err
	case c.IsMember(p):
		return p.ID, nil
	}
	return p.ID, c.Require(schema.Impersonate, catalog.PrincipalSecurable(p))
}

func putPrincipal(c catalog.Catalog, p schema.Principal) manifest.Change {
	p.Modified = catalog.Now()
	return catalog.Define(c.PrincipalKey(p.Name), &schema.Entry{Principal: &p})
}

// PutAccess returns the change that gives something its owner and grants.
func PutAccess(id schema.ID, access schema.Access) manifest.Change {
	if access.Owner == 0 && len(access.Grants) == 0 {
		return catalog.Define(catalog.AccessKey(id), nil)
	}
	return catalog.Define(catalog.AccessKey(id), &schema.Entry{Access: &access})
}

func principalTaken(name ast.Ident) error {
	return sqlerr.New(sqlerr.DuplicateObject, "there is already a user or role named %q", name.Text).At(name.Offset())
}

func createPrincipal(r statement.Request, c catalog.Catalog, s *ast.CreatePrincipal) (_ statement.Completion, err error) {
	command := statement.Command("CREATE " + s.Class)
	p := schema.Principal{IsRole: s.Class == ast.RoleClass, DefaultSchema: s.DefaultSchema.Text}
	needed := schema.AlterAnyUser
	if p.IsRole {
		needed = schema.CreateRole
	}
	if err := c.RequireOnDatabase(needed); err != nil {
		return statement.None, err
	}
	if c.Principal(s.Name.Text) != nil {
		return statement.None, principalTaken(s.Name)
	}
	p.Object = schema.Object{ID: r.Server().Store.NewID(), Name: s.Name.Text, Created: catalog.Now()}
	var access manifest.Change
	if p.IsRole {
		var owner schema.ID
		owner, err = NewOwner(r, c, s.Owner)
		access = PutAccess(p.ID, schema.Access{Owner: owner})
	} else {
		p.Login, err = loginOfNewUser(r, c, s)
		whole := c.Access(c.Of.ID)
		whole.Grants = append(slices.Clip(whole.Grants), schema.Grant{Permission: schema.Connect, Grantee: p.ID, Grantor: schema.DBO})
		access = PutAccess(c.Of.ID, whole)
	}
	if err != nil {
		return statement.None, err
	}
	statement.Audit(r, command, p.Name)
	return statement.Done(command), r.Txn().Apply(putPrincipal(c, p), access)
}

func loginOfNewUser(r statement.Request, c catalog.Catalog, s *ast.CreatePrincipal) (schema.ID, error) {
	if s.Login.Text == "" {
		return 0, nil
	}
	if s.Password != nil {
		if _, err := defineLogin(r, &ast.DefineLogin{Start: s.Start, Create: true, Name: s.Login, Password: s.Password}); err != nil {
			return 0, err
		}
	}
	entry := r.Txn().Current().Entry(catalog.LoginKey(s.Login.Text))
	switch {
	case entry == nil:
		return 0, noLogin(s.Login).Hint("Create it first, or write WITHOUT LOGIN.")
	case entry.Login.Administrator || c.FindPrincipal(func(p *schema.Principal) bool { return p.Login == entry.Login.ID }) != nil:
		return 0, sqlerr.New(sqlerr.DuplicateObject, "login %q already has a user in this database", s.Login.Text).At(s.Login.Offset())
	}
	return entry.Login.ID, nil
}

func alterPrincipal(r statement.Request, c catalog.Catalog, s *ast.AlterPrincipal) (statement.Completion, error) {
	command := statement.Command("ALTER " + s.Class)
	old, err := alterable(c, s.Name, s.Class)
	if err != nil {
		return statement.None, err
	}
	if other := c.Principal(s.NewName.Text); other != nil && other != old {
		return statement.None, principalTaken(s.NewName)
	}
	p := *old
	p.Name, p.DefaultSchema = cmp.Or(s.NewName.Text, p.Name), cmp.Or(s.DefaultSchema.Text, p.DefaultSchema)
	statement.Audit(r, command, old.Name)
	return statement.Done(command), r.Txn().Apply(catalog.Define(c.PrincipalKey(old.Name), nil), putPrincipal(c, p))
}

func dropPrincipal(r statement.Request, c catalog.Catalog, s *ast.DropPrincipal) (statement.Completion, error) {
	command := statement.Command("DROP " + s.Class)
	p, err := alterable(c, s.Name, s.Class)
	if err != nil {
		return statement.Done(command), statement.SkipIf(r, err, sqlerr.UndefinedObject, s.IfExists)
	}
	if member := c.FindPrincipal(func(other *schema.Principal) bool { return slices.Contains(other.MemberOf, p.ID) }); member != nil {
		return statement.None, sqlerr.New(sqlerr.DependentObjects, "role %q has the member %q", p.Name, member.Name).At(s.Name.Offset())
	}
	var changes []manifest.Change
	for on := range c.Securables() {
		access := c.Access(on.ID)
		if access.Owner == p.ID {
			return statement.None, sqlerr.New(sqlerr.DependentObjects, "%q owns %s %q", p.Name, strings.ToLower(string(on.Class)), on.Name).
				At(s.Name.Offset()).Hint("Give it another owner with ALTER AUTHORIZATION.")
		}
		kept := slices.DeleteFunc(slices.Clone(access.Grants), func(g schema.Grant) bool { return g.Grantee == p.ID })
		if len(kept) < len(access.Grants) {
			changes = append(changes, PutAccess(on.ID, schema.Access{Owner: access.Owner, Grants: kept}))
		}
	}
	statement.Audit(r, command, p.Name)
	return statement.Done(command), r.Txn().Apply(append(changes, catalog.Define(c.PrincipalKey(p.Name), nil), PutAccess(p.ID, schema.Access{}))...)
}

func changeMembership(r statement.Request, c catalog.Catalog, s *ast.Membership) (statement.Completion, error) {
	role, err := principal(c, s.Role, ast.RoleClass)
	switch {
	case err != nil:
	case role == catalog.Public:
		err = sqlerr.New(sqlerr.InsufficientPrivilege, "everyone is always in public").At(s.Role.Offset())
	case catalog.IsFixed(role):
		err = c.RequireOnDatabase(schema.Control)
	default:
		err = c.Require(schema.Alter, catalog.PrincipalSecurable(role))
	}
	if err != nil {
		return statement.None, err
	}
	for _, name := range s.Members {
		found, err := principal(c, name, "")
		switch {
		case err != nil:
			return statement.None, err
		case catalog.IsFixed(found):
			return statement.None, sqlerr.New(sqlerr.InsufficientPrivilege, "%q is built in, and its roles cannot change", found.Name).At(name.Offset())
		case s.Add && c.Identities(role)[found.ID]:
			return statement.None, sqlerr.New(sqlerr.InvalidDefinition, "role %q would be a member of itself", role.Name).At(name.Offset())
		}
		member, action := *found, statement.Command("DROP MEMBER")
		member.MemberOf = slices.DeleteFunc(slices.Clone(member.MemberOf), func(id schema.ID) bool { return id == role.ID })
		if s.Add {
			member.MemberOf, action = append(member.MemberOf, role.ID), "ADD MEMBER"
		}
		statement.Audit(r, action, fmt.Sprintf("%s of %s", member.Name, role.Name))
		if err := r.Txn().Apply(putPrincipal(c, member)); err != nil {
			return statement.None, err
		}
	}
	return statement.Done("ALTER ROLE"), nil
}
