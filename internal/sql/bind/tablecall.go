package bind

import (
	"cmp"
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// An expansion is calls of table functions that advance in step.
type expansion struct {
	steps   []function.Step
	args    []*expr.Expr
	columns []*expr.Column
}

// expand adds a call to x, and returns the call's columns.
func (b *binder) expand(x *expansion, f *function.Table, args []*expr.Expr, at ast.Node) []*expr.Column {
	f = f.For(expr.Types(args))
	wanted, err := f.Resolve(expr.Types(args))
	check(at, err)
	args = b.coerceAll(args, wanted, at)
	for _, c := range f.Columns(wanted) {
		x.columns = append(x.columns, b.maker.New(c.Name, c.Type))
	}
	x.steps, x.args = append(x.steps, function.Step{Function: f, Args: len(args)}), append(x.args, args...)
	return x.columns[len(x.columns)-len(f.Columns(wanted)):]
}

// over returns input, with each row joined to the rows of the calls.
func (x *expansion) over(input plan.Node) plan.Node {
	if x.steps == nil {
		return input
	}
	return &plan.Expand{Unary: plan.Over(input), Function: function.InStep(x.steps), Args: x.args, Columns: x.columns}
}

// setCall binds a table function in a select list. One with several columns gives a record.
func (b *binder) setCall(k *block, f *function.Table, call *ast.Call) *expr.Expr {
	if k.clause != "" || !k.deferring {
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
	return retypedCall(b.builtin("ROW", call, values...), types.RecordOf(fields...))
}

// tableCall binds a function in FROM. A scalar one gives one row.
func (b *binder) tableCall(k *block, call *ast.TableCall) {
	k.clause = "FROM"
	var fields []plan.Field
	var declared []function.TableColumn
	if call.With != nil {
		fields = b.openJSON(k, call)
	} else if f := function.LookupTable(call.Last().Text); f != nil {
		node := b.expandInFrom(k, f, call)
		k.node, declared = node, node.Function.Columns(expr.Types(node.Args))
		for _, c := range node.Columns {
			fields = append(fields, plan.Field{Name: c.Name, Column: c})
		}
	} else {
		value := b.expr(k, call.Call)
		node, columns := plan.Materialize(b.maker, k.node, value)
		k.node, fields = node, []plan.Field{{Name: strings.ToLower(call.Last().Text), Column: columns[0]}}
	}
	if alias := call.Alias.Name.Text; alias != "" && call.With == nil && (len(fields) == 1 || len(fields) == 2 && call.Ordinality) {
		fields[0].Name = alias // as in PostgreSQL, the alias names a lone column too
	}
	k.columns = show(fields, "", call.Last().Text, call.Alias)
	for i := len(call.Alias.Columns); i < len(declared); i++ {
		k.columns[i].otherName = cmp.Or(declared[i].OtherName, declared[i].Name)
	}
}

func (b *binder) expandInFrom(k *block, f *function.Table, call *ast.TableCall) *plan.Expand {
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
		f, x.columns = f.WithOrdinality(), append(x.columns, b.maker.New("ordinality", types.BigInt))
	}
	return &plan.Expand{Unary: plan.Over(k.node), Function: f, Args: x.args, Columns: x.columns}
}
