package query

import (
	"strconv"
	"strings"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
)

var literalKinds = map[token.Kind]ast.LiteralKind{
	token.Number: ast.NumberLiteral, token.MoneyToken: ast.MoneyLiteral, token.String: ast.StringLiteral,
	token.National: ast.NationalLiteral, token.BinaryToken: ast.BinaryLiteral,
}

// maxParams is the most that the protocol can send.
const maxParams = 1<<16 - 1

// primary = literal | param | "(" ( query | expr ) ")" | EXISTS "(" query ")" | case | cast | call | name [ ".*" ]
func (p *Parser) primary() ast.Expr {
	t, pos := p.Peek(), p.Pos()
	if kind, ok := literalKinds[t.Kind]; ok {
		return &ast.Literal{Pos: pos, Kind: kind, Text: p.Advance().Text}
	}
	switch {
	case t.Kind == token.ParamToken:
		n, err := strconv.Atoi(p.Advance().Text)
		if err != nil || n < 1 || n > maxParams {
			panic(sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%s", t.Text).At(t.Pos))
		}
		p.Params = max(p.Params, n)
		return &ast.Param{Pos: pos, Number: n}
	case p.AtVariable():
		return p.Variable()
	case t.Kind == token.Variable || token.Niladic[t.Key] && p.Ahead(1).Key != "(":
		return &ast.Call{Name: ast.Name{{Pos: pos, Text: p.Advance().Text}}}
	case p.Is("USER") && !p.Is("USER", ".") && !p.Is("USER", "("):
		p.Advance()
		return &ast.Call{Name: ast.Name{{Pos: pos, Text: "CURRENT_USER"}}}
	case p.Dialect.Has(dialect.FreesTSQLWords) && (p.Is("CURRENT_TIME") || p.Is("LOCALTIME") || p.Is("CURRENT_ROLE")):
		return &ast.Call{Name: ast.Name{p.Label()}}
	case p.AtQuery(p.At):
		return &ast.Subquery{Pos: pos, Query: token.Parenthesized(p, p.Query)}
	case p.Is("("):
		return p.fields(p.rowOrExpr())
	case p.Is("{"):
		return p.odbcEscape()
	case p.Is("ARRAY", "[") || p.Is("ARRAY", "("):
		return p.array()
	case p.Accept("ROW", "("):
		row := &ast.Row{Pos: pos, Items: token.List(p, p.Expr)}
		p.Expect(")")
		return row
	case p.Accept("NEXT", "VALUE", "FOR"):
		p.NoteTSQL()
		parts := list.Map(p.Name(), func(part ast.Ident) string { return `"` + strings.ReplaceAll(part.Text, `"`, `""`) + `"` })
		p.Refuse("OVER")
		return builtin(pos, "nextval", &ast.Literal{Pos: pos, Kind: ast.StringLiteral, Text: strings.Join(parts, ".")})
	case p.Accept("NULL"):
		return &ast.Literal{Pos: pos}
	case p.AcceptAny("TRUE", "FALSE"):
		return &ast.Literal{Pos: pos, Kind: ast.BoolLiteral, Text: t.Key}
	case p.Accept("DEFAULT"):
		return &ast.Default{Pos: pos}
	case p.Is("EXISTS", "(") && p.Accept("EXISTS"):
		return &ast.Exists{Pos: pos, Query: token.Parenthesized(p, p.Query)}
	case p.Accept("CASE"):
		return p.caseExpr(pos)
	case t.Kind == token.Word && p.Ahead(1).Kind == token.String && types.IsName(t.Text),
		p.Is("TIMESTAMP", "WITH", "TIME", "ZONE") || p.Is("TIMESTAMP", "WITHOUT", "TIME", "ZONE"):
		return p.typedLiteral()
	case t.Kind == token.Word && p.Ahead(1).Key == "(":
		if e := p.specialCall(); e != nil {
			return e
		}
	}
	if !p.MayName(t) {
		p.Fail()
	}
	name := p.Name()
	switch {
	case p.Accept(".", "*"):
		return &ast.Star{Pos: pos, Table: name}
	case p.Is("("):
		return p.call(name)
	}
	return &ast.ColumnRef{Name: name}
}

// case = CASE [ expr ] WHEN expr THEN expr { WHEN expr THEN expr } [ ELSE expr ] END
func (p *Parser) caseExpr(pos ast.Pos) ast.Expr {
	c := &ast.Case{Pos: pos}
	if !p.Is("WHEN") {
		c.Operand = p.Expr()
	}
	for p.Expect("WHEN"); ; {
		condition := p.Expr()
		p.Expect("THEN")
		c.Whens = append(c.Whens, ast.When{Condition: condition, Result: p.Expr()})
		if !p.Accept("WHEN") {
			break
		}
	}
	if p.Accept("ELSE") {
		c.Else = p.Expr()
	}
	p.Expect("END")
	return c
}

// typedLiteral = type string | INTERVAL string [ unit ]
func (p *Parser) typedLiteral() ast.Expr {
	t := p.TypeName()
	if p.Peek().Kind != token.String {
		p.Fail()
	}
	text := &ast.Literal{Pos: p.Pos(), Kind: ast.StringLiteral, Text: p.Advance().Text}
	unit := p.Peek().Text
	if t.Name == "interval" && p.AcceptAny("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND") {
		p.Refuse("TO")
		text.Text += " " + unit
		if p.Is("(") {
			token.Parenthesized(p, p.Integer)
		}
	}
	return &ast.Cast{Pos: t.Pos, Operand: text, Type: t, Short: true}
}

func (p *Parser) typeArgument() int {
	if p.Accept("MAX") {
		return types.Max
	}
	return p.Integer()
}

// call = name "(" [ "*" | [ ALL | DISTINCT ] expr { "," expr } ] ")"
func (p *Parser) call(name ast.Name) *ast.Call {
	c := &ast.Call{Name: name}
	if len(name) == 1 {
		p.NoteFunction(name[0].Text)
	}
	p.Expect("(")
	c.Distinct = !p.Accept("ALL") && p.Accept("DISTINCT")
	if c.Star = !c.Distinct && p.Accept("*"); !c.Star && !p.Is(")") {
		c.Args = token.List(p, p.Expr)
	}
	p.nullTreatment(c)
	if p.Accept("ORDER", "BY") {
		c.OrderBy = token.List(p, p.orderItem)
	}
	p.Expect(")")
	if p.Accept("WITHIN", "GROUP") {
		p.Expect("(", "ORDER", "BY")
		c.OrderBy = token.List(p, p.orderItem)
		p.Expect(")")
	}
	p.analyticClauses(c)
	return c
}

// specialCall parses the functions whose arguments are not a plain list, or returns nil.
func (p *Parser) specialCall() ast.Expr {
	word, pos := p.Peek().Key, p.Pos()
	switch word {
	case "LEFT", "RIGHT":
		return p.call(ast.Name{p.Label()})
	case "CAST", "TRY_CAST", "CONVERT", "TRY_CONVERT", "PARSE", "TRY_PARSE":
		p.NoteFunction(word)
		p.Advance()
		return token.Parenthesized(p, func() ast.Expr { return p.cast(pos, word) })
	case "MAKE_INTERVAL":
		return p.makeInterval()
	case "EXTRACT", "SUBSTRING", "POSITION", "TRIM", "OVERLAY":
		c := &ast.Call{Name: ast.Name{p.Label()}}
		p.Expect("(")
		p.keywordArguments(c, word)
		p.Expect(")")
		return c
	}
	return nil
}

// cast = expr AS type [ USING culture ] | type "," expr [ "," style ]
func (p *Parser) cast(pos ast.Pos, word string) ast.Expr {
	c := &ast.Cast{Pos: pos, Try: strings.HasPrefix(word, "TRY_")}
	if !strings.HasSuffix(word, "CONVERT") {
		c.Operand = p.Expr()
		p.Expect("AS")
		c.Type, c.Parse = p.TypeName(), strings.HasSuffix(word, "PARSE")
		if c.Parse && p.Accept("USING") {
			c.Style = p.Expr()
		} else if c.Parse {
			c.Style = &ast.Literal{Pos: pos, Kind: ast.StringLiteral, Text: "en-US"}
		}
		return c
	}
	c.Type = p.TypeName()
	p.Expect(",")
	c.Operand = p.Expr()
	if p.Accept(",") {
		c.Style = p.Expr()
	}
	return c
}

// keywordArguments = part FROM x | x FROM start [ FOR length ] | needle IN x | [ BOTH | LEADING | TRAILING ] [ chars ] FROM x
func (p *Parser) keywordArguments(c *ast.Call, word string) {
	switch word {
	case "POSITION":
		c.Args = []ast.Expr{p.Value()}
		p.Expect("IN")
		c.Args = append(c.Args, p.Value())
	case "TRIM":
		if side := map[string]string{"BOTH": "TRIM", "LEADING": "LTRIM", "TRAILING": "RTRIM"}[p.Peek().Key]; side != "" {
			p.Advance()
			c.Name[0].Text = side
		}
		if !p.Is("FROM") {
			c.Args = token.List(p, p.Expr)
		}
		if p.Accept("FROM") {
			c.Args = append([]ast.Expr{p.Expr()}, c.Args...)
		}
	default:
		for c.Args = []ast.Expr{p.Expr()}; p.AcceptAny(",", "PLACING", "FROM", "FOR"); {
			if p.Tokens[p.At-1].Key == "FOR" && len(c.Args) == 1 {
				c.Args = append(c.Args, &ast.Literal{Pos: p.Pos(), Kind: ast.NumberLiteral, Text: "1"})
			}
			c.Args = append(c.Args, p.Expr())
		}
	}
}
