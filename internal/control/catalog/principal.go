package catalog

import (
	"iter"
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// The principals that every database has, and none stores.
var (
	// Owner is the user that the administrator is in every database.
	Owner = &schema.Principal{Object: schema.Object{ID: schema.DBO, Name: "dbo"}, DefaultSchema: "dbo", MemberOf: []schema.ID{OwnerRole.ID}}
	// Guest is who a login is in master.
	Guest = &schema.Principal{Object: schema.Object{ID: 2, Name: "guest"}}

	// Public is the role that holds everyone.
	Public       = fixedRole("public")
	OwnerRole    = fixedRole("db_owner", schema.Control)
	SecurityRole = fixedRole("db_securityadmin", schema.AlterAnyRole, schema.CreateSchema, schema.ViewDefinition)
)

var (
	fixedRoles  []*schema.Principal
	fixedGrants []schema.Grant // on the database
)

// firstFixedRole is above the IDs that the store hands out. The order in which the roles are made is part of the format.
const firstFixedRole = 1 << 30

func fixedRole(name string, permissions ...schema.Permission) *schema.Principal {
	role := &schema.Principal{Object: schema.Object{ID: schema.ID(firstFixedRole + len(fixedRoles)), Name: name}, IsRole: true}
	for _, p := range permissions {
		fixedGrants = append(fixedGrants, schema.Grant{Permission: p, Grantee: role.ID, Deny: strings.HasPrefix(name, "db_deny")})
	}
	fixedRoles = append(fixedRoles, role)
	return role
}

func init() {
	fixedRole("db_accessadmin", schema.AlterAnyUser, schema.CreateSchema, schema.Connect)
	fixedRole("db_ddladmin", schema.AlterAnySchema, schema.References, schema.CreateTable, schema.CreateView, schema.CreateProcedure,
		schema.CreateFunction)
	fixedRole("db_datareader", schema.Select)
	fixedRole("db_datawriter", schema.Insert, schema.Update, schema.Delete)
	fixedRole("db_denydatareader", schema.Select)
	fixedRole("db_denydatawriter", schema.Insert, schema.Update, schema.Delete)
	for name := range strings.FieldsSeq(`mediumrc largerc xlargerc
		staticrc10 staticrc20 staticrc30 staticrc40 staticrc50 staticrc60 staticrc70 staticrc80`) {
		fixedRole(name)
	}
}

// IsFixed reports whether every database has a principal.
func IsFixed(p *schema.Principal) bool {
	return p == Owner || p == Guest || slices.Contains(fixedRoles, p)
}

// PrincipalKey returns the key of a user or role.
func (c Catalog) PrincipalKey(name string) string { return c.key("principal", name) }

// SecurityKey names the lock that a change to the database's principals, permissions or policies takes.
func (c Catalog) SecurityKey() string { return c.key("security") }

// PolicyKey returns the key of a security policy.
func (c Catalog) PolicyKey(o schema.Object) string { return c.key("policy", o.Schema, o.Name) }

// AccessKey returns the key of the owner and permissions of anything.
func AccessKey(id schema.ID) string { return idKey("access", id) }

// LoginByID returns the login with an ID, or nil.
func LoginByID(s *manifest.Snapshot, id schema.ID) *schema.Login {
	for _, entry := range Logins(s) {
		if entry.Login.ID == id {
			return entry.Login
		}
	}
	return nil
}

// authority returns the snapshot that says who may do what.
func (c Catalog) authority() *manifest.Snapshot {
	if c.Authority != nil {
		return c.Authority
	}
	return c.Snapshot
}

// Principals yields the database's users and roles.
func (c Catalog) Principals() iter.Seq[*schema.Principal] {
	return func(yield func(*schema.Principal) bool) {
		for _, p := range append([]*schema.Principal{Owner, Guest}, fixedRoles...) {
			if !yield(p) {
				return
			}
		}
		for _, entry := range c.authority().Entries(c.key("principal")) {
			if !yield(entry.Principal) {
				return
			}
		}
	}
}

// FindPrincipal returns the first principal that passes a test, or nil.
func (c Catalog) FindPrincipal(test func(*schema.Principal) bool) *schema.Principal {
	for p := range c.Principals() {
		if test(p) {
			return p
		}
	}
	return nil
}

// Principal returns the user or role with a name, or nil.
func (c Catalog) Principal(name string) *schema.Principal {
	if entry := c.authority().Entry(c.PrincipalKey(name)); entry != nil {
		return entry.Principal
	}
	return c.FindPrincipal(func(p *schema.Principal) bool { return collate.SameName(p.Name, name) })
}

// PrincipalByID returns the user or role with an ID, or nil.
func (c Catalog) PrincipalByID(id schema.ID) *schema.Principal {
	return c.FindPrincipal(func(p *schema.Principal) bool { return p.ID == id })
}

// PrincipalName names the user or role with an ID, or returns "".
func (c Catalog) PrincipalName(id schema.ID) string {
	if p := c.PrincipalByID(id); p != nil {
		return p.Name
	}
	return ""
}

// UserOf returns the user that a login is in the database, or nil.
func (c Catalog) UserOf(login *schema.Login) *schema.Principal {
	switch {
	case login.Administrator:
		return Owner
	case c.Of.ReadOnly:
		return Guest
	}
	return c.FindPrincipal(func(p *schema.Principal) bool { return p.Login == login.ID })
}

// Identities returns the IDs that a principal acts as: its own, and those of the roles that it is in, however deeply.
func (c Catalog) Identities(p *schema.Principal) map[schema.ID]bool {
	memberOf := map[schema.ID][]schema.ID{}
	for p := range c.Principals() {
		memberOf[p.ID] = p.MemberOf
	}
	found := map[schema.ID]bool{}
	for pending := []schema.ID{p.ID, Public.ID}; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; !found[id] {
			found[id], pending = true, append(pending, memberOf[id]...)
		}
	}
	return found
}

// Access returns the owner and permissions of anything.
func (c Catalog) Access(id schema.ID) schema.Access {
	if entry := c.authority().Entry(AccessKey(id)); entry != nil {
		return *entry.Access
	}
	return schema.Access{}
}

// Policies yields the database's security policies.
func (c Catalog) Policies() iter.Seq[*schema.Policy] {
	return func(yield func(*schema.Policy) bool) {
		for _, entry := range c.authority().Entries(c.key("policy")) {
			if !yield(entry.Policy) {
				return
			}
		}
	}
}

// RowFilter implements bind.Guard.
func (c Catalog) RowFilter(table schema.ID) (*schema.Policy, schema.RowFilter) {
	for policy := range c.Policies() {
		for _, filter := range policy.Filters {
			if filter.Table == table {
				return policy, filter
			}
		}
	}
	return nil, schema.RowFilter{}
}

// Securables yields the database and all in it that can have an owner or permissions, whoever asks.
func (c Catalog) Securables() iter.Seq[Securable] {
	all := []Securable{c.Whole()}
	for _, entry := range c.authority().Entries(c.key("schema")) {
		all = append(all, c.SchemaSecurable(entry.Schema.Name))
	}
	for _, entry := range c.authority().Entries(c.key("relation")) {
		all = append(all, c.ObjectSecurable(entry.Relation()))
	}
	for p := range c.Principals() {
		if !IsFixed(p) {
			all = append(all, PrincipalSecurable(p))
		}
	}
	return slices.Values(all)
}

// RemoveSecurity returns the changes that remove a database's principals, policies and permissions.
func (c Catalog) RemoveSecurity() (changes []manifest.Change) {
	for s := range c.Securables() {
		changes = append(changes, Define(AccessKey(s.ID), nil))
	}
	for _, kind := range []string{"principal", "policy"} {
		for key := range c.authority().Entries(c.key(kind)) {
			changes = append(changes, Define(key, nil))
		}
	}
	return changes
}
