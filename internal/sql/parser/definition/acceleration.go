package definition

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*Parser).createMaterialized, "CREATE MATERIALIZED VIEW")
	define((*Parser).alterMaterialized, "ALTER MATERIALIZED VIEW")
	define((*Parser).refreshMaterialized, "REFRESH MATERIALIZED VIEW")
	define(drop(ast.ViewObject), "DROP MATERIALIZED VIEW")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.ShowViewOverhead{Start: start, Name: token.Parenthesized(p, p.quotedName)})
	}, "DBCC PDW_SHOWMATERIALIZEDVIEWOVERHEAD")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.DropResultCache{Start: start})
	}, "DBCC DROPRESULTSETCACHE")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return p.quietly(&ast.ShowResultCache{Start: start})
	}, "DBCC SHOWRESULTCACHESPACEUSED")
}

// quietly = [ WITH NO_INFOMSGS ]
func (p *Parser) quietly(command ast.Statement) ast.Statement {
	p.Accept("WITH", "NO_INFOMSGS")
	return command
}

// createMaterialized = [ IF NOT EXISTS ] name [ columns ] [ WITH "(" option { "," option } ")" ] AS query [ WITH [ NO ] DATA ]
// option = DISTRIBUTION "=" distribution | FOR_APPEND | viewDialect
func (p *Parser) createMaterialized(start ast.Start) ast.Statement {
	s := &ast.CreateMaterialized{IfNotExists: p.Accept("IF", "NOT", "EXISTS")}
	s.CreateView = ast.CreateView{Start: start, Name: p.Name(), Columns: p.ColumnList()}
	if p.Accept("WITH", "(") {
		for more := true; more; more = p.Accept(",") {
			if p.Accept("DIALECT") {
				s.Dialect = p.viewDialect()
			} else if !p.Accept("FOR_APPEND") {
				p.Expect("DISTRIBUTION")
				p.distribution(&s.Options)
			}
		}
		p.Expect(")")
	}
	p.viewQuery(&s.CreateView, (*Parser).Query)
	_ = p.Accept("WITH", "DATA") || p.Accept("WITH", "NO", "DATA") // it is always current
	return s
}

// alterMaterialized = [ IF EXISTS ] name ( REBUILD | DISABLE | alterObject )
func (p *Parser) alterMaterialized(start ast.Start) ast.Statement {
	ifExists, name := p.Accept("IF", "EXISTS"), p.Name()
	if s := p.alterObject(start, name, ifExists); s != nil {
		return s
	}
	s := &ast.AlterMaterialized{Start: start, Name: name, Disable: p.Accept("DISABLE")}
	if !s.Disable {
		p.Expect("REBUILD")
	}
	return s
}

// refreshMaterialized = [ CONCURRENTLY ] name [ WITH DATA ]
func (p *Parser) refreshMaterialized(start ast.Start) ast.Statement {
	p.Accept("CONCURRENTLY")
	s := &ast.AlterMaterialized{Start: start, Name: p.Name(), OnlyIfDisabled: true}
	p.Accept("WITH", "DATA")
	return s
}
