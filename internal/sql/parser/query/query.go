package query

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser/token"
)

var continuesQuery = token.WordSet(") UNION EXCEPT INTERSECT ORDER LIMIT OFFSET")

// AtQuery reports whether token i is a "(" around a query. After "((SELECT 1)"
// the next token tells a query from an expression or a join.
func (p *Parser) AtQuery(i int) bool {
	for ; p.Tokens[i].Key == "("; i++ {
		switch inner := p.Tokens[i+1]; {
		case inner.Key == "SELECT" || inner.Key == "WITH" || inner.Key == "VALUES":
			return true
		case inner.Closer == 0 || !continuesQuery[p.Tokens[inner.Closer+1].Key]:
			return false
		}
	}
	return false
}

// Query = [ with ] queryAfterWith
func (p *Parser) Query() *ast.Query {
	defer p.Ascend(p.Depth)
	p.Descend()
	pos := p.Pos()
	return p.queryAfterWith(pos, p.with())
}

// StoredQuery is the query of a view or an inline function.
func (p *Parser) StoredQuery() *ast.Query {
	p.inStoredQuery = true
	defer func() { p.inStoredQuery = false }()
	return p.Query()
}

// with = [ WITH name [ columns ] AS "(" query ")" { "," ... } ]
func (p *Parser) with() []ast.CTE {
	if !p.Accept("WITH") {
		return nil
	}
	recursive := p.Ahead(1).IsName() && p.Accept("RECURSIVE")
	return token.List(p, func() ast.CTE {
		cte := ast.CTE{Name: p.Ident(), Columns: p.ColumnList(), Recursive: recursive}
		p.Expect("AS")
		_ = p.Accept("MATERIALIZED") || p.Accept("NOT", "MATERIALIZED")
		if p.Is("(", "INSERT") || p.Is("(", "UPDATE") || p.Is("(", "DELETE") || p.Is("(", "MERGE") {
			p.Unsupported("a statement that changes data inside WITH")
		}
		cte.Query = token.Parenthesized(p, p.Query)
		return cte
	})
}

// queryAfterWith = intersection { ( UNION | EXCEPT ) [ ALL ] intersection } [ ORDER BY ... ] limit
func (p *Parser) queryAfterWith(pos ast.Pos, with []ast.CTE) *ast.Query {
	q := &ast.Query{Pos: pos, With: with}
	branches := &branchParser{Parser: p, query: q}
	intersection := func() ast.Body { return p.setOperation(branches.branch, ast.Intersect) }
	q.Body = p.setOperation(intersection, ast.Union, ast.Except)
	if q.OrderBy == nil { // or else the last branch has read both
		if p.Accept("ORDER", "BY") {
			q.OrderBy = token.List(p, p.orderItem)
		}
		q.Limit = p.limit()
	}
	if p.Is("FOR", "XML") {
		panic(sqlerr.Unsupported("FOR XML").At(p.Peek().Pos).Hint("To join values into one string, use STRING_AGG."))
	} else if p.Is("FOR", "JSON") {
		p.Unsupported("FOR JSON")
	}
	return q
}

// A branchParser parses the operands of one query's set operations.
type branchParser struct {
	*Parser
	query      *ast.Query
	count      int
	anyOrdered bool
}

var setOperators = token.WordSet("UNION EXCEPT INTERSECT")

// branch = queryPrimary | select ORDER BY ... limit
//
// As in T-SQL, the ORDER BY after the last branch is that branch's own if it has TOP and the query
// is in parentheses or stored. So it is if an earlier branch has its own. Otherwise it is the whole query's.
func (p *branchParser) branch() ast.Body {
	body := p.queryPrimary()
	p.count++
	s, ok := body.(*ast.Select)
	if !ok || !p.Accept("ORDER", "BY") {
		return body
	}
	order, limit := token.List(p.Parser, p.orderItem), p.limit()
	hasTop, isLast := s.Top.Count != nil, !setOperators[p.Peek().Key]
	isLimited := hasTop || limit != (ast.Limit{})
	switch {
	case !isLast && !isLimited:
		panic(p.Unexpected().Hint("ORDER BY goes after the last branch, unless its own has TOP or OFFSET."))
	case !isLast, isLimited && p.anyOrdered, hasTop && p.count > 1 && (p.Is(")") || p.inStoredQuery):
		p.anyOrdered = true
		return &ast.Query{Pos: s.Pos, Body: s, OrderBy: order, Limit: limit}
	}
	p.query.OrderBy, p.query.Limit = order, limit
	return body
}

func (p *Parser) setOperation(operand func() ast.Body, ops ...ast.SetOperator) ast.Body {
	defer p.Ascend(p.Depth)
	body := operand()
	for chain := (*ast.SetOperation)(nil); ; {
		pos, op := p.Pos(), ast.SetOperator(p.Peek().Key)
		if op != ops[0] && op != ops[len(ops)-1] {
			return body
		}
		p.Advance()
		all := !p.Accept("DISTINCT") && p.Accept("ALL")
		if chain == nil || chain.Op != op || chain.All != all || op != ast.Union {
			p.Descend()
			chain = &ast.SetOperation{Pos: pos, Op: op, All: all, Operands: []ast.Body{body}}
		}
		chain.Operands, body = append(chain.Operands, operand()), chain
	}
}

// queryPrimary = select | VALUES row { "," row } | "(" query ")"
func (p *Parser) queryPrimary() ast.Body {
	pos := p.Pos()
	switch {
	case p.Is("("):
		return token.Parenthesized(p, p.Query)
	case p.Accept("VALUES"):
		return &ast.Values{Pos: pos, Rows: token.List(p, func() []ast.Expr { return token.ParenthesizedList(p, p.Expr) })}
	}
	return p.selectBody()
}

// select = SELECT [ ALL | DISTINCT [ ON "(" exprs ")" ] ] [ top ] items [ INTO name ] [ FROM from ] [ WHERE expr ]
// groupBy [ HAVING expr ] namedWindows
func (p *Parser) selectBody() *ast.Select {
	s := &ast.Select{Pos: p.Pos()}
	p.Expect("SELECT")
	if s.Distinct = !p.Accept("ALL") && p.Accept("DISTINCT"); s.Distinct && p.Accept("ON") {
		s.Distinct, s.DistinctOn = false, token.ParenthesizedList(p, p.Expr)
	}
	s.Top = p.top()
	s.Items = token.List(p, p.selectItem)
	if p.Accept("INTO") {
		s.Into = p.into()
	}
	if p.Accept("FROM") {
		s.From = p.from()
	}
	s.Where = p.Condition("WHERE")
	s.GroupBy = p.groupBy()
	s.Having = p.Condition("HAVING")
	s.Windows = p.namedWindows()
	return s
}

// Condition = [ keyword expr ]
func (p *Parser) Condition(keyword string) ast.Expr {
	if !p.Accept(keyword) {
		return nil
	}
	return p.Expr()
}

// top = [ TOP ( number | param | "(" expr ")" ) [ PERCENT ] [ WITH TIES ] ]
func (p *Parser) top() (limit ast.Limit) {
	if p.atColumnNamedTop() || !p.Accept("TOP") {
		return limit
	}
	if p.Peek().Kind == token.Word {
		p.Fail()
	}
	return ast.Limit{Count: p.primary(), Percent: p.Accept("PERCENT"), WithTies: p.Accept("WITH", "TIES")}
}

// limit = { LIMIT ( expr | ALL ) | OFFSET expr [ ROWS ] | FETCH ( FIRST | NEXT ) [ expr ] ROWS ( ONLY | WITH TIES ) }
func (p *Parser) limit() (limit ast.Limit) {
	for {
		switch {
		case p.Accept("LIMIT", "ALL"):
		case limit.Count == nil && p.Accept("LIMIT"):
			limit.Count, limit.CountMayBeNull = p.Value(), true
		case limit.Skip == nil && p.Accept("OFFSET"):
			limit.Skip = p.Value()
			limit.SkipMayBeNull = !p.AcceptAny("ROW", "ROWS")
		case limit.Count == nil && (p.Accept("FETCH", "FIRST") || p.Accept("FETCH", "NEXT")):
			limit.Count = &ast.Literal{Pos: p.Pos(), Kind: ast.NumberLiteral, Text: "1"}
			if !p.Is("ROW") && !p.Is("ROWS") {
				limit.Count = p.Value()
			}
			p.AcceptAny("ROW", "ROWS")
			if limit.WithTies = p.Accept("WITH", "TIES"); !limit.WithTies {
				p.Expect("ONLY")
			}
		default:
			return limit
		}
	}
}

// orderItem = expr [ ASC | DESC ] [ NULLS ( FIRST | LAST ) ]
func (p *Parser) orderItem() ast.OrderItem {
	item := ast.OrderItem{Expr: p.Expr(), Descending: !p.Accept("ASC") && p.Accept("DESC")}
	item.NullsFirst = p.Accept("NULLS", "FIRST") || !p.Accept("NULLS", "LAST") && item.Descending == p.Dialect.Has(dialect.NullsSortHighest)
	return item
}

// selectItem = "*" | expr [ [ AS ] alias ] | alias "=" expr
func (p *Parser) selectItem() ast.SelectItem {
	pos := p.Pos()
	if p.Accept("*") {
		return ast.SelectItem{Expr: &ast.Star{Pos: pos}}
	}
	if p.AtVariableAssignment() {
		return p.VariableAssignment()
	}
	first := p.Peek()
	named := p.Dialect.Has(dialect.EqualsNamesColumn) && (first.IsName() || first.IsString()) && p.Ahead(1).Key == "=" && !quantifiers[p.Ahead(2).Key]
	item := ast.SelectItem{Expr: p.Expr()}
	explicit := p.Accept("AS")
	switch {
	case p.Peek().IsString():
		item.Alias = p.Advance().Text
	case explicit || p.AtAlias() || p.MayName(p.Peek()) && (p.Ahead(1).Key == "," || p.Ahead(1).Key == "FROM"):
		item.Alias = p.Label().Text
	case named:
		item.Alias = first.Text
		if e, ok := item.Expr.(*ast.Binary); ok && first.IsName() {
			item.Comparison = &ast.Binary{Pos: e.Pos, Op: e.Op, Left: e.Left, Right: e.Right}
		}
		dropAssignment(&item.Expr)
	}
	return item
}

var quantifiers = token.WordSet("ANY SOME ALL")

// AtAlias reports whether the next token may be an alias with no AS.
func (p *Parser) AtAlias() bool { return p.Peek().IsName() && !token.NotAlias[p.Peek().Key] }

// dropAssignment removes the "alias =" that an expression starts with. It was
// parsed as a comparison, so it lies on the tree's left edge.
func dropAssignment(e *ast.Expr) {
	for {
		switch node := (*e).(type) {
		case *ast.Binary:
			switch node.Left.(type) {
			case *ast.ColumnRef, *ast.Literal, *ast.Call:
				*e = node.Right
				return
			}
			e = &node.Left
		case *ast.Logical:
			e = &node.Operands[0]
		case *ast.Is:
			e = &node.Left
		case *ast.Between:
			e = &node.Operand
		case *ast.In:
			e = &node.Operand
		case *ast.Like:
			e = &node.Operand
		case *ast.Quantified:
			e = &node.Operand
		case *ast.AnyElement:
			e = &node.Operand
		default:
			return
		}
	}
}
