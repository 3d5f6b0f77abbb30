package pgcatalog

import (
	"cmp"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/compound"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// A privilegeTest answers for the session's user. It gives NULL if there is no such object.
type privilegeTest func(c *Context, object types.Value, p schema.Permission) types.Value

// permissions has the permission that each of PostgreSQL's privileges stands for. Some need none from a user who is connected.
var permissions = map[string]schema.Permission{
	"SELECT": schema.Select, "INSERT": schema.Insert, "UPDATE": schema.Update, "DELETE": schema.Delete,
	"REFERENCES": schema.References, "TRUNCATE": schema.Alter, "TRIGGER": schema.Alter, "CREATE": schema.Alter, "USAGE": "",
	"CONNECT": "", "TEMP": "", "TEMPORARY": "",
}

// initialPrivileges has the letters of the owner's and of everyone's, for each kind of object that acldefault knows.
var initialPrivileges = map[string][2]string{
	"r": {"arwdDxt"}, "s": {"rwU"}, "n": {"UC"}, "d": {"CTc", "Tc"}, "f": {"X", "X"}, "l": {"U", "U"}, "T": {"U", "U"},
	"L": {"rw"}, "F": {"U"}, "S": {"U"}, "t": {"C"}, "p": {"sA"},
}

func init() {
	for oid, name := range map[uint32]string{13022: "role_table_grants", 13023: "table_privileges"} {
		defineView(oid, "information_schema."+name, "grantor name, grantee name, "+tableNames+
			"privilege_type text, is_grantable text, with_hierarchy text = NO", grantRows).session = true
	}
	defineLookup("ACLDEFAULT", "text, oid", types.ArrayOf(types.ACLItem), func(c *Context, args []types.Value) types.Value {
		letters := initialPrivileges[args[0].Bytes]
		return c.accessList(oidIn(args[1]), letters[0], letters[1])
	}).Does("Gives the privileges that a kind of object starts with in PostgreSQL.", "acldefault('n', 10)", "{admin=UC/admin}")
	definePrivilege("SEQUENCE", "regclass", "'pg_class', 'SELECT'", func(c *Context, object types.Value, p schema.Permission) types.Value {
		return onRelation(schema.Allowance.All)(c, object, cmp.Or(p, schema.Update))
	})
	definePrivilege("TABLE", "regclass", "'pg_class', 'SELECT'", onRelation(schema.Allowance.All))
	definePrivilege("ANY_COLUMN", "regclass", "'pg_class', 'SELECT'", onRelation(schema.Allowance.Any))
	definePrivilege("DATABASE", "database", "'master', 'CONNECT'", onDatabase)
	definePrivilege("SCHEMA", "regnamespace", "'dbo', 'USAGE'", func(c *Context, object types.Value, p schema.Permission) types.Value {
		for _, n := range c.model().namespaces {
			if n.oid == oidIn(object) {
				return flag(p == "" || c.Catalog.Holds(p, c.Catalog.SchemaSecurable(n.name)))
			}
		}
		return null
	})
}

func onDatabase(c *Context, object types.Value, p schema.Permission) types.Value {
	database := c.databaseIn(object)
	if database == nil {
		return null
	}
	there, connects := c.visit(database)
	return flag(connects && (p == "" || there.Holds(p, there.Whole())))
}

func onRelation(suffices func(schema.Allowance) bool) privilegeTest {
	return func(c *Context, object types.Value, p schema.Permission) types.Value {
		switch r := c.relation(object); {
		case r == nil:
			return null
		case r.isUsers():
			return flag(suffices(c.Catalog.Allowance(p, r.object())))
		}
		return flag(p == schema.Select)
	}
}

// definePrivilege adds has_KIND_privilege([user,] object, privileges), which is true if the user has any of them.
func definePrivilege(kind, object, example string, test privilegeTest) {
	name := "HAS_" + kind + "_PRIVILEGE"
	defineFunction(name, object+", text|text, "+object+", text", types.Bit, func(c *Context, args []types.Value) (types.Value, error) {
		if len(args) == 3 {
			if user, actor := args[0].Bytes, c.Catalog.Actor; !collate.SameName(user, actor.Name) && !collate.SameName(user, actor.Session.Name) {
				return null, sqlerr.Unsupported("asking for the privileges of another user").Hint("Use EXECUTE AS.")
			}
			args = args[1:]
		}
		for privilege := range strings.SplitSeq(strings.ToUpper(args[1].Bytes), ",") {
			p, ok := permissions[strings.TrimSpace(privilege)]
			if !ok {
				return null, sqlerr.New(sqlerr.InvalidParameter, "unrecognized privilege type %q", sqlerr.Excerpt(privilege))
			}
			if has := test(c, args[0], p); has != flag(false) {
				return has, nil
			}
		}
		return flag(false), nil
	}).Does("Says whether the user has a privilege.", strings.ToLower(name)+"("+example+")", "t")
}

// accessList returns the aclitem[] that gives an owner and everyone some privileges.
func (c *Context) accessList(owner uint32, owners, everyones string) types.Value {
	name := quote(c.roleName(owner).Bytes)
	var items []types.Value
	if owners != "" {
		items = append(items, text(name+"="+owners+"/"+name))
	}
	if everyones != "" {
		items = append(items, text("="+everyones+"/"+name))
	}
	return compound.ArrayValue(types.ACLItem, items...)
}

func grantRows(c *Context, add adder) {
	for r := range c.each(isUsersTableOrView) {
		for _, g := range c.Catalog.Access(r.object().ID).Grants {
			grantee := c.Catalog.PrincipalByID(g.Grantee)
			if g.Deny || g.Column != (schema.ColumnKey{}) || grantee == nil || !c.Catalog.SeesPrincipal(grantee) {
				continue
			}
			name := grantee.Name
			if name == "public" {
				name = "PUBLIC"
			}
			grantor := text(c.Catalog.PrincipalName(g.Grantor))
			if g.Grantor == schema.DBO { // as CURRENT_USER names it
				grantor = c.roleName(ownerOID)
			}
			add(grantor, text(name), c.database(), text(r.in.name), text(r.name),
				text(string(g.Permission)), yesOrNo(g.Grantable))
		}
	}
}
