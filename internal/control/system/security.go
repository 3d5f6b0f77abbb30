package system

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func (c *Context) principals() iter.Seq[*schema.Principal] {
	return slices.Values(slices.DeleteFunc(slices.Collect(c.Catalog.Principals()), func(p *schema.Principal) bool {
		return !c.Catalog.SeesPrincipal(p)
	}))
}

func principalRows(c *Context, add func(...types.Value)) error {
	for p := range c.principals() {
		code, description, authentication, owner := "S", "SQL_USER", "NONE", types.Null
		if p.IsRole {
			code, description, owner = "R", "DATABASE_ROLE", integer(c.Catalog.OwnerOf(catalog.PrincipalSecurable(p)))
		} else if p.Login != 0 || p == catalog.Owner {
			authentication = "INSTANCE"
		}
		in := types.Null
		if !p.IsRole {
			in = text(cmp.Or(p.DefaultSchema, "dbo"))
		}
		add(text(p.Name), integer(p.ID), text(code), text(description), in, integer(p.Created), integer(p.Modified), owner,
			types.BoolValue(p.IsRole && catalog.IsFixed(p) && p != catalog.Public), text(authentication))
	}
	return nil
}

var securableClasses = map[ast.SecurableClass]struct {
	number      int
	description string
}{
	ast.DatabaseClass: {0, "DATABASE"}, ast.ObjectClass: {1, "OBJECT_OR_COLUMN"}, ast.SchemaClass: {3, "SCHEMA"},
	ast.UserClass: {4, "DATABASE_PRINCIPAL"}, ast.RoleClass: {4, "DATABASE_PRINCIPAL"},
}

// permissionRows shows a user its own permissions, and those on what it may see the definition of.
func permissionRows(c *Context, add func(...types.Value)) error {
	for on := range c.Catalog.Securables() {
		class, major, seesAll := securableClasses[on.Class], integer(on.ID), c.Catalog.Holds(schema.ViewDefinition, on)
		switch on.Class {
		case ast.DatabaseClass:
			major = integer(0)
		case ast.SchemaClass:
			major = c.schemaID(on.Name)
		}
		for _, g := range c.Catalog.Access(on.ID).Grants {
			if !seesAll && !c.Catalog.Actor.Identities[g.Grantee] {
				continue
			}
			if o, ok := c.objectByID(major); ok && g.Column.Name != "" {
				column, _ := c.columnNamed(o, g.Column.Name)
				g.Column.ID = column.ID
			}
			code, state := "G", "GRANT"
			if g.Deny {
				code, state = "D", "DENY"
			} else if g.Grantable {
				code, state = "W", "GRANT_WITH_GRANT_OPTION"
			}
			add(integer(class.number), text(class.description), major, integer(g.Column.ID), integer(g.Grantee), integer(g.Grantor),
				text(string(g.Permission)), text(code), text(state))
		}
	}
	return nil
}

// loginRows shows the administrator every login, and others their own.
func loginRows(c *Context, add func(...types.Value)) error {
	for _, entry := range catalog.Logins(c.Catalog.Snapshot) {
		if l := entry.Login; c.Catalog.SeesLogin(l) {
			add(text(l.Name), integer(l.ID), text("S"), text("SQL_LOGIN"), types.BoolValue(l.Disabled), integer(l.Created), integer(l.Modified))
		}
	}
	return nil
}

func (c *Context) policies() []*schema.Policy {
	whole := c.Catalog.Whole()
	if !c.Catalog.Holds(schema.AlterAnyPolicy, whole) && !c.Catalog.Holds(schema.ViewDefinition, whole) {
		return nil
	}
	return slices.Collect(c.Catalog.Policies())
}

func predicateRows(c *Context, add func(...types.Value)) error {
	for _, policy := range c.policies() {
		for i, f := range policy.Filters {
			var args []string
			if table := c.Catalog.Snapshot.Definition(f.Table); table != nil {
				for _, id := range f.Args {
					args = append(args, "["+table.Column(id).Name+"]")
				}
			}
			definition := fmt.Sprintf("([%s].[%s](%s))", f.Function.Schema, f.Function.Name, strings.Join(args, ","))
			add(integer(policy.ID), integer(i+1), integer(f.Table), text(definition), integer(0), text("FILTER"))
		}
	}
	return nil
}

func isMember(c *Context, args []types.Value) types.Value {
	role := c.Catalog.Principal(args[0].Bytes)
	if role == nil || !role.IsRole {
		return types.Null
	}
	if len(args) == 1 {
		return types.BoolValue(c.Catalog.IsMember(role))
	}
	if member := c.Catalog.Principal(args[1].Bytes); member != nil && c.Catalog.SeesPrincipal(member) {
		return types.BoolValue(c.Catalog.Identities(member)[role.ID])
	}
	return types.Null
}

func hasPermission(c *Context, args []types.Value) types.Value {
	p := schema.Permission(strings.ToUpper(args[2].Bytes))
	switch ast.SecurableClass(strings.ToUpper(args[1].Bytes)) {
	case ast.DatabaseClass:
		return types.BoolValue(c.databaseByName(args[0].Bytes) != nil && c.databaseByName(args[0].Bytes).ID == c.Catalog.Of.ID &&
			c.Catalog.Holds(p, c.Catalog.Whole()))
	case ast.SchemaClass:
		on := c.Catalog.SchemaSecurable(args[0].Bytes)
		return types.BoolValue(on.ID != 0 && c.Catalog.Holds(p, on))
	case ast.ObjectClass:
		o, ok := c.objectByName(args[0].Bytes)
		return types.BoolValue(ok && c.Catalog.Allowance(p, o.Object).All())
	}
	return types.Null
}

func init() {
	defineTable("sys.database_principals", `name sysname NOT NULL, principal_id int NOT NULL, type char(1) NOT NULL, type_desc nvarchar(60),
		default_schema_name sysname, create_date datetime NOT NULL, modify_date datetime NOT NULL, owning_principal_id int,
		is_fixed_role bit NOT NULL, authentication_type_desc nvarchar(60)`, principalRows)
	defineTable("sys.database_role_members", "role_principal_id int NOT NULL, member_principal_id int NOT NULL",
		func(c *Context, add func(...types.Value)) error {
			for p := range c.principals() {
				for _, role := range p.MemberOf {
					add(integer(role), integer(p.ID))
				}
			}
			return nil
		})
	defineTable("sys.database_permissions", `class tinyint NOT NULL, class_desc nvarchar(60), major_id int NOT NULL, minor_id int NOT NULL,
		grantee_principal_id int NOT NULL, grantor_principal_id int NOT NULL, permission_name nvarchar(128), state char(1) NOT NULL,
		state_desc nvarchar(60)`, permissionRows)
	for _, name := range []string{"sys.sql_logins", "sys.server_principals"} {
		defineTable(name, `name sysname NOT NULL, principal_id int NOT NULL, type char(1) NOT NULL, type_desc nvarchar(60),
			is_disabled bit, create_date datetime NOT NULL, modify_date datetime NOT NULL`, loginRows)
	}
	defineTable("sys.security_policies", objectColumns+", is_enabled bit NOT NULL, is_schema_bound bit NOT NULL",
		func(c *Context, add func(...types.Value)) error {
			for _, p := range c.policies() {
				o := object{Object: p.Object, kind: objectKind{"SP", "SECURITY_POLICY"}}
				add(c.objectRow(o, types.BoolValue(p.Enabled), types.BoolValue(p.SchemaBound))...)
			}
			return nil
		})
	defineTable("sys.security_predicates", `object_id int NOT NULL, security_predicate_id int NOT NULL, target_object_id int NOT NULL,
		predicate_definition nvarchar(max), predicate_type int, predicate_type_desc nvarchar(60)`, predicateRows)

	defineLookup("USER_NAME", "[integer]", sysname, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return text(c.Catalog.Actor.Name)
		} else if p := c.Catalog.PrincipalByID(schema.ID(args[0].Int())); p != nil && c.Catalog.SeesPrincipal(p) {
			return text(p.Name)
		}
		return types.Null
	}).Does("Names the user or role with a number, or the session's user.", "USER_NAME()", "dbo")
	defineLookup("DATABASE_PRINCIPAL_ID USER_ID", "[text]", types.Int, func(c *Context, args []types.Value) types.Value {
		if len(args) == 0 {
			return integer(c.Catalog.Actor.ID)
		} else if p := c.Catalog.Principal(args[0].Bytes); p != nil && c.Catalog.SeesPrincipal(p) {
			return integer(p.ID)
		}
		return types.Null
	}).Does("Gives the number of a user or role, or of the session's user.", "DATABASE_PRINCIPAL_ID()", "1")
	defineLookup("CURRENT_USER SESSION_USER CURRENT_ROLE", "", types.NationalText, func(c *Context, _ []types.Value) types.Value {
		if actor := c.Catalog.Actor; actor.ID != schema.DBO && actor.Principal != catalog.Guest {
			return text(actor.Name)
		}
		return text(c.Catalog.Actor.Session.Name)
	}).Does("Names the session's user, or for the administrator its login.", "CURRENT_USER", "admin")
	defineLookup("IS_ROLEMEMBER IS_MEMBER", "text, [text]", types.Int, isMember).
		Does("Gives 1 if a user, or the session's, is in a role, and 0 if not.", "IS_ROLEMEMBER('db_owner')", "1")
	defineLookup("HAS_PERMS_BY_NAME", "text, text, text", types.Int, hasPermission).
		Does("Gives 1 if the user has a permission on a DATABASE, SCHEMA or OBJECT, and 0 if not.", "HAS_PERMS_BY_NAME('dbo', 'SCHEMA', 'ALTER')", "1")
}
