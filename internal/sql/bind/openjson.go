package bind

import (
	"strconv"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/jsonfn"
	"mppd/internal/sql/plan"
)

// openJSON binds OPENJSON ... WITH: a row for each record, and a path into it for each column.
func (b *binder) openJSON(k *block, call *ast.TableCall) (fields []plan.Field) {
	if function.LookupTable(call.Last().Text) != function.LookupTable("OPENJSON") {
		panic(errorAt(call, sqlerr.Syntax, "only OPENJSON takes WITH and a list of columns"))
	}
	records := b.expandInFrom(k, jsonfn.Records, call)
	var definitions []plan.Definition
	for _, c := range call.With {
		reader, path := "JSON_VALUE", "$."+strconv.Quote(c.Name.Text)
		if c.AsJSON {
			reader = "JSON_QUERY"
		}
		if c.Path != "" {
			path = c.Path
		}
		text := b.builtin(reader, c.Name, records.Columns[0].Ref(), expr.Const(b.text(), types.Value{Bytes: path}))
		value := b.convert(text, b.typeNamed(c.Type), convert.Explicit, c.Name.Text, c.Name)
		column := b.maker.New(c.Name.Text, value.Type)
		definitions = append(definitions, plan.Definition{Column: column, Value: value})
		fields = append(fields, plan.Field{Name: c.Name.Text, Column: column})
	}
	k.node = plan.Define(records, definitions...)
	return fields
}

// markJSON gives a result of JSON_QUERY or JSON_MODIFY the type json, so that it is not quoted again.
func markJSON(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpCall || e.Function.Function.Name != "JSON_QUERY" && e.Function.Function.Name != "JSON_MODIFY" {
		return e
	}
	head := e.Head
	head.Type.Domain = types.DomainJSON
	return expr.New(head, e.Args...)
}
