package query

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

// merge = MERGE [ INTO ] table USING joined ON expr mergeClause { mergeClause } output returning
func (p *Parser) merge(start ast.Start, with []ast.CTE) ast.Statement {
	if p.Is("TOP") {
		p.Unsupported("TOP in MERGE")
	}
	p.Accept("INTO")
	s := &ast.Merge{Start: start, With: with, Target: p.table(p.Name())}
	p.Expect("USING")
	s.Source = p.joined()
	p.Expect("ON")
	s.On = p.Expr()
	exhausted := map[ast.Match]bool{}
	for s.Clauses == nil || p.Is("WHEN") {
		clause := p.mergeClause()
		if exhausted[clause.Match] {
			panic(sqlerr.New(sqlerr.Syntax, "no row can reach this WHEN: an earlier one of its kind has no condition").At(clause.Offset()))
		}
		s.Clauses, exhausted[clause.Match] = append(s.Clauses, clause), clause.Condition == nil
	}
	p.output(&s.Returning)
	p.returning(&s.Returning)
	return s
}

// mergeClause = WHEN [ NOT ] MATCHED [ BY ( TARGET | SOURCE ) ] [ AND expr ] THEN ( UPDATE SET ... | DELETE | INSERT ... | DO NOTHING )
func (p *Parser) mergeClause() ast.MergeClause {
	c := ast.MergeClause{Pos: p.Pos()}
	p.Expect("WHEN")
	switch {
	case p.Accept("NOT", "MATCHED", "BY", "SOURCE"):
		c.Match = ast.TargetOnly
	case p.Accept("NOT", "MATCHED"):
		p.Accept("BY", "TARGET")
		c.Match = ast.SourceOnly
	default:
		p.Expect("MATCHED")
	}
	c.Condition = p.Condition("AND")
	p.Expect("THEN")
	switch {
	case p.Accept("DO", "NOTHING"):
	case c.Match == ast.SourceOnly:
		p.Expect("INSERT")
		c.Action, c.Columns = ast.DoInsert, p.ColumnList()
		if !p.Accept("DEFAULT", "VALUES") {
			p.Expect("VALUES")
			c.Values = token.ParenthesizedList(p, p.Expr)
		}
	case p.Accept("DELETE"):
		c.Action = ast.DoDelete
	default:
		p.Expect("UPDATE", "SET")
		c.Action, c.Set = ast.DoUpdate, p.assignments()
	}
	return c
}
