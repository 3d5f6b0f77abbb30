package query

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

// from = joined { "," [ LATERAL ] joined }
func (p *Parser) from() ast.Source {
	defer p.Ascend(p.Depth)
	source := p.joined()
	for ; p.Is(","); p.Descend() {
		pos := ast.Pos(p.Advance().Pos)
		source = &ast.Join{Pos: pos, Left: source, Lateral: p.Accept("LATERAL"), Right: p.joined()}
	}
	return source
}

// joined = source { join | pivot | unpivot }
func (p *Parser) joined() ast.Source { return p.joinsAfter(p.fromItem()) }

// join = CROSS JOIN source | ( CROSS | OUTER ) APPLY source | [ NATURAL ] kind JOIN [ LATERAL ] joined ( ON expr | USING columns )
func (p *Parser) joinsAfter(left ast.Source) ast.Source {
	defer p.Ascend(p.Depth)
	for {
		p.Descend()
		j := &ast.Join{Pos: p.Pos(), Left: left, Natural: p.Accept("NATURAL")}
		switch {
		case p.Accept("CROSS", "JOIN"):
			j.Lateral, j.Right = p.Accept("LATERAL"), p.fromItem()
		case p.Accept("CROSS", "APPLY"):
			j.Lateral, j.Right = true, p.fromItem()
		case p.Accept("OUTER", "APPLY"):
			j.Kind, j.Lateral, j.Right = ast.LeftJoin, true, p.fromItem()
		case p.joinKind(j):
			j.Lateral, j.Right = p.Accept("LATERAL"), p.fromItem()
			if j.Natural {
				break
			}
			j.Right = p.joinsAfter(j.Right)
			if p.Accept("USING") {
				j.Using = token.ParenthesizedList(p, p.Ident)
			} else {
				p.Expect("ON")
				j.On = p.Expr()
			}
		case p.Is("PIVOT"):
			left = p.pivot(left)
			continue
		case p.Is("UNPIVOT"):
			left = p.unpivot(left)
			continue
		default:
			return left
		}
		left = j
	}
}

var joinKinds = map[string]ast.JoinKind{"INNER": ast.InnerJoin, "LEFT": ast.LeftJoin, "RIGHT": ast.RightJoin, "FULL": ast.FullJoin}

// kind = [ ( INNER | ( LEFT | RIGHT | FULL ) [ OUTER ] ) [ hint ] ] JOIN
func (p *Parser) joinKind(j *ast.Join) bool {
	kind, ok := joinKinds[p.Peek().Key]
	if !ok && !j.Natural {
		return p.Accept("JOIN")
	}
	j.Kind = kind
	if ok {
		p.Advance()
	}
	p.Accept("OUTER")
	p.AcceptAny("HASH", "LOOP", "MERGE", "REMOTE", "REDUCE", "REPLICATE", "REDISTRIBUTE")
	p.Expect("JOIN")
	return true
}

// source = "(" query ")" alias | "(" from ")" | call [ WITH ORDINALITY ] alias | table
func (p *Parser) fromItem() ast.Source {
	pos := p.Pos()
	switch {
	case p.AtQuery(p.At):
		return &ast.Derived{Pos: pos, Query: token.Parenthesized(p, p.Query), Alias: p.alias()}
	case p.Is("("):
		defer p.Ascend(p.Depth)
		p.Descend()
		return token.Parenthesized(p, p.from)
	case p.Is("OPENROWSET", "("):
		return p.openRowset()
	case p.Peek().Kind == token.Variable:
		p.Unsupported("a table variable")
	}
	name := p.Name()
	if p.Is("(") && !p.atBareHint() {
		return p.tableCall(name)
	}
	return p.table(name)
}

// table = name alias sample hints
func (p *Parser) table(name ast.Name) *ast.Table {
	p.tableHints()
	t := &ast.Table{Name: name, Alias: p.alias(), Sample: p.sample()}
	p.tableHints()
	return t
}

// hints = [ WITH "(" ... ")" | "(" hint ")" ]
func (p *Parser) tableHints() {
	if p.atBareHint() || p.Is("WITH", "(") && p.Accept("WITH") {
		p.NoteTSQL()
		p.SkipParenthesized()
	}
}

// alias = [ [ AS ] ident [ columns ] ]
func (p *Parser) alias() (alias ast.Alias) {
	if p.Accept("AS") || p.AtAlias() {
		alias.Name = p.Label()
	} else if p.Is("[") && p.Ahead(2).Key == "]" { // with no space before it, the lexer took it for a subscript
		p.Advance()
		alias.Name = p.Label()
		p.Advance()
	}
	if alias.Name.Text != "" && !p.atBareHint() {
		alias.Columns = p.ColumnList()
	}
	return alias
}

// bareHints may be written without WITH.
var bareHints = token.WordSet(`NOLOCK READUNCOMMITTED READCOMMITTED REPEATABLEREAD READPAST ROWLOCK PAGLOCK TABLOCK TABLOCKX UPDLOCK XLOCK NOEXPAND`)

func (p *Parser) atBareHint() bool { return p.Is("(") && bareHints[p.Ahead(1).Key] }
