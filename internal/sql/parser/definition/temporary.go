package definition

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/query"
)

func init() {
	for _, scope := range []string{"", "LOCAL ", "GLOBAL "} { // as in PostgreSQL, GLOBAL means nothing
		define((*Parser).createTemporary, "CREATE "+scope+"TEMP TABLE", "CREATE "+scope+"TEMPORARY TABLE")
	}
	define(createTemporaryView(false), "CREATE TEMP VIEW", "CREATE TEMPORARY VIEW")
	define(createTemporaryView(true), "CREATE OR REPLACE TEMP", "CREATE OR REPLACE TEMPORARY")
}

func createTemporaryView(replace bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		if replace {
			p.Expect("VIEW")
		}
		return p.view(&ast.CreateView{Start: start, Name: query.Temporary(p.Name()), Replace: replace})
	}
}

func (p *Parser) createTemporary(start ast.Start) ast.Statement {
	s, _ := p.createTable(start).(*ast.CreateTable)
	s.Name = query.Temporary(s.Name)
	return s
}
