package definition

import (
	"slices"

	"mppd/internal/sql/ast"
)

func init() { define((*Parser).comment, "COMMENT ON") }

var commentedKinds = []ast.ObjectKind{
	ast.DatabaseObject, ast.SchemaObject, ast.TableObject, ast.ViewObject, ast.SequenceObject, ast.ProcedureObject, ast.FunctionObject,
	ast.ColumnObject, ast.IndexObject, ast.ConstraintObject,
}

// comment = ( [ MATERIALIZED ] kind name [ "(" types ")" ] | CONSTRAINT ident ON name ) IS ( string | NULL )
func (p *Parser) comment(start ast.Start) ast.Statement {
	p.Accept("MATERIALIZED")
	s := &ast.Comment{Start: start, Kind: ast.ObjectKind(p.Peek().Key)}
	if !slices.Contains(commentedKinds, s.Kind) {
		p.Unsupported("COMMENT ON " + p.Peek().Text)
	}
	p.Advance()
	s.Name = p.Name()
	switch {
	case s.Kind == ast.ConstraintObject:
		p.Expect("ON")
		s.Table = p.Name()
	case s.Kind == ast.ColumnObject && len(s.Name) == 1:
		panic(p.Unexpected().Hint("A column is named as table.column."))
	case p.Is("("): // no two routines have one name
		p.SkipParenthesized()
	}
	p.Expect("IS")
	if p.Peek().IsString() {
		s.Text = p.Advance().Text
	} else {
		p.Expect("NULL")
	}
	return s
}
