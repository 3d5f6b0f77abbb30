package query

import (
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

const (
	maxLabel     = 255
	maxRecursion = 32767
)

// Hinted = [ OPTION "(" hint { "," hint } ")" ]
func (p *Parser) Hinted(statement ast.Statement) ast.Statement {
	if !p.Accept("OPTION", "(") {
		return statement
	}
	p.NoteTSQL()
	for more := true; more; more = p.Accept(",") {
		p.hint(statement.Hinted())
	}
	p.Expect(")")
	return statement
}

// hint = LABEL "=" string | MAXRECURSION integer | any other, which changes no result and is passed over
func (p *Parser) hint(hints *ast.Hints) {
	switch {
	case p.Accept("LABEL"):
		p.Expect("=")
		t := p.Peek()
		if !t.IsString() {
			p.Fail()
		}
		if utf8.RuneCountInString(t.Text) > maxLabel {
			panic(sqlerr.New(sqlerr.StringTooLong, "a label has at most %d characters", maxLabel).At(t.Pos))
		}
		hints.Label = p.Advance().Text
	case p.Accept("MAXRECURSION"):
		at, levels := p.Peek().Pos, p.Integer()
		if levels > maxRecursion {
			panic(sqlerr.New(sqlerr.InvalidParameter, "MAXRECURSION is at most %d", maxRecursion).Hint("0 means no limit.").At(at))
		}
		hints.MaxRecursion = &levels
	default:
		for p.Label(); !p.Is(",") && !p.Is(")") && p.Peek().Kind != token.End; {
			if p.Is("(") {
				p.SkipParenthesized()
			} else {
				p.Advance()
			}
		}
	}
}
