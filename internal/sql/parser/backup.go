package parser

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() { define((*parser).backup, "BACKUP") }

// backup = WAREHOUSE TO string [ WITH "(" DATA_SOURCE "=" ident ")" ]
func (p *parser) backup(start ast.Start) ast.Statement {
	if p.is("DATABASE") || p.is("LOG") {
		panic(sqlerr.Unsupported("BACKUP %s", p.peek().key).At(p.peek().pos).Hint("Use BACKUP WAREHOUSE TO 'folder'."))
	}
	p.expect("WAREHOUSE", "TO")
	s := &ast.Backup{Start: start, Location: p.location()}
	if p.accept("WITH", "(") {
		p.expect("DATA_SOURCE", "=")
		s.DataSource = p.ident()
		p.expect(")")
	}
	return s
}
