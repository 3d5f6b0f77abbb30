package definition

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

func init() {
	for _, verb := range []ast.GrantVerb{ast.GrantIt, ast.DenyIt, ast.RevokeIt} {
		define(grant(verb), string(verb))
	}
	define((*Parser).alterAuthorization, "ALTER AUTHORIZATION")
	define(definePolicy(true), "CREATE SECURITY POLICY")
	define(definePolicy(false), "ALTER SECURITY POLICY")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return &ast.DropPolicy{Start: start, IfExists: p.Accept("IF", "EXISTS"), Name: p.Name()}
	}, "DROP SECURITY POLICY")
}

var permissions = append(slices.Clone(schema.DatabasePermissions), schema.Impersonate)

// grant = [ GRANT OPTION FOR ] privileges [ ON securable [ columns ] ] grantees [ WITH GRANT OPTION | CASCADE ] | role grantees
// grantees = ( TO | FROM ) ident { "," ident }
func grant(verb ast.GrantVerb) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		grantees := func() []ast.Ident {
			if verb != ast.RevokeIt || !p.Accept("FROM") {
				p.Expect("TO")
			}
			return token.List(p, p.Ident)
		}
		if next := p.Ahead(1).Key; verb != ast.DenyIt && p.Peek().IsName() && (next == "TO" || next == "FROM") && p.nextPermission() == "" {
			return &ast.Membership{Start: start, Role: p.Ident(), Members: grantees(), Add: verb == ast.GrantIt}
		}
		s := &ast.Grant{Start: start, Verb: verb, On: ast.Securable{Class: ast.DatabaseClass}}
		s.GrantOption = verb == ast.RevokeIt && p.Accept("GRANT", "OPTION", "FOR")
		if p.Is("USAGE", "ON", "SCHEMA") && verb == ast.GrantIt { // which every user has
			p.Advance()
		} else {
			s.Privileges = p.privileges()
		}
		if p.Accept("ON") {
			s.On = p.securable()
			if columns := p.ColumnList(); columns != nil {
				for i := range s.Privileges {
					s.Privileges[i].Columns = columns
				}
			}
		}
		s.To = grantees()
		s.GrantOption = s.GrantOption || verb == ast.GrantIt && p.Accept("WITH", "GRANT", "OPTION")
		s.Cascade = verb != ast.GrantIt && !p.Accept("RESTRICT") && p.Accept("CASCADE")
		if p.Accept("AS") {
			s.Grantor = p.Ident()
		}
		return s
	}
}

// nextPermission returns the longest permission that comes next, if any does.
func (p *Parser) nextPermission() (longest schema.Permission) {
	for _, permission := range permissions {
		if len(permission) > len(longest) && p.Is(strings.Fields(string(permission))...) {
			longest = permission
		}
	}
	return longest
}

// privileges = ALL [ PRIVILEGES ] | permission [ columns ] { "," permission [ columns ] }
func (p *Parser) privileges() (all []ast.Privilege) {
	pos := p.Pos()
	if p.Accept("ALL") {
		p.Accept("PRIVILEGES")
		if p.Is("ON", "SCHEMA") && p.Ahead(2).Key != "::" && p.Dialect.Has(dialect.SchemaGrantsAreItsOwn) {
			panic(sqlerr.Unsupported("ALL on a schema").At(pos.Offset()).Hint("Name the permissions. Here one on a schema covers all that is in it."))
		}
		for _, permission := range []schema.Permission{schema.Select, schema.Insert, schema.Update, schema.Delete, schema.References, schema.Execute} {
			all = append(all, ast.Privilege{Pos: pos, Permission: permission})
		}
		return all
	}
	return token.List(p, func() ast.Privilege {
		privilege := ast.Privilege{Pos: p.Pos(), Permission: p.nextPermission()}
		p.At += len(strings.Fields(string(privilege.Permission)))
		if privilege.Permission == "" && p.Accept("EXEC") {
			privilege.Permission = schema.Execute
		}
		if privilege.Permission == "" && p.isOnSequence() && p.Accept("USAGE") {
			privilege.Permission = schema.Update
		}
		if privilege.Permission == "" || p.Peek().Kind == token.Word && !p.Is("ON") && !p.Is("TO") && !p.Is("FROM") {
			panic(sqlerr.Unsupported("this permission").At(privilege.Offset()).Hint("docs/security.md lists the permissions."))
		}
		privilege.Columns = p.ColumnList()
		return privilege
	})
}

// isOnSequence reports whether the rest of a list of permissions is followed by ON SEQUENCE.
func (p *Parser) isOnSequence() bool {
	n := 1
	for p.Ahead(n).Key == "," {
		n += 2
	}
	return p.Ahead(n).Key == "ON" && p.Ahead(n+1).Key == "SEQUENCE"
}

// securable = [ ( OBJECT | SCHEMA | DATABASE | USER | ROLE ) "::" ] name | ( TABLE | SEQUENCE | SCHEMA | DATABASE ) name
func (p *Parser) securable() ast.Securable {
	for _, class := range []ast.SecurableClass{ast.ObjectClass, ast.SchemaClass, ast.DatabaseClass, ast.UserClass, ast.RoleClass} {
		if p.Accept(string(class), "::") || p.Ahead(1).IsName() && p.Accept(string(class)) {
			return ast.Securable{Class: class, Name: p.Name()}
		}
	}
	if p.Is("ALL") {
		panic(sqlerr.Unsupported("ON ALL").At(p.Peek().Pos).Hint("A permission ON SCHEMA::name covers all that is in the schema."))
	}
	_ = p.Accept("TABLE") || p.Ahead(1).IsName() && p.Accept("SEQUENCE")
	return ast.Securable{Class: ast.ObjectClass, Name: p.Name()}
}

// alterAuthorization = ON securable TO ( ident | SCHEMA OWNER )
func (p *Parser) alterAuthorization(start ast.Start) ast.Statement {
	p.Expect("ON")
	s := &ast.SetOwner{Start: start, On: p.securable()}
	p.Expect("TO")
	if !p.Accept("SCHEMA", "OWNER") {
		s.Owner = p.Ident()
	}
	return s
}

// definePolicy = name [ change { "," change } ] [ WITH "(" ( STATE | SCHEMABINDING ) "=" ( ON | OFF ) { "," ... } ")" ]
func definePolicy(create bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.DefinePolicy{Start: start, Create: create, Name: p.Name()}
		if !p.Is("WITH") {
			s.Changes = token.List(p, p.filterChange)
		}
		if p.Accept("WITH") {
			token.ParenthesizedList(p, func() bool {
				option := &s.Enabled
				if create && p.Accept("SCHEMABINDING") {
					option = &s.SchemaBound
				} else {
					p.Expect("STATE")
				}
				p.Expect("=")
				if *option = new(p.Accept("ON")); !**option {
					p.Expect("OFF")
				}
				return true
			})
		}
		return s
	}
}

// change = ( ADD | ALTER ) FILTER PREDICATE name "(" [ ident { "," ident } ] ")" ON name | DROP FILTER PREDICATE ON name
func (p *Parser) filterChange() ast.FilterChange {
	c := ast.FilterChange{Verb: p.Peek().Key}
	if !p.AcceptAny("ALTER", "DROP") {
		p.Expect("ADD")
	}
	if p.Is("BLOCK") {
		p.Unsupported("a block predicate")
	}
	p.Accept("FILTER")
	p.Expect("PREDICATE")
	if c.Verb != "DROP" {
		c.Function = p.Name()
		if !p.Accept("(", ")") {
			c.Args = token.ParenthesizedList(p, p.Ident)
		}
	}
	p.Expect("ON")
	c.Table = p.Name()
	return c
}
