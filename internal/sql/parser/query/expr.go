package query

import (
	"strings"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
)

// Expr = conjunction { OR conjunction }
func (p *Parser) Expr() ast.Expr {
	defer p.Ascend(p.Depth)
	p.Descend()
	return p.logical("OR", p.conjunction)
}

// conjunction = predicate { AND predicate }
func (p *Parser) conjunction() ast.Expr { return p.logical("AND", p.predicate) }

func (p *Parser) logical(op string, operand func() ast.Expr) ast.Expr {
	pos, first := p.Pos(), operand()
	if !p.Is(op) {
		return first
	}
	chain := &ast.Logical{Pos: pos, Or: op == "OR", Operands: []ast.Expr{first}}
	for p.Accept(op) {
		chain.Operands = append(chain.Operands, operand())
	}
	return chain
}

// predicate = value { comparison | IS ... | ISNULL | NOTNULL | membership }
func (p *Parser) predicate() ast.Expr {
	defer p.Ascend(p.Depth)
	for left := p.Value(); ; p.Descend() {
		pos := p.Pos()
		if op := token.Comparisons[p.Peek().Key]; op != "" {
			p.Advance()
			left = p.comparison(pos, op, left)
			continue
		}
		if p.Accept("IS") {
			left = p.isTest(pos, left)
			continue
		}
		switch test := p.membership(left); {
		case test != nil:
			left = test
		case p.Is("NOTNULL") || p.Is("ISNULL") && !p.Is("ISNULL", "("):
			left = &ast.Is{Pos: pos, Left: left, Right: &ast.Literal{Pos: pos}, Distinct: p.Advance().Key == "NOTNULL"}
		default:
			return left
		}
	}
}

var negatable = token.WordSet("BETWEEN IN LIKE ILIKE SIMILAR")

// membership = [ NOT ] ( BETWEEN | IN | LIKE | ILIKE | SIMILAR TO ) ... | OVERLAPS row
//
// It returns nil if none comes next.
func (p *Parser) membership(left ast.Expr) ast.Expr {
	pos := p.Pos()
	not := negatable[p.Ahead(1).Key] && p.Accept("NOT")
	switch {
	case p.Accept("BETWEEN"):
		return p.between(pos, left, not)
	case p.Accept("IN"):
		return p.in(pos, left, not)
	case p.Is("LIKE") || p.Is("ILIKE"):
		return p.like(pos, left, not)
	case p.Accept("SIMILAR", "TO"):
		return p.similar(pos, left, not)
	case p.Is("OVERLAPS", "("):
		return p.overlaps(pos, left)
	case not:
		p.Fail()
	}
	return nil
}

// between = BETWEEN [ SYMMETRIC ] value AND value
func (p *Parser) between(pos ast.Pos, left ast.Expr, not bool) ast.Expr {
	symmetric := !p.Is("SYMMETRIC", "AND") && p.Accept("SYMMETRIC")
	low := p.Value()
	p.Expect("AND")
	high := p.Value()
	test := &ast.Between{Pos: pos, Operand: left, Low: low, High: high, Not: not}
	if !symmetric {
		return test
	}
	reversed := &ast.Between{Pos: pos, Operand: left, Low: high, High: low, Not: not}
	return &ast.Logical{Pos: pos, Or: !not, Operands: []ast.Expr{test, reversed}}
}

// like = ( LIKE | ILIKE ) ( value | ( ANY | SOME | ALL ) "(" ( query | expr ) ")" ) [ ESCAPE value ]
func (p *Parser) like(pos ast.Pos, left ast.Expr, not bool) ast.Expr {
	like := &ast.Like{Pos: pos, Operand: left, Not: not, IgnoreCase: p.Advance().Key == "ILIKE"}
	if quantifiers[p.Peek().Key] && p.Ahead(1).Key == "(" {
		like.Quantifier = p.Advance().Key
		like.Pattern = p.primary()
	} else {
		like.Pattern = p.Value()
	}
	if p.Accept("ESCAPE") {
		like.Escape = p.Value()
	} else if p.Accept("{", "ESCAPE") {
		like.Escape = p.Value()
		p.Expect("}")
	}
	return like
}

// comparison = op ( value | ( ANY | SOME | ALL ) "(" query ")" )
func (p *Parser) comparison(pos ast.Pos, op string, left ast.Expr) ast.Expr {
	all := p.Is("ALL")
	if p.AcceptAny("ANY", "SOME", "ALL") {
		if p.Is("(") && !p.AtQuery(p.At) {
			return &ast.AnyElement{Pos: pos, Operand: left, Op: op, All: all, Array: token.Parenthesized(p, p.Expr)}
		}
		return &ast.Quantified{Pos: pos, Operand: left, Op: op, All: all, Query: token.Parenthesized(p, p.Query)}
	}
	return &ast.Binary{Pos: pos, Op: op, Left: left, Right: p.compared()}
}

// isTest = IS [NOT] ( NULL | UNKNOWN | TRUE | FALSE | DISTINCT FROM value )
func (p *Parser) isTest(pos ast.Pos, left ast.Expr) ast.Expr {
	test := &ast.Is{Pos: pos, Left: left, Distinct: p.Accept("NOT")}
	switch {
	case p.AcceptAny("NULL", "UNKNOWN"):
		test.Right = &ast.Literal{Pos: pos}
	case p.Is("TRUE") || p.Is("FALSE"):
		test.Right = p.primary()
	default:
		p.Expect("DISTINCT", "FROM")
		test.Right, test.Distinct = p.distinctFrom(), !test.Distinct
	}
	return test
}

// in = IN "(" ( query | expr { "," expr } ) ")"
func (p *Parser) in(pos ast.Pos, left ast.Expr, not bool) ast.Expr {
	if !p.AtQuery(p.At) {
		return &ast.In{Pos: pos, Operand: left, List: token.ParenthesizedList(p, p.Expr), Not: not}
	}
	in := &ast.Quantified{Pos: pos, Operand: left, Op: "=", All: not, Query: token.Parenthesized(p, p.Query)}
	if not {
		in.Op = "<>"
	}
	return in
}

// precedence of the binary operators. As in T-SQL, the bitwise ones rank with addition.
var precedence = map[string]int{
	"||": 1, "~": 1, "!~": 1, "~*": 1, "!~*": 1, "<<": 1, ">>": 1,
	"+": 2, "-": 2, "&": 2, "|": 2, "^": 2,
	"*": 3, "/": 3, "%": 3,
}

// Value = unary { operator unary }
func (p *Parser) Value() ast.Expr { return p.operators(1) }

func (p *Parser) operators(least int) ast.Expr {
	defer p.Ascend(p.Depth)
	left := p.unary()
	for ; ; p.Descend() {
		var op *token.Token
		rank := p.rank(p.Peek().Key)
		switch {
		case rank >= least:
			op = p.Advance()
		case least == 1 && p.Is("OPERATOR", "("):
			op, rank = p.namedOperator(), 1
			if token.Comparisons[op.Key] != "" && (p.Is("ANY") || p.Is("SOME") || p.Is("ALL")) {
				return p.comparison(ast.Pos(op.Pos), op.Key, left)
			}
		default:
			return left
		}
		left = operation(op, left, p.operators(rank+1))
	}
}

// unary = NOT predicate | ( "+" | "-" | "~" ) unary | primary { "::" type | subscript | COLLATE name }
func (p *Parser) unary() ast.Expr {
	defer p.Ascend(p.Depth)
	pos := p.Pos()
	switch op := p.Peek().Key; op {
	case "NOT", "+", "-", "~":
		p.Descend()
		p.Advance()
		if op == "NOT" {
			return &ast.Unary{Pos: pos, Op: op, Operand: p.predicate()}
		}
		if op == "~" && p.Dialect.Has(dialect.PostgresPrecedence) {
			return &ast.Unary{Pos: pos, Op: op, Operand: p.operators(2)}
		}
		if op != "~" && p.Dialect.Has(dialect.SignRanksWithAddition) && p.At > 1 && precedence[p.Tokens[p.At-2].Key] == precedence["*"] {
			return &ast.Unary{Pos: pos, Op: op, Operand: p.operators(precedence["*"])} // elsewhere the rank changes no value
		}
		return &ast.Unary{Pos: pos, Op: op, Operand: p.unary()}
	case "~~": // two signs, where no operand comes before
		p.Descend()
		p.Advance()
		return &ast.Unary{Pos: pos, Op: "~", Operand: &ast.Unary{Pos: pos, Op: "~", Operand: p.unary()}}
	case "@", "|/", "||/":
		p.Descend()
		p.Advance()
		return &ast.Unary{Pos: pos, Op: op, Operand: p.operators(2)}
	}
	for operand := p.primary(); ; p.Descend() {
		switch {
		case p.Accept("::"):
			operand = &ast.Cast{Pos: pos, Operand: operand, Type: p.TypeName(), Short: true}
		case p.Accept("COLLATE"):
			operand = &ast.Collate{Pos: pos, Operand: operand, Collation: p.Name().Last()}
		case p.Is("["):
			operand = p.subscript(operand)
		case p.Accept("AT", "TIME", "ZONE"):
			operand = &ast.Call{Name: ast.Name{{Pos: pos, Text: "AT TIME ZONE"}}, Args: []ast.Expr{operand, p.zone()}}
		default:
			return operand
		}
	}
}

var mayVary = token.WordSet("binary char character nchar")

// TypeName = [ NATIONAL ] name [ PRECISION | VARYING ] [ "(" ( MAX | integer [ "," integer ] ) ")" ] [ ( WITH | WITHOUT ) TIME ZONE ]
func (p *Parser) TypeName() ast.TypeName {
	t := ast.TypeName{Pos: p.Pos()}
	if p.Accept("NATIONAL", "CHAR") || p.Accept("NATIONAL", "CHARACTER") {
		t.Name = "nchar"
	} else {
		t.Name = strings.ToLower(p.Name().Last().Text)
	}
	p.NoteType(t.Name)
	if t.Name == "char" && p.Src[p.Tokens[p.At-1].Pos] == '"' {
		t.Name = `"char"`
	}
	if t.Name == "double" && p.Is("PRECISION") || mayVary[t.Name] && p.Is("VARYING") {
		t.Name += " " + strings.ToLower(p.Advance().Text)
	}
	if p.Is("(") {
		t.Args = token.ParenthesizedList(p, p.typeArgument)
	}
	if p.Accept("WITH", "TIME", "ZONE") {
		t.Name += " with time zone"
	} else if p.Accept("WITHOUT", "TIME", "ZONE") {
		t.Name += " without time zone"
	}
	if p.Accept("[", "]") {
		t.Name += "[]"
	}
	return t
}
