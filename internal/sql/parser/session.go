package parser

import (
	"mppd/internal/sql/ast"
)

func init() {
	define((*parser).use, "USE")
	define((*parser).explain, "EXPLAIN")
}

func (p *parser) use(start ast.Start) ast.Statement {
	return &ast.Use{Start: start, Database: p.ident()}
}

// explain = [ ANALYZE | "(" ANALYZE ")" ] statement
func (p *parser) explain(start ast.Start) ast.Statement {
	s := &ast.Explain{Start: start, Analyze: p.accept("ANALYZE") || p.accept("(", "ANALYZE", ")")}
	if p.refuse("WITH_RECOMMENDATIONS"); p.is("(") && !p.atQuery(p.at) {
		p.unsupported("an EXPLAIN option other than ANALYZE")
	}
	s.Statement = p.statement()
	return s
}
