package query

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

// DataStatement = [ with ] ( query | insert | update | delete | merge )
func (p *Parser) DataStatement(start ast.Start) (statement ast.Statement) {
	with := p.with()
	switch {
	case p.Accept("INSERT"):
		statement = p.insert(start, with)
	case p.Accept("UPDATE"):
		statement = p.update(start, with)
	case p.Accept("DELETE"):
		statement = p.delete(start, with)
	case p.Accept("MERGE"):
		statement = p.merge(start, with)
	case p.Is("SELECT") || p.Is("VALUES") || p.Is("("):
		statement = selectInto(p.queryAfterWith(start.Pos, with))
	default:
		p.Fail()
	}
	p.Refuse("FOR")
	return statement
}

// selectInto turns a query whose first SELECT has INTO into the CTAS that it stands for.
func selectInto(q *ast.Query) ast.Statement {
	for body := q.Body; ; {
		switch first := body.(type) {
		case *ast.SetOperation:
			body = first.Operands[0]
			continue
		case *ast.Query:
			body = first.Body
			continue
		case *ast.Select:
			if name := first.Into; name != nil {
				first.Into = nil
				return &ast.CreateTable{Start: ast.Start{Pos: q.Pos}, Name: name, Query: q}
			}
		}
		return q
	}
}

// insert = INSERT [ top ] [ INTO ] name [ AS ident ] hints [ columns ] [ OVERRIDING SYSTEM VALUE ] output
// ( query | DEFAULT VALUES ) conflict returning
func (p *Parser) insert(start ast.Start, with []ast.CTE) ast.Statement {
	top := p.top()
	p.Accept("INTO")
	s := &ast.Insert{Start: start, With: with, Table: p.Name()}
	if p.Accept("AS") {
		s.Alias = p.Ident()
	}
	p.tableHints()
	if p.Is("(") && !p.AtQuery(p.At) { // T-SQL ignores a qualifier here
		s.Columns = token.ParenthesizedList(p, func() ast.Ident { return p.Name().Last() })
	}
	if p.Is("EXEC") || p.Is("EXECUTE") {
		panic(sqlerr.Unsupported("INSERT ... EXEC").At(p.Peek().Pos).Hint("Have the procedure or dynamic SQL do the INSERT itself."))
	}
	s.Overrides = p.Accept("OVERRIDING", "SYSTEM", "VALUE")
	p.output(&s.Returning)
	if top.Count != nil {
		s.Source = &ast.Query{Pos: p.Pos(), Body: p.Query(), Limit: top}
	} else if !p.Accept("DEFAULT", "VALUES") {
		s.Source = p.Query()
	}
	s.Conflict = p.conflict()
	p.returning(&s.Returning)
	return s
}

// conflict = [ ON CONFLICT [ columns | ON CONSTRAINT ident ] DO ( NOTHING | UPDATE SET assignments [ WHERE expr ] ) ]
func (p *Parser) conflict() *ast.Conflict {
	c := &ast.Conflict{Pos: p.Pos()}
	if !p.Accept("ON", "CONFLICT") {
		return nil
	}
	c.Columns = p.ColumnList()
	if c.Columns == nil && p.Accept("ON", "CONSTRAINT") {
		c.Constraint = p.Ident()
	}
	p.Refuse("WHERE")
	p.Expect("DO")
	if p.Accept("NOTHING") {
		return c
	}
	if c.Columns == nil && c.Constraint.Text == "" {
		panic(p.Unexpected().Hint("DO UPDATE needs the columns of a key, as in ON CONFLICT (id)."))
	}
	p.Expect("UPDATE", "SET")
	c.Set, c.Where = p.assignments(), p.Condition("WHERE")
	return c
}

// output = [ OUTPUT selectItem { "," selectItem } ]
func (p *Parser) output(r *ast.Returning) {
	if !p.Accept("OUTPUT") {
		return
	}
	*r = ast.Returning{Items: token.List(p, p.selectItem), IsOutput: true}
	if p.Is("INTO") {
		p.Unsupported("OUTPUT INTO")
	}
}

// returning = [ RETURNING selectItem { "," selectItem } ]
func (p *Parser) returning(r *ast.Returning) {
	if !r.IsOutput && p.Accept("RETURNING") {
		r.Items = token.List(p, p.selectItem)
	}
}

// update = UPDATE [ top ] table SET assignment { "," assignment } output [ FROM from ] [ WHERE expr ] returning
func (p *Parser) update(start ast.Start, with []ast.CTE) ast.Statement {
	s := &ast.Change{Start: start, With: with, Top: p.top(), Target: p.table(p.Name())}
	p.Expect("SET")
	s.Set = p.assignments()
	return p.changeSource(s)
}

var compoundAssignments = token.WordSet("+= -= *= /= %= &= |= ^=")

// assignments = ( assignment | "(" names ")" "=" "(" exprs ")" ) { "," ... }
func (p *Parser) assignments() []ast.Assignment {
	return slices.Concat(token.List(p, func() (set []ast.Assignment) {
		if !p.Is("(") {
			return []ast.Assignment{p.assignment()}
		}
		columns := token.ParenthesizedList(p, p.Name)
		p.Expect("=")
		p.Accept("ROW")
		if p.AtQuery(p.At) {
			p.Unsupported("setting several columns from one subquery")
		}
		at, values := p.Peek().Pos, token.ParenthesizedList(p, p.Expr)
		if len(values) != len(columns) {
			panic(sqlerr.New(sqlerr.Syntax, "SET has %d values for %d columns", len(values), len(columns)).At(at))
		}
		for i, column := range columns {
			set = append(set, ast.Assignment{Column: column, Value: values[i]})
		}
		return set
	})...)
}

// assignment = name ( "=" | "+=" | ... ) expr
func (p *Parser) assignment() ast.Assignment {
	if p.AtVariable() {
		p.Unsupported("setting a variable in UPDATE")
	}
	column := p.Name()
	if op := p.Peek(); compoundAssignments[op.Key] {
		p.Advance()
		value := &ast.Binary{Pos: ast.Pos(op.Pos), Op: op.Key[:1], Left: &ast.ColumnRef{Name: column}, Right: p.Expr()}
		return ast.Assignment{Column: column, Value: value}
	}
	p.Expect("=")
	return ast.Assignment{Column: column, Value: p.Expr()}
}

// delete = DELETE [ top ] [ FROM ] table output [ ( FROM | USING ) from ] [ WHERE expr ] returning
func (p *Parser) delete(start ast.Start, with []ast.CTE) ast.Statement {
	s := &ast.Change{Start: start, With: with, Top: p.top()}
	p.Accept("FROM")
	s.Target = p.table(p.Name())
	return p.changeSource(s)
}

func (p *Parser) changeSource(s *ast.Change) ast.Statement {
	p.output(&s.Returning)
	if p.AcceptAny("FROM", "USING") {
		s.From = p.from()
	}
	s.Where = p.Condition("WHERE")
	p.returning(&s.Returning)
	return s
}
