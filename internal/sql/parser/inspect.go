package parser

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() {
	for _, command := range []ast.StorageCommand{ast.ShowSpaceUsed, ast.ShowPartitionStats, ast.DropCleanBuffers, ast.FreeProcCache} {
		define(inspect(command), "DBCC "+string(command))
	}
}

// inspect = [ "(" ( name | string ) ")" ] [ WITH NO_INFOMSGS ]
func inspect(command ast.StorageCommand) production {
	return func(p *parser, start ast.Start) ast.Statement {
		s := &ast.Inspect{Start: start, Command: command}
		switch {
		case command == ast.ShowPartitionStats, command == ast.ShowSpaceUsed && p.is("("):
			s.Table = parenthesized(p, p.quotedName)
		case p.accept("("): // which nodes: they share one cache
			p.acceptAny("COMPUTE", "ALL")
			p.expect(")")
		}
		p.accept("WITH", "NO_INFOMSGS")
		return s
	}
}

// quotedName is a name that may stand whole in single or double quotes.
func (p *parser) quotedName() ast.Name {
	t := p.peek()
	if t.kind != stringToken && (t.kind != quotedToken || p.src[t.pos] != '"' || p.ahead(1).key == ".") {
		return p.name()
	}
	name := ObjectName(p.advance().text)
	if name == nil {
		panic(sqlerr.New(sqlerr.Syntax, "%q is not the name of a table", sqlerr.Excerpt(t.text)).At(t.pos))
	}
	for i := range name {
		name[i].Pos = ast.Pos(t.pos)
	}
	return name
}
