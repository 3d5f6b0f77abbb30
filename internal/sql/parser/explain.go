package parser

import "mppd/internal/sql/ast"

func init() { define((*parser).explain, "EXPLAIN") }

// explain = [ "(" option { "," option } ")" ] [ ANALYZE ] [ WITH_RECOMMENDATIONS ] statement
func (p *parser) explain(start ast.Start) ast.Statement {
	s := &ast.Explain{Start: start}
	if p.is("(") && !p.atQuery(p.at) {
		p.expect("(")
		for more := true; more; more = p.accept(",") {
			p.explainOption(s)
		}
		p.expect(")")
	}
	s.Analyze = p.accept("ANALYZE") || s.Analyze
	s.Recommend = p.accept("WITH_RECOMMENDATIONS") || s.Recommend
	if s.Analyze && s.XML {
		p.unsupported("EXPLAIN ANALYZE in XML")
	}
	from := p.pos()
	s.Statement = p.statement()
	s.Text = p.source(from)
	return s
}

// option = ANALYZE [ TRUE | ON | FALSE | OFF ] | WITH_RECOMMENDATIONS | FORMAT ( TEXT | XML )
func (p *parser) explainOption(s *ast.Explain) {
	switch {
	case p.accept("ANALYZE"):
		s.Analyze = p.acceptAny("TRUE", "ON") || !p.acceptAny("FALSE", "OFF")
	case p.accept("WITH_RECOMMENDATIONS"):
		s.Recommend = true
	case p.accept("FORMAT", "XML"):
		s.XML = true
	case p.accept("FORMAT", "TEXT"):
		s.XML = false
	default:
		p.unsupported("an EXPLAIN option other than ANALYZE, WITH_RECOMMENDATIONS, FORMAT TEXT and FORMAT XML")
	}
}
