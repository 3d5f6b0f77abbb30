package catalog

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

// An Actor is a user, with the roles that it is in.
type Actor struct {
	*schema.Principal
	Identities map[schema.ID]bool
	// Session is the login that connected, which EXECUTE AS does not change.
	Session *schema.Login
	// Impersonated says that EXECUTE AS chose the user.
	Impersonated bool
}

// IsAdministrator reports whether the actor is the server's administrator, acting as itself.
func (a *Actor) IsAdministrator() bool { return a.Session.Administrator && !a.Impersonated }

// Securable is something that has an owner and permissions.
type Securable struct {
	Class ast.SecurableClass
	ID    schema.ID
	Name  string
	// Schema is that of an object.
	Schema schema.ID
}

// Whole returns the database as a Securable.
func (c Catalog) Whole() Securable {
	return Securable{Class: ast.DatabaseClass, ID: c.Of.ID, Name: c.Of.Name}
}

// SchemaSecurable returns a schema as a Securable. One that does not exist has no ID.
func (c Catalog) SchemaSecurable(name string) Securable {
	s := Securable{Class: ast.SchemaClass, Name: name}
	if entry := c.authority().Entry(c.SchemaKey(name)); entry != nil {
		s.ID = entry.Schema.ID
	}
	return s
}

// ObjectSecurable returns a table, view or routine as a Securable.
func (c Catalog) ObjectSecurable(o schema.Object) Securable {
	return Securable{Class: ast.ObjectClass, ID: o.ID, Name: o.QualifiedName(), Schema: c.SchemaSecurable(o.Schema).ID}
}

// PrincipalSecurable returns a user or role as a Securable.
func PrincipalSecurable(p *schema.Principal) Securable {
	if p.IsRole {
		return Securable{Class: ast.RoleClass, ID: p.ID, Name: p.Name}
	}
	return Securable{Class: ast.UserClass, ID: p.ID, Name: p.Name}
}

// OwnerOf returns the principal that owns something.
func (c Catalog) OwnerOf(s Securable) schema.ID {
	return cmp.Or(c.Access(s.ID).Owner, c.Access(s.Schema).Owner, schema.DBO)
}

func (c Catalog) unrestricted() bool { return c.Actor == nil || c.Actor.ID == schema.DBO }

// implies reports whether granting one permission, on something or on what holds it, gives another on a class of thing.
func implies(granted, wanted schema.Permission, on ast.SecurableClass) bool {
	switch {
	case granted == wanted || granted == schema.Control:
		return true
	case wanted == schema.ViewDefinition:
		return implies(granted, schema.Alter, on)
	case wanted == schema.Alter:
		return granted == alterAny[on]
	case wanted == schema.CreateSchema && granted == schema.AlterAnySchema, wanted == schema.CreateRole && granted == schema.AlterAnyRole:
		return true
	}
	defines := strings.HasPrefix(string(wanted), "CREATE ") || strings.HasPrefix(string(wanted), "ALTER ANY ")
	return granted == schema.Alter && defines
}

var alterAny = map[ast.SecurableClass]schema.Permission{
	ast.SchemaClass: schema.AlterAnySchema, ast.ObjectClass: schema.AlterAnySchema,
	ast.UserClass: schema.AlterAnyUser, ast.RoleClass: schema.AlterAnyRole,
}

// A verdict sums up the grants that bear on a permission.
type verdict struct{ granted, grantable, denied bool }

func (c Catalog) weigh(p schema.Permission, on ast.SecurableClass, column schema.ColumnKey, lists ...[]schema.Grant) (v verdict) {
	for _, grants := range lists {
		for _, g := range grants {
			switch {
			case g.Column != column || !c.Actor.Identities[g.Grantee]:
			case g.Deny:
				v.denied = v.denied || g.Permission == p || g.Permission == schema.Control
			case implies(g.Permission, p, on):
				v.granted, v.grantable = true, v.grantable || g.Grantable
			}
		}
	}
	return v
}

// verdicts weighs the grants on something, and those on the schema and database around it.
func (c Catalog) verdicts(p schema.Permission, s Securable) (own, around verdict) {
	if c.unrestricted() || c.Actor.Identities[c.Access(s.ID).Owner] || c.Actor.Identities[c.Access(s.Schema).Owner] {
		return verdict{granted: true, grantable: true}, verdict{}
	}
	own = c.weigh(p, s.Class, schema.ColumnKey{}, c.Access(s.ID).Grants)
	return own, c.weigh(p, s.Class, schema.ColumnKey{}, c.Access(s.Schema).Grants, c.Access(c.Of.ID).Grants, fixedGrants)
}

// Holds reports whether the actor has a permission on something.
func (c Catalog) Holds(p schema.Permission, s Securable) bool {
	own, around := c.verdicts(p, s)
	return (own.granted || around.granted) && !own.denied && !around.denied
}

// MayGrant reports whether the actor was given a permission WITH GRANT OPTION, on something or on one of its columns.
func (c Catalog) MayGrant(p schema.Permission, s Securable, column schema.ColumnKey) bool {
	own, around := c.verdicts(p, s)
	part := c.weigh(p, s.Class, column, c.Access(s.ID).Grants)
	return (part.grantable || !own.denied && (own.grantable || around.grantable)) && !part.denied && !around.denied
}

// Require fails unless the actor has a permission on something.
func (c Catalog) Require(p schema.Permission, s Securable) error {
	if c.Holds(p, s) {
		return nil
	}
	return Refusal(p, s)
}

// RequireOnDatabase implements bind.Guard.
func (c Catalog) RequireOnDatabase(p schema.Permission) error { return c.Require(p, c.Whole()) }

// MayConnect reports whether the actor may use the database.
func (c Catalog) MayConnect() bool {
	return c.Actor.Principal == Guest || c.Holds(schema.Connect, c.Whole())
}

// ChainOf returns the owner whose objects a view or routine uses unchecked. One that has been dropped has none.
func (c Catalog) ChainOf(module schema.Object) schema.ID {
	if c.unrestricted() || module.Session != 0 {
		return 0
	}
	if entry := c.authority().Entry(c.RelationKey(module)); entry == nil || entry.Relation().ID != module.ID {
		return 0
	}
	return c.OwnerOf(c.ObjectSecurable(module))
}

// SeesLogin reports whether the catalog views show a login: the administrator sees all, and others their own.
func (c Catalog) SeesLogin(l *schema.Login) bool {
	return c.Actor == nil || l.Administrator || c.Actor.Session.ID == l.ID || c.Actor.Session.Administrator && c.unrestricted()
}

// Refusal is the error for lacking a permission.
func Refusal(p schema.Permission, s Securable) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "the %s permission was denied on %s %q", p, strings.ToLower(string(s.Class)), s.Name)
}

// Allowance implements bind.Guard.
func (c Catalog) Allowance(p schema.Permission, o schema.Object) schema.Allowance {
	switch {
	case c.unrestricted() || o.Session != 0:
		return schema.Allowance{Whole: true}
	case IsSystemSchema(o.Schema) && strings.HasPrefix(o.Name, "dm_"):
		return schema.Allowance{Whole: c.Holds(schema.ViewDatabaseState, c.Whole()), Through: schema.ViewDatabaseState}
	case IsSystemSchema(o.Schema): // the others show only what the actor may see
		return schema.Allowance{Whole: true}
	}
	s := c.ObjectSecurable(o)
	owner := c.OwnerOf(s)
	chained := c.Chain == owner && slices.Contains(chainedPermissions, p)
	if chained || c.Actor.Identities[owner] {
		return schema.Allowance{Whole: true}
	}
	a, grants := schema.Allowance{Whole: c.Holds(p, s), Except: map[schema.ColumnKey]bool{}}, c.Access(s.ID).Grants
	_, around := c.verdicts(p, s)
	for _, g := range grants {
		if g.Column == (schema.ColumnKey{}) {
			continue
		}
		// A grant on a column beats a denial on its table, but no other.
		v := c.weigh(p, s.Class, g.Column, grants)
		if held := (a.Whole || v.granted && !around.denied) && !v.denied; held != a.Whole {
			a.Except[g.Column] = true
		}
	}
	return a
}

// chainedPermissions are not checked when a view or routine uses an object of its own owner.
var chainedPermissions = []schema.Permission{schema.Select, schema.Insert, schema.Update, schema.Delete, schema.Execute}

// Trusted implements bind.Guard.
func (c Catalog) Trusted() bind.Catalog {
	c.Actor = nil
	return c
}

// Sees reports whether the catalog views show an object: the actor owns it or has some permission on it.
func (c Catalog) Sees(o schema.Object) bool {
	if c.unrestricted() || o.Session != 0 || IsSystemSchema(o.Schema) {
		return true
	}
	c.Chain = 0
	if own, around := c.verdicts(schema.ViewDefinition, c.ObjectSecurable(o)); own.denied || around.denied {
		return false
	}
	return slices.ContainsFunc(schema.ObjectPermissions, func(p schema.Permission) bool { return p != schema.Unmask && c.Allowance(p, o).Any() })
}

// SeesDefinition reports whether the actor may read the SQL of an object.
func (c Catalog) SeesDefinition(o schema.Object) bool {
	return c.Allowance(schema.ViewDefinition, o).Whole
}

// SeesPrincipal reports whether the catalog views show a user or role.
func (c Catalog) SeesPrincipal(p *schema.Principal) bool {
	if c.unrestricted() || IsFixed(p) || c.Actor.Identities[p.ID] {
		return true
	}
	return slices.ContainsFunc(schema.PrincipalPermissions, func(held schema.Permission) bool { return c.Holds(held, PrincipalSecurable(p)) })
}

// IsMember reports whether the actor is in a role.
func (c Catalog) IsMember(role *schema.Principal) bool {
	return c.Actor == nil || c.Actor.Identities[role.ID]
}
