package definition

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	for _, command := range []ast.StorageCommand{ast.ShowSpaceUsed, ast.ShowPartitionStats, ast.DropCleanBuffers, ast.FreeProcCache} {
		define(inspect(command), "DBCC "+string(command))
	}
	define((*Parser).diagnose, "DBCC")
}

// diagnose = word [ "(" expr { "," expr } ")" ] [ WITH word { "," word } ]
func (p *Parser) diagnose(start ast.Start) ast.Statement {
	s := &ast.Diagnose{Start: start, Command: strings.ToUpper(p.Label().Text)}
	if p.Accept("(") {
		for more := !p.Is(")"); more; more = p.Accept(",") {
			s.Args = append(s.Args, p.Expr())
		}
		p.Expect(")")
	}
	for more := p.Accept("WITH"); more; more = p.Accept(",") {
		p.Label()
	}
	return s
}

// inspect = [ "(" ( name | string ) ")" ] [ WITH NO_INFOMSGS ]
func inspect(command ast.StorageCommand) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.Inspect{Start: start, Command: command}
		switch {
		case command == ast.ShowPartitionStats, command == ast.ShowSpaceUsed && p.Is("("):
			s.Table = token.Parenthesized(p, p.quotedName)
		case p.Accept("("): // which nodes: they share one cache
			p.AcceptAny("COMPUTE", "ALL")
			p.Expect(")")
		}
		p.Accept("WITH", "NO_INFOMSGS")
		return s
	}
}

// quotedName is a name that may stand whole in single or double quotes.
func (p *Parser) quotedName() ast.Name {
	t := p.Peek()
	if t.Kind != token.String && (t.Kind != token.Quoted || p.Src[t.Pos] != '"' || p.Ahead(1).Key == ".") {
		return p.Name()
	}
	name := token.ObjectName(p.Advance().Text)
	if name == nil {
		panic(sqlerr.New(sqlerr.Syntax, "%q is not the name of a table", sqlerr.Excerpt(t.Text)).At(t.Pos))
	}
	for i := range name {
		name[i].Pos = ast.Pos(t.Pos)
	}
	return name
}
