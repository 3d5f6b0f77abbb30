package parser

import "mppd/internal/sql/ast"

// groupBy = [ GROUP BY groupingItem { "," groupingItem } [ WITH ( ROLLUP | CUBE ) ] ]
func (p *parser) groupBy() []ast.Expr {
	if !p.accept("GROUP", "BY") {
		return nil
	}
	if p.is("ALL") {
		p.unsupported("GROUP BY ALL")
	}
	pos, items := p.pos(), list(p, p.groupingItem)
	for _, kind := range []ast.GroupingKind{ast.Rollup, ast.Cube} {
		if p.accept("WITH", string(kind)) {
			return []ast.Expr{&ast.Grouping{Pos: pos, Kind: kind, Items: items}}
		}
	}
	return items
}

// groupingItem = ( ROLLUP | CUBE | GROUPING SETS ) "(" groupingItems ")" | "(" ")" | expr [ WITH "(" DISTRIBUTED_AGG ")" ]
func (p *parser) groupingItem() ast.Expr {
	defer p.ascend(p.depth)
	p.descend()
	pos := p.pos()
	switch {
	case p.is("ROLLUP", "(") || p.is("CUBE", "("):
		return &ast.Grouping{Pos: pos, Kind: ast.GroupingKind(p.advance().key), Items: parenthesizedList(p, p.expr)}
	case p.accept("GROUPING", "SETS"):
		return &ast.Grouping{Pos: pos, Kind: ast.GroupingSets, Items: parenthesizedList(p, p.groupingItem)}
	case p.accept("(", ")"):
		return &ast.Row{Pos: pos}
	}
	key := p.expr()
	p.accept("WITH", "(", "DISTRIBUTED_AGG", ")")
	return key
}

// rowOrExpr = "(" expr { "," expr } ")"
func (p *parser) rowOrExpr() ast.Expr {
	pos, items := p.pos(), parenthesizedList(p, p.expr)
	if len(items) == 1 {
		return items[0]
	}
	return &ast.Row{Pos: pos, Items: items}
}

// pivot = PIVOT "(" call FOR name IN "(" value { "," value } ")" ")" alias
func (p *parser) pivot(source ast.Source) ast.Source {
	s := &ast.Pivot{Pos: p.pos(), Source: source}
	p.expect("PIVOT", "(")
	s.Aggregate = p.call(p.name())
	p.expect("FOR")
	s.For = p.name()
	p.expect("IN")
	s.Values = parenthesizedList(p, func() ast.Ident {
		if kind := p.peek().kind; kind == stringToken || kind == nationalToken || kind == numberToken {
			return ast.Ident{Pos: p.pos(), Text: p.advance().text}
		}
		return p.ident()
	})
	p.expect(")")
	s.Alias = p.alias()
	return s
}

// unpivot = UNPIVOT "(" ident FOR ident IN "(" ident { "," ident } ")" ")" alias
func (p *parser) unpivot(source ast.Source) ast.Source {
	s := &ast.Unpivot{Pos: p.pos(), Source: source}
	p.expect("UNPIVOT", "(")
	s.Value = p.ident()
	p.expect("FOR")
	s.For = p.ident()
	p.expect("IN")
	s.Columns = parenthesizedList(p, func() ast.Ident { return p.name().Last() })
	p.expect(")")
	s.Alias = p.alias()
	return s
}

// sample = [ TABLESAMPLE [ SYSTEM | BERNOULLI ] "(" value [ PERCENT | ROWS ] ")" [ REPEATABLE "(" expr ")" ] ]
func (p *parser) sample() *ast.Sample {
	pos := p.pos()
	if !p.accept("TABLESAMPLE") {
		return nil
	}
	p.acceptAny("SYSTEM", "BERNOULLI")
	p.expect("(")
	s := &ast.Sample{Pos: pos, Size: p.value(), Rows: !p.accept("PERCENT") && p.accept("ROWS")}
	p.expect(")")
	if p.accept("REPEATABLE") {
		s.Seed = parenthesized(p, p.expr)
	}
	return s
}
