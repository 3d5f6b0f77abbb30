// Package sugar rewrites the calls and sources that are short for other syntax.
package sugar

import (
	"cmp"
	"strings"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Expand returns what a call stands for, or nil. The name is in upper case.
func Expand(name string, call *ast.Call) ast.Expr {
	resultType, kind, _ := strings.Cut(name, "_")
	if resultType != "JSON" && resultType != "JSONB" {
		return nil
	}
	w := writer(call.Offset())
	switch {
	case kind == "AGG" && len(call.Args) == 1:
		return w.aggregate(call, resultType, "[", w.json(call.Args[0]), "]")
	case kind == "OBJECT_AGG" && len(call.Args) == 2:
		object := w.cast(w.call("JSON_BUILD_OBJECT", call.Args...), "text")
		member := w.call("LEFT", w.call("SUBSTRING", object, w.number("2")), &ast.Binary{Pos: ast.Pos(w), Op: "-", Left: w.call("LENGTH", object), Right: w.number("2")})
		return w.aggregate(call, resultType, "{ ", member, " }")
	}
	return nil
}

// A writer makes nodes at one position.
type writer ast.Pos

// aggregate joins the text of each row's member between two brackets.
func (w writer) aggregate(call *ast.Call, resultType, opening string, member ast.Expr, closing string) ast.Expr {
	joined := *call
	joined.Name, joined.Args = w.call("STRING_AGG").Name, []ast.Expr{member, w.text(", ")}
	return w.cast(w.concat(w.concat(w.text(opening), &joined), w.text(closing)), strings.ToLower(resultType))
}

// json is the text of a value as JSON, which is null for NULL.
func (w writer) json(e ast.Expr) ast.Expr {
	return w.call("COALESCE", w.cast(w.call("TO_JSON", e), "text"), w.text("null"))
}

func (w writer) call(name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{Name: ast.Name{{Pos: ast.Pos(w), Text: name}}, Args: args}
}

func (w writer) cast(e ast.Expr, to string) ast.Expr {
	return &ast.Cast{Pos: ast.Pos(w), Operand: e, Type: ast.TypeName{Pos: ast.Pos(w), Name: to}, Short: true}
}

func (w writer) concat(left, right ast.Expr) ast.Expr {
	return &ast.Binary{Pos: ast.Pos(w), Op: "||", Left: left, Right: right}
}

func (w writer) text(text string) ast.Expr {
	return &ast.Literal{Pos: ast.Pos(w), Kind: ast.StringLiteral, Text: text}
}

func (w writer) number(text string) ast.Expr {
	return &ast.Literal{Pos: ast.Pos(w), Kind: ast.NumberLiteral, Text: text}
}

// SequenceRow returns the query that stands for a sequence in FROM.
func SequenceRow(s *schema.Sequence, use *ast.Table) ast.Source {
	w := writer(use.Offset())
	name := w.text(s.QuotedName())
	row := &ast.Select{Pos: ast.Pos(w), Items: []ast.SelectItem{
		{Alias: "last_value", Expr: w.call("PG_SEQUENCE_POSITION", name)},
		{Alias: "log_cnt", Expr: w.cast(w.number("0"), "bigint")},
		{Alias: "is_called", Expr: &ast.Is{Pos: ast.Pos(w), Left: w.call("PG_SEQUENCE_LAST_VALUE", name), Right: &ast.Literal{}, Distinct: true}},
	}}
	alias := use.Alias
	alias.Name = cmp.Or(alias.Name, use.Last())
	return &ast.Derived{Pos: ast.Pos(w), Query: &ast.Query{Pos: ast.Pos(w), Body: row}, Alias: alias}
}
