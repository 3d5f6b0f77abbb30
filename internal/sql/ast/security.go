package ast

import "mppd/internal/sql/schema"

// SecurableClass is a kind of thing that has an owner and permissions.
type SecurableClass string

// The classes.
const (
	DatabaseClass SecurableClass = "DATABASE"
	SchemaClass   SecurableClass = "SCHEMA"
	ObjectClass   SecurableClass = "OBJECT"
	UserClass     SecurableClass = "USER"
	RoleClass     SecurableClass = "ROLE"
)

// Securable names one such thing. The session's database may have no name.
type Securable struct {
	Class SecurableClass
	Name  Name
}

// Privilege is a permission as a statement lists it, perhaps for some columns.
type Privilege struct {
	Pos
	Permission schema.Permission
	Columns    []Ident
}

// GrantVerb is GRANT, DENY or REVOKE.
type GrantVerb string

// The verbs.
const (
	GrantIt  GrantVerb = "GRANT"
	DenyIt   GrantVerb = "DENY"
	RevokeIt GrantVerb = "REVOKE"
)

// FilterChange adds, replaces or drops the row filter of a table.
type FilterChange struct {
	Verb            string // ADD, ALTER or DROP
	Table, Function Name
	Args            []Ident
}

type (
	// Grant is GRANT, DENY or REVOKE.
	Grant struct {
		Start
		Verb       GrantVerb
		Privileges []Privilege
		On         Securable
		To         []Ident
		// GrantOption is WITH GRANT OPTION or, for REVOKE, GRANT OPTION FOR.
		GrantOption, Cascade bool
		// Grantor is the name after AS, if there is one.
		Grantor Ident
	}
	// DefineLogin is CREATE LOGIN or ALTER LOGIN. What is nil or empty stays as it is.
	DefineLogin struct {
		Start
		Create                bool
		Name, NewName         Ident
		Password, OldPassword *string
		Disabled              *bool
		// OfUser marks PostgreSQL's ALTER USER ... PASSWORD, whose name may be that of the login's user.
		OfUser bool
		// Dialect is the new default, if that changes. It is empty for none.
		Dialect *Ident
	}
	// DropLogin is DROP LOGIN.
	DropLogin struct {
		Start
		Name     Ident
		IfExists bool
	}
	// CreatePrincipal is CREATE USER or CREATE ROLE. With a password, it creates the user's login too.
	CreatePrincipal struct {
		Start
		Class                             SecurableClass
		Name, Login, Owner, DefaultSchema Ident
		Password                          *string
	}
	// AlterPrincipal renames a user or role, or gives a user a default schema.
	AlterPrincipal struct {
		Start
		Class                        SecurableClass
		Name, NewName, DefaultSchema Ident
	}
	// DropPrincipal is DROP USER or DROP ROLE.
	DropPrincipal struct {
		Start
		Class    SecurableClass
		Name     Ident
		IfExists bool
	}
	// Membership adds members to a role, or drops them.
	Membership struct {
		Start
		Role    Ident
		Members []Ident
		Add     bool
	}
	// SetOwner is ALTER AUTHORIZATION. An empty Owner means the schema's.
	SetOwner struct {
		Start
		On    Securable
		Owner Ident
		// KeepsGrants is set for PostgreSQL's OWNER TO, and ToSelf if that names the current user.
		KeepsGrants, ToSelf bool
	}
	// ExecuteAs is EXECUTE AS USER.
	ExecuteAs struct {
		Start
		User     Ident
		NoRevert bool
	}
	// Revert is REVERT or, with All, RESET ROLE.
	Revert struct {
		Start
		All bool
	}
	// DefinePolicy is CREATE or ALTER SECURITY POLICY.
	DefinePolicy struct {
		Start
		Create               bool
		Name                 Name
		Changes              []FilterChange
		Enabled, SchemaBound *bool
	}
	// DropPolicy is DROP SECURITY POLICY.
	DropPolicy struct {
		Start
		Name     Name
		IfExists bool
	}
)
