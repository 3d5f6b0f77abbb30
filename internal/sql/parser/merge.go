package parser

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// merge = MERGE [ INTO ] table USING joined ON expr mergeClause { mergeClause }
func (p *parser) merge(start ast.Start, with []ast.CTE) ast.Statement {
	if p.is("TOP") {
		p.unsupported("TOP in MERGE")
	}
	p.accept("INTO")
	s := &ast.Merge{Start: start, With: with, Target: p.table(p.name())}
	p.expect("USING")
	s.Source = p.joined()
	p.expect("ON")
	s.On = p.expr()
	exhausted := map[ast.Match]bool{}
	for s.Clauses == nil || p.is("WHEN") {
		clause := p.mergeClause()
		if exhausted[clause.Match] {
			panic(sqlerr.New(sqlerr.Syntax, "no row can reach this WHEN: an earlier one of its kind has no condition").At(clause.Offset()))
		}
		s.Clauses, exhausted[clause.Match] = append(s.Clauses, clause), clause.Condition == nil
	}
	p.refuse("OUTPUT")
	return s
}

// mergeClause = WHEN [ NOT ] MATCHED [ BY ( TARGET | SOURCE ) ] [ AND expr ] THEN ( UPDATE SET ... | DELETE | INSERT ... | DO NOTHING )
func (p *parser) mergeClause() ast.MergeClause {
	c := ast.MergeClause{Pos: p.pos()}
	p.expect("WHEN")
	switch {
	case p.accept("NOT", "MATCHED", "BY", "SOURCE"):
		c.Match = ast.TargetOnly
	case p.accept("NOT", "MATCHED"):
		p.accept("BY", "TARGET")
		c.Match = ast.SourceOnly
	default:
		p.expect("MATCHED")
	}
	c.Condition = p.condition("AND")
	p.expect("THEN")
	switch {
	case p.accept("DO", "NOTHING"):
	case c.Match == ast.SourceOnly:
		p.expect("INSERT")
		c.Action, c.Columns = ast.DoInsert, p.columnList()
		if !p.accept("DEFAULT", "VALUES") {
			p.expect("VALUES")
			c.Values = parenthesizedList(p, p.expr)
		}
	case p.accept("DELETE"):
		c.Action = ast.DoDelete
	default:
		p.expect("UPDATE", "SET")
		c.Action, c.Set = ast.DoUpdate, p.assignments()
	}
	return c
}
