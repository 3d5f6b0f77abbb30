package definition

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define(defineLogin(true), "CREATE LOGIN")
	define(defineLogin(false), "ALTER LOGIN")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return &ast.DropLogin{Start: start, IfExists: p.Accept("IF", "EXISTS"), Name: p.Ident()}
	}, "DROP LOGIN")
	define((*Parser).createUser, "CREATE USER")
	define((*Parser).createRole, "CREATE ROLE")
	for _, class := range []ast.SecurableClass{ast.UserClass, ast.RoleClass} {
		define(alterPrincipal(class), "ALTER "+string(class))
		define(func(p *Parser, start ast.Start) ast.Statement {
			return &ast.DropPrincipal{Start: start, Class: class, IfExists: p.Accept("IF", "EXISTS"), Name: p.Ident()}
		}, "DROP "+string(class))
	}
	define((*Parser).executeAs, "EXECUTE AS", "EXEC AS")
	define(func(_ *Parser, start ast.Start) ast.Statement { return &ast.Revert{Start: start} }, "REVERT")
}

// password = [ "=" ] string. An error here does not quote the text, which may be the password.
func (p *Parser) password() *string {
	p.Accept("=")
	if t := p.Peek(); t.Kind != token.String && t.Kind != token.National || t.Text == "" {
		panic(sqlerr.New(sqlerr.Syntax, "a password is a string in single quotes, and cannot be empty").At(t.Pos))
	}
	return &p.Advance().Text
}

func (p *Parser) refuseProvider() {
	if p.Is("FROM", "EXTERNAL") || p.Is("FROM", "WINDOWS") || p.Is("FROM", "CERTIFICATE") {
		p.Unsupported("a principal from an external provider")
	}
}

// loginDefault = SET DIALECT ( "=" | TO ) ( word | DEFAULT ) | RESET DIALECT
func (p *Parser) loginDefault() *ast.Ident {
	resets := p.Advance().Key == "RESET"
	if !p.Accept("DIALECT") {
		p.Unsupported("a login's default for a setting other than dialect")
	}
	if !resets && !p.Accept("TO") {
		p.Expect("=")
	}
	if resets || p.Accept("DEFAULT") {
		return &ast.Ident{}
	}
	return &ast.Ident{Pos: p.Pos(), Text: p.Word()}
}

// defineLogin = ident ( ENABLE | DISABLE | loginDefault | WITH option { "," option } )
// option = PASSWORD password [ OLD_PASSWORD password ] | NAME "=" ident
func defineLogin(create bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.DefineLogin{Start: start, Create: create, Name: p.Ident()}
		p.refuseProvider()
		disabled := p.Is("DISABLE")
		if !create && p.AcceptAny("ENABLE", "DISABLE") {
			s.Disabled = &disabled
			return s
		}
		if !create && (p.Is("SET") || p.Is("RESET")) {
			s.Dialect = p.loginDefault()
			return s
		}
		p.Expect("WITH")
		for more := true; more; more = p.Accept(",") {
			switch {
			case !create && p.Accept("NAME", "="):
				s.NewName = p.Ident()
			case s.Password != nil && (p.Accept("CHECK_POLICY", "=", "OFF") || p.Accept("CHECK_EXPIRATION", "=", "OFF")):
			default:
				p.Refuse("CHECK_POLICY", "CHECK_EXPIRATION", "DEFAULT_DATABASE", "DEFAULT_LANGUAGE", "SID")
				p.Expect("PASSWORD")
				s.Password = p.password()
				p.Refuse("HASHED", "MUST_CHANGE")
				if p.Accept("OLD_PASSWORD") {
					s.OldPassword = p.password()
				}
			}
		}
		return s
	}
}

// createUser = ident [ ( FOR | FROM ) LOGIN ident | WITHOUT LOGIN ] [ WITH ( DEFAULT_SCHEMA "=" ident | PASSWORD password ) { "," ... } ]
func (p *Parser) createUser(start ast.Start) ast.Statement {
	s := &ast.CreatePrincipal{Start: start, Class: ast.UserClass, Name: p.Ident()}
	p.refuseProvider()
	switch {
	case p.Accept("FOR", "LOGIN"), p.Accept("FROM", "LOGIN"):
		s.Login = p.Ident()
	case !p.Accept("WITHOUT", "LOGIN"):
		s.Login = s.Name
	}
	for more := p.Accept("WITH") || p.Is("PASSWORD"); more; more = p.Accept(",") {
		if s.Login == s.Name && p.Accept("PASSWORD") {
			s.Password = p.password()
			continue
		}
		p.Expect("DEFAULT_SCHEMA", "=")
		s.DefaultSchema = p.Ident()
	}
	return s
}

// createRole = ident [ AUTHORIZATION ident ]
func (p *Parser) createRole(start ast.Start) ast.Statement {
	s := &ast.CreatePrincipal{Start: start, Class: ast.RoleClass, Name: p.Ident()}
	p.Refuse("LOGIN")
	if p.Accept("AUTHORIZATION") {
		s.Owner = p.Ident()
	}
	return s
}

// alterPrincipal = ident ( ( ADD | DROP ) MEMBER ident | WITH ( NAME | DEFAULT_SCHEMA ) "=" ident { "," ... } | [ WITH ] PASSWORD password | loginDefault )
func alterPrincipal(class ast.SecurableClass) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.AlterPrincipal{Start: start, Class: class, Name: p.Ident()}
		add := p.Is("ADD")
		switch {
		case class == ast.RoleClass && (p.Accept("ADD", "MEMBER") || p.Accept("DROP", "MEMBER")):
			return &ast.Membership{Start: start, Role: s.Name, Members: []ast.Ident{p.Ident()}, Add: add}
		case p.Is("SET"), p.Is("RESET"):
			return &ast.DefineLogin{Start: start, Name: s.Name, Dialect: p.loginDefault(), OfUser: true}
		case p.Accept("WITH", "PASSWORD"), p.Accept("PASSWORD"):
			return &ast.DefineLogin{Start: start, Name: s.Name, Password: p.password(), OfUser: true}
		}
		p.Expect("WITH")
		for more := true; more; more = p.Accept(",") {
			p.Refuse("LOGIN")
			if class == ast.UserClass && p.Accept("DEFAULT_SCHEMA", "=") {
				s.DefaultSchema = p.Ident()
				continue
			}
			p.Expect("NAME", "=")
			s.NewName = p.Ident()
		}
		return s
	}
}

// executeAs = USER "=" string [ WITH NO REVERT ]
func (p *Parser) executeAs(start ast.Start) ast.Statement {
	p.Refuse("LOGIN", "CALLER")
	p.Expect("USER", "=")
	if p.Peek().Kind == token.Variable {
		p.Unsupported("a variable as the user of EXECUTE AS")
	}
	return &ast.ExecuteAs{Start: start, User: ast.Ident{Pos: p.Pos(), Text: p.Word()}, NoRevert: p.Accept("WITH", "NO", "REVERT")}
}
