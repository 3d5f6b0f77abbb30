package parser

import "mppd/internal/sql/ast"

func init() {
	define((*parser).createMaterialized, "CREATE MATERIALIZED VIEW")
	define((*parser).alterMaterialized, "ALTER MATERIALIZED VIEW")
	define(drop(ast.ViewObject), "DROP MATERIALIZED VIEW")
	define(func(p *parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.ShowViewOverhead{Start: start, Name: parenthesized(p, p.quotedName)})
	}, "DBCC PDW_SHOWMATERIALIZEDVIEWOVERHEAD")
	define(func(p *parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.DropResultCache{Start: start})
	}, "DBCC DROPRESULTSETCACHE")
	define(func(p *parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.ShowResultCache{Start: start})
	}, "DBCC SHOWRESULTCACHESPACEUSED")
}

// quietly = [ WITH NO_INFOMSGS ]
func (p *parser) quietly(command ast.Statement) ast.Statement {
	p.accept("WITH", "NO_INFOMSGS")
	return command
}

// createMaterialized = name [ columns ] [ WITH "(" option { "," option } ")" ] AS query
// option = DISTRIBUTION "=" distribution | FOR_APPEND
func (p *parser) createMaterialized(start ast.Start) ast.Statement {
	s := &ast.CreateMaterialized{CreateView: ast.CreateView{Start: start, Name: p.name(), Columns: p.columnList()}}
	if p.accept("WITH", "(") {
		for more := true; more; more = p.accept(",") {
			if !p.accept("FOR_APPEND") {
				p.expect("DISTRIBUTION")
				p.distribution(&s.Options)
			}
		}
		p.expect(")")
	}
	p.expect("AS")
	s.Query = p.query()
	s.Text = p.source(s.Query.Pos)
	return s
}

// alterMaterialized = name ( REBUILD | DISABLE )
func (p *parser) alterMaterialized(start ast.Start) ast.Statement {
	s := &ast.AlterMaterialized{Start: start, Name: p.name(), Disable: p.accept("DISABLE")}
	if !s.Disable {
		p.expect("REBUILD")
	}
	return s
}
