package parser

import "mppd/internal/sql/ast"

// tableCall = call [ WITH ORDINALITY | WITH "(" jsonColumn { "," jsonColumn } ")" ] alias
func (p *parser) tableCall(name ast.Name) *ast.TableCall {
	c := &ast.TableCall{Call: p.call(name), Ordinality: p.accept("WITH", "ORDINALITY")}
	if p.is("WITH", "(") && p.accept("WITH") {
		c.With = parenthesizedList(p, p.jsonColumn)
	}
	c.Alias = p.alias()
	return c
}

// jsonColumn = name type [ string ] [ AS JSON ]
func (p *parser) jsonColumn() ast.JSONColumn {
	c := ast.JSONColumn{Name: p.label(), Type: p.typeName()}
	if kind := p.peek().kind; kind == stringToken || kind == nationalToken {
		c.Path = p.advance().text
	}
	c.AsJSON = p.accept("AS", "JSON")
	return c
}
