package eval

import (
	"bytes"
	"unicode/utf8"

	"mppd/internal/data/kernel"
	"mppd/internal/data/like"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
)

type likeTest struct {
	arena       *vector.Arena
	args        []Expr
	typ         types.Type
	blanksCount bool

	pattern *like.Pattern // the last that was compiled, and its source
	text    []byte
	escape  rune
}

func (c compiler) like(e *expr.Expr) tester {
	text, compile := e.Args[0], c.expr
	if text.Type.Collation.IgnoresCase() && changesCase(text) {
		compile = c.caseless
	}
	args := append([]Expr{compile(text)}, c.exprs(e.Args[1:])...)
	return &likeTest{arena: c.Scratch, args: args, typ: text.Type, blanksCount: e.BlanksCount}
}

func (t *likeTest) test(b *vector.Batch) (holds, unknown kernel.Mask, err error) {
	args := make([]*vector.Vector, len(t.args), 3)
	for i, arg := range t.args {
		if args[i], err = Flat(t.arena, arg, b); err != nil {
			return nil, nil, err
		}
	}
	holds = t.arena.AllRows(b.Len)
	unknown = withoutNulls(t.arena, holds, args...)
	for row := range holds.All() {
		if err := t.compile(args, row); err != nil {
			return nil, nil, err
		}
		if args[1].Const && args[len(args)-1].Const {
			holds.And(t.pattern.Rows(t.arena, args[0]))
			break
		}
		holds[row/64] &^= uint64(kernel.Bit(!t.pattern.Match(args[0].Bytes(row)))) << (row % 64)
	}
	return holds, unknown, nil
}

func (t *likeTest) compile(args []*vector.Vector, row int) (err error) {
	text, escape := args[1].Bytes(row), like.NoEscape
	if len(args) > 2 {
		if utf8.RuneCount(args[2].Bytes(row)) > 1 {
			return sqlerr.New(sqlerr.InvalidEscape, "the ESCAPE of LIKE must be one character")
		}
		escape, _ = utf8.DecodeRune(args[2].Bytes(row))
	}
	if t.pattern == nil || escape != t.escape || !bytes.Equal(text, t.text) {
		t.text, t.escape = append(t.text[:0], text...), escape
		if t.pattern, err = like.Compile(text, escape, t.typ.Collation); err == nil {
			t.pattern.BlanksCount = t.blanksCount
		}
	}
	return err
}

// A caseless is LOWER or UPPER of text that is then matched ignoring case. It leaves ASCII as it is.
type caseless struct {
	arena        *vector.Arena
	text, change Expr
}

func (c compiler) caseless(e *expr.Expr) Expr {
	text := &expr.Column{Type: e.Args[0].Type}
	change := compiler{c.Context, []*expr.Column{text}, true}.operation(expr.New(e.Head, text.Ref()))
	return caseless{c.Scratch, c.expr(e.Args[0]), change}
}

func (c caseless) Eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := Flat(c.arena, c.text, b)
	if err != nil || v.ASCII {
		return v, err
	}
	return c.change.Eval(c.arena.BatchOf(v.Len, v))
}

func changesCase(e *expr.Expr) bool {
	return e.Op == expr.OpCall && e.Program == nil && (e.Function.Function.Name == "LOWER" || e.Function.Function.Name == "UPPER")
}
