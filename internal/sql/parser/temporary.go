package parser

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	for _, scope := range []string{"", "LOCAL ", "GLOBAL "} { // as in PostgreSQL, GLOBAL means nothing
		define((*parser).createTemporary, "CREATE "+scope+"TEMP TABLE", "CREATE "+scope+"TEMPORARY TABLE")
	}
}

func (p *parser) createTemporary(start ast.Start) ast.Statement {
	s, _ := p.createTable(start).(*ast.CreateTable)
	s.Name = temporary(s.Name)
	return s
}

// into = [ [ LOCAL ] ( TEMP | TEMPORARY ) ] [ TABLE ] name
func (p *parser) into() ast.Name {
	isKeyword := p.ahead(1).key == "TABLE" || p.ahead(1).isName() // or else it is the table's name
	isTemporary := p.accept("LOCAL", "TEMP") || p.accept("LOCAL", "TEMPORARY") || isKeyword && p.acceptAny("TEMP", "TEMPORARY")
	p.accept("TABLE")
	if isTemporary {
		return temporary(p.name())
	}
	return p.name()
}

// temporary returns the name that makes a table temporary without the keyword.
func temporary(name ast.Name) ast.Name {
	if in := name.Qualifier(1); in != "" && !strings.EqualFold(in, schema.Temporary) {
		panic(sqlerr.New(sqlerr.InvalidTableDefinition, "a temporary table cannot be in schema %q", in).At(name.Offset()))
	}
	return ast.Name{{Pos: name[0].Pos, Text: schema.Temporary}, name.Last()}
}
