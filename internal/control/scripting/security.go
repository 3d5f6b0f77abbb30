package scripting

import (
	"fmt"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// principals adds users and roles, each only if it is missing, since the scripts of several schemas may go into one database.
func (d *database) principals() {
	var s Script
	var members []string
	for p := range d.Principals() {
		if catalog.IsFixed(p) {
			continue
		}
		definition := "ROLE " + Quote(p.Name)
		if !p.IsRole {
			definition = d.user(p)
		}
		s.Add("IF DATABASE_PRINCIPAL_ID(%s) IS NULL CREATE %s", Literal(p.Name), definition)
		for _, id := range p.MemberOf {
			if role := d.PrincipalByID(id); role != nil {
				members = append(members, fmt.Sprintf("ALTER ROLE %s ADD MEMBER %s;\n", Quote(role.Name), Quote(p.Name)))
			}
		}
	}
	slices.Sort(members)
	d.add(Shared, "", s.String()+strings.Join(members, ""))
}

// user returns the definition of one, after it has added its login.
func (d *database) user(p *schema.Principal) string {
	definition := "USER " + Quote(p.Name) + " WITHOUT LOGIN"
	if login := catalog.LoginByID(d.Snapshot, p.Login); login != nil {
		definition = "USER " + Quote(p.Name) + " FOR LOGIN " + Quote(login.Name)
		d.login(login)
	}
	if p.DefaultSchema != "" {
		definition += " WITH DEFAULT_SCHEMA = " + Quote(p.DefaultSchema)
	}
	return definition
}

func (d *database) login(l *schema.Login) {
	name := Quote(l.Name)
	steps := []string{
		"DECLARE @create nvarchar(max) = " + Literal("CREATE LOGIN "+name+" WITH PASSWORD = ") + " + QUOTENAME(CAST(NEWID() AS varchar(36)), '''')",
		"EXEC (@create)", "ALTER LOGIN " + name + " DISABLE",
	}
	if l.Dialect != nil {
		steps = append(steps, fmt.Sprintf("ALTER LOGIN %s SET dialect = %s", name, l.Dialect))
	}
	d.add(Shared, "", fmt.Sprintf("-- A missing login is created disabled, with a random password.\n"+
		"IF NOT EXISTS (SELECT * FROM sys.sql_logins WHERE name = %s)\nBEGIN\n    %s;\nEND;\n", Literal(l.Name), strings.Join(steps, ";\n    ")))
}

// policies adds each filter with the schema of its table, so that the script of that schema alone cannot load its rows unguarded.
func (d *database) policies() {
	state := map[bool]string{true: "ON", false: "OFF"}
	for p := range d.Policies() {
		d.add(OfSchema, p.Schema, fmt.Sprintf("CREATE SECURITY POLICY %s WITH (STATE = %s, SCHEMABINDING = %s);\n",
			Name(p.Object), state[p.Enabled], state[p.SchemaBound]))
		for _, f := range p.Filters {
			if table := d.Snapshot.Definition(f.Table); table != nil {
				d.add(OfSchema, table.Schema, fmt.Sprintf("ALTER SECURITY POLICY %s ADD FILTER PREDICATE %s%s ON %s;\n",
					Name(p.Object), Name(f.Function), Columns(table, f.Args), Name(table.Object)))
			}
		}
	}
}

func (d *database) permissions() {
	d.databasePermissions()
	for p := range d.Principals() {
		if !catalog.IsFixed(p) {
			d.add(OfDatabase, "", access(d.Catalog, catalog.PrincipalSecurable(p), Quote(p.Name), nil))
		}
	}
	for _, entry := range d.Schemas() {
		name := entry.Schema.Name
		d.add(OfSchema, name, access(d.Catalog, d.SchemaSecurable(name), Quote(name), nil))
	}
	for _, entry := range d.Relations() {
		if o := entry.Relation(); !d.leftOut[o.ID] {
			d.add(OfSchema, o.Schema, access(d.Catalog, d.ObjectSecurable(o), Name(o), entry.Table))
		}
	}
}

// databasePermissions also takes CONNECT from the users who have lost it, since CREATE USER gives it.
func (d *database) databasePermissions() {
	var s Script
	connects := map[schema.ID]bool{}
	for _, g := range d.Access(d.Of.ID).Grants {
		connects[g.Grantee] = connects[g.Grantee] || g.Permission == schema.Connect
	}
	for p := range d.Principals() {
		if !p.IsRole && !catalog.IsFixed(p) && !connects[p.ID] {
			s.Add("REVOKE CONNECT FROM %s", Quote(p.Name))
		}
	}
	d.add(Shared, "", s.String())
	d.add(OfDatabase, "", access(d.Catalog, d.Whole(), "", nil))
}

// Permissions adds the table's owner, and what has been granted and denied on it.
func (s *Script) Permissions() {
	s.text.WriteString(access(s.catalog, s.catalog.ObjectSecurable(s.table.Object), s.name, s.table))
}

// access returns the statements that give something its owner and permissions. The table is nil for anything else.
func access(c catalog.Catalog, on catalog.Securable, name string, table *schema.Table) string {
	var lines []string
	target := fmt.Sprintf(" ON %s::%s", on.Class, name)
	if on.Class == ast.DatabaseClass {
		target = ""
	}
	a := c.Access(on.ID)
	isUsual := a.Owner == 0 || a.Owner == schema.DBO && on.Class != ast.ObjectClass
	if owner := c.PrincipalByID(a.Owner); !isUsual && owner != nil {
		lines = append(lines, fmt.Sprintf("ALTER AUTHORIZATION%s TO %s;\n", target, Quote(owner.Name)))
	}
	var whole, ofColumns []string
	for _, g := range a.Grants {
		switch grantee := c.PrincipalByID(g.Grantee); {
		case grantee == nil:
		case g.Column.Name != "":
			ofColumns = append(ofColumns, grant(g, target+" ("+Quote(g.Column.Name)+")", grantee))
		case g.Column.ID == 0:
			whole = append(whole, grant(g, target, grantee))
		case table.Position(g.Column.ID) >= 0:
			ofColumns = append(ofColumns, grant(g, target+" "+Columns(table, []schema.ColumnID{g.Column.ID}), grantee))
		}
	}
	// Those on the whole come first, since they replace those on columns.
	return strings.Join(slices.Concat(lines, settle(whole), settle(ofColumns)), "")
}

// settle sorts grants, and keeps one of those that differ only in who gave them: a denial, or else one with the option.
func settle(statements []string) []string {
	given := map[string]bool{}
	for _, s := range statements {
		given[s] = true
	}
	statements = slices.DeleteFunc(statements, func(s string) bool {
		rest, isGrant := strings.CutPrefix(strings.TrimSuffix(s, ";\n"), "GRANT")
		return isGrant && (given["GRANT"+rest+grantOption+";\n"] || given["DENY"+strings.TrimSuffix(rest, grantOption)+";\n"])
	})
	slices.Sort(statements)
	return slices.Compact(statements)
}

const grantOption = " WITH GRANT OPTION"

func grant(g schema.Grant, target string, to *schema.Principal) string {
	verb, option := "GRANT", ""
	if g.Deny {
		verb = "DENY"
	} else if g.Grantable {
		option = grantOption
	}
	return fmt.Sprintf("%s %s%s TO %s%s;\n", verb, g.Permission, target, Quote(to.Name), option)
}
