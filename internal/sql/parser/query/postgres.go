package query

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
)

// postgresPrecedence has the binary operators that rank above the rest in PostgreSQL.
var postgresPrecedence = map[string]int{"+": 2, "-": 2, "*": 3, "/": 3, "%": 3, "^": 4}

var otherOperators = token.WordSet("|| ~ !~ ~* !~* & | # << >> ~~ ~~* !~~ !~~* ^@ && @> <@ -> ->> #> #>> #- ? ?| ?&")

// rank returns the precedence of a binary operator, or zero for any other token.
func (p *Parser) rank(op string) int {
	switch {
	case !p.Dialect.Has(dialect.PostgresPrecedence) && precedence[op] > 0:
		return precedence[op]
	case otherOperators[op]:
		return 1
	}
	return postgresPrecedence[op]
}

// operation applies a binary operator, of which ~~ and its kin are spellings of LIKE.
func operation(op *token.Token, left, right ast.Expr) ast.Expr {
	pos := ast.Pos(op.Pos)
	if strings.Contains(op.Key, "~~") {
		return &ast.Like{Pos: pos, Operand: left, Pattern: right, Not: op.Key[0] == '!', IgnoreCase: strings.HasSuffix(op.Key, "*")}
	}
	return &ast.Binary{Pos: pos, Op: op.Key, Left: left, Right: right}
}

// compared = value [ membership ], but in T-SQL only a value
func (p *Parser) compared() ast.Expr {
	value := p.Value()
	if !p.Dialect.Has(dialect.PostgresPrecedence) {
		return value
	}
	if test := p.membership(value); test != nil {
		return test
	}
	return value
}

// distinctFrom = compared [ comparison ], but in T-SQL only a value
func (p *Parser) distinctFrom() ast.Expr {
	left := p.compared()
	pos, op := p.Pos(), token.Comparisons[p.Peek().Key]
	if op == "" || !p.Dialect.Has(dialect.PostgresPrecedence) {
		return left
	}
	p.Advance()
	return p.comparison(pos, op, left)
}

// zone = primary [ "::" type ], but in T-SQL only a primary
func (p *Parser) zone() ast.Expr {
	pos, zone := p.Pos(), p.primary()
	if p.Dialect.Has(dialect.PostgresPrecedence) && p.Accept("::") {
		return &ast.Cast{Pos: pos, Operand: zone, Type: p.TypeName(), Short: true}
	}
	return zone
}

func builtin(pos ast.Pos, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{Name: ast.Name{{Pos: pos, Text: name}}, Args: args}
}

// similar = SIMILAR TO value [ ESCAPE value ]
func (p *Parser) similar(pos ast.Pos, left ast.Expr, not bool) ast.Expr {
	pattern := builtin(pos, "similar_to_escape", p.Value())
	if p.Accept("ESCAPE") {
		pattern.Args = append(pattern.Args, p.Value())
	}
	test := &ast.Binary{Pos: pos, Op: "~", Left: left, Right: pattern}
	if not {
		test.Op = "!~"
	}
	return test
}

// overlaps = OVERLAPS "(" expr "," expr ")"
func (p *Parser) overlaps(pos ast.Pos, left ast.Expr) ast.Expr {
	first, ok := left.(*ast.Row)
	if !ok || len(first.Items) != 2 {
		p.Fail()
	}
	p.Advance()
	return builtin(pos, "overlaps", slices.Concat(first.Items, token.ParenthesizedList(p, p.Expr))...)
}

var intervalFields = []string{"YEARS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINS", "SECS"}

// makeInterval = MAKE_INTERVAL "(" [ [ field "=>" ] expr { "," ... } ] ")"
func (p *Parser) makeInterval() ast.Expr {
	pos := p.Pos()
	call := builtin(pos, p.Label().Text)
	p.Expect("(")
	for !p.Accept(")") {
		if call.Args != nil {
			p.Expect(",")
		}
		place := len(call.Args)
		if name := p.Peek(); p.Ahead(1).Key == "=>" {
			if place = slices.Index(intervalFields, name.Key); place < 0 {
				panic(sqlerr.New(sqlerr.UndefinedFunction, "make_interval has no argument named %q", name.Text).At(name.Pos))
			}
			p.At += 2
		}
		for len(call.Args) <= place {
			call.Args = append(call.Args, &ast.Literal{Pos: pos, Kind: ast.NumberLiteral, Text: "0"})
		}
		call.Args[place] = p.Expr()
	}
	return call
}

// atColumnNamedTop reports whether a TOP that comes next has no count after it, where it may be a name.
func (p *Parser) atColumnNamedTop() bool {
	next := p.Ahead(1)
	return p.MayName(p.Peek()) && next.Kind != token.Number && next.Kind != token.ParamToken && next.Kind != token.Variable && next.Key != "("
}
