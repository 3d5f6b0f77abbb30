package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/jsonfn"
	"mppd/internal/sql/plan"
)

// An expansion is calls of table functions that advance in step.
type expansion struct {
	steps   []function.Step
	args    []*expr.Expr
	columns []*expr.Column
}

// expand adds a call to x, and returns the call's columns.
func (b *Binder) expand(x *expansion, f *function.Table, args []*expr.Expr, at ast.Node) []*expr.Column {
	args = b.TableArguments(f.Name, args, at)
	f = f.For(expr.Types(args))
	wanted, err := f.Resolve(expr.Types(args))
	ast.Must(at, err)
	args = b.CoerceAll(args, wanted, at)
	for _, c := range f.Columns(wanted) {
		if c.Type == types.Text {
			c.Type = b.TextType()
		}
		x.columns = append(x.columns, b.Maker.New(c.Name, c.Type))
	}
	x.steps, x.args = append(x.steps, function.Step{Function: f, Args: len(args)}), append(x.args, args...)
	return x.columns[len(x.columns)-len(f.Columns(wanted)):]
}

// over returns input, with each row joined to the rows of the calls.
func (x *expansion) over(input plan.Node) plan.Node {
	if x.steps == nil {
		return input
	}
	return &plan.TableFunction{Unary: plan.Over(input), Function: function.InStep(x.steps), Args: x.args, Columns: x.columns}
}

// setCall binds a table function in a select list. One with several columns gives a record.
func (b *Binder) setCall(k *Block, f *function.Table, call *ast.Call) *expr.Expr {
	if k.Clause != "" || !k.deferring {
		panic(sqlerr.Unsupported("%s outside FROM and the select list", call.Name).At(call.Offset()))
	}
	args := b.exprs(k, call.Args)
	if expr.Uses(args...).Overlaps(expr.SetOf(k.sets.columns...)) {
		panic(sqlerr.Unsupported("a set-returning function in the argument of another").At(call.Offset()))
	}
	var values []*expr.Expr
	var fields []types.Field
	for _, c := range b.expand(&k.sets, f, args, call) {
		values, fields = append(values, c.Ref()), append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	if len(values) == 1 {
		return values[0]
	}
	return typing.RetypedCall(b.Builtin("ROW", call, values...), types.RecordOf(fields...))
}

// tableCall binds a function in FROM. A scalar one gives one row.
func (b *Binder) tableCall(k *Block, call *ast.TableCall) {
	k.Clause = "FROM"
	var fields []plan.Field
	var declared []function.TableColumn
	if call.With != nil {
		fields = b.openJSON(k, call)
	} else if f := function.LookupTable(call.Last().Text); f != nil {
		node := b.expandInFrom(k, f, call)
		k.Node, declared = node, node.Function.Columns(expr.Types(node.Args))
		for _, c := range node.Columns {
			fields = append(fields, plan.Field{Name: c.Name, Column: c})
		}
	} else {
		value := b.Expr(k, call.Call)
		node, columns := plan.Materialize(b.Maker, k.Node, value)
		k.Node, fields = node, []plan.Field{{Name: strings.ToLower(call.Last().Text), Column: columns[0]}}
	}
	if alias := call.Alias.Name.Text; alias != "" && call.With == nil && (len(fields) == 1 || len(fields) == 2 && call.Ordinality) {
		fields[0].Name = alias // as in PostgreSQL, the alias names a lone column too
	}
	k.Columns = Show(fields, "", call.Last().Text, call.Alias)
	for i := len(call.Alias.Columns); i < len(declared); i++ {
		k.Columns[i].otherName = cmp.Or(declared[i].OtherName, declared[i].Name)
	}
}

func (b *Binder) expandInFrom(k *Block, f *function.Table, call *ast.TableCall) *plan.TableFunction {
	var x expansion
	if args := b.exprs(k, call.Args); f.Name == "UNNEST" && len(args) > 1 {
		for one := range slices.Chunk(args, 1) {
			b.expand(&x, f, one, call)
		}
	} else {
		b.expand(&x, f, args, call)
	}
	f = function.InStep(x.steps)
	if call.Ordinality {
		f, x.columns = f.WithOrdinality(), append(x.columns, b.Maker.New("ordinality", types.BigInt))
	}
	return &plan.TableFunction{Unary: plan.Over(k.Node), Function: f, Args: x.args, Columns: x.columns}
}

// openJSON binds OPENJSON ... WITH: a row for each record, and a path into it for each column.
func (b *Binder) openJSON(k *Block, call *ast.TableCall) (fields []plan.Field) {
	if function.LookupTable(call.Last().Text) != function.LookupTable("OPENJSON") {
		panic(ast.ErrorAt(call, sqlerr.Syntax, "only OPENJSON takes WITH and a list of columns"))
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
		text := b.Builtin(reader, c.Name, records.Columns[0].Ref(), expr.Const(b.TextType(), types.Value{Bytes: path}))
		value := b.Convert(text, b.TypeNamed(c.Type), convert.Explicit, c.Name.Text, c.Name)
		column := b.Maker.New(c.Name.Text, value.Type)
		definitions = append(definitions, plan.Definition{Column: column, Value: value})
		fields = append(fields, plan.Field{Name: c.Name.Text, Column: column})
	}
	k.Node = plan.Define(records, definitions...)
	return fields
}
