package definition

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() {
	define(func(p *Parser, start ast.Start) ast.Statement { return p.backup(start) }, "BACKUP")
}

// backup = WAREHOUSE TO string [ WITH "(" DATA_SOURCE "=" ident ")" ]
func (p *Parser) backup(start ast.Start) *ast.Backup {
	if p.Is("DATABASE") || p.Is("LOG") {
		panic(sqlerr.Unsupported("BACKUP %s", p.Peek().Key).At(p.Peek().Pos).Hint("Use BACKUP WAREHOUSE TO 'folder'."))
	}
	p.Expect("WAREHOUSE", "TO")
	s := &ast.Backup{Start: start, Location: p.Location()}
	if p.Accept("WITH", "(") {
		p.Expect("DATA_SOURCE", "=")
		s.DataSource = p.Ident()
		p.Expect(")")
	}
	return s
}
