package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// locals is what each variable of a function stands for at some point of its body, by folded name.
type locals map[string]*expr.Expr

// Type resolves the name of a type.
func Type(catalog Catalog, name ast.TypeName) (types.Type, error) {
	return Run(catalog, nil, func(b *Binder) types.Type { return b.TypeNamed(name) })
}

// CheckFunction binds the body of a function that the catalog already holds, so that it may call itself.
func CheckFunction(catalog Catalog, s *ast.CreateRoutine, f *schema.Routine) error {
	_, err := Run(catalog, nil, func(b *Binder) bool {
		var args []*expr.Expr
		for _, p := range f.Params {
			args = append(args, b.Maker.New(p.Name, p.Type).Ref())
		}
		k := &Block{Node: plan.OneRow()}
		defer b.enter(k, f, args, s)()
		if s.Query != nil {
			NamedFields(b.Query(s.Query, nil).Fields, nil, s.Query)
		} else {
			b.scalarBody(k, f, s, args)
		}
		return true
	})
	return err
}

func (b *Binder) variable(v *ast.Variable) *expr.Expr {
	name := collate.FoldName(v.Text)
	if e := b.locals[name]; e != nil {
		return e
	}
	if len(b.Views) > 0 {
		panic(ast.ErrorAt(v, sqlerr.UndefinedParameter, "a view cannot use variable %s", v.Text))
	}
	t, err := b.Catalog.VariableType(v.Text)
	ast.Must(v, err)
	return expr.New(expr.Head{Op: expr.OpCall, Type: t, Function: function.ReadVariable}, expr.Const(types.Text, types.Value{Bytes: name}))
}

// findFunction returns the user's function that a call names, with its syntax tree.
func (b *Binder) findFunction(call *ast.Call, kind schema.RoutineKind) (*schema.Routine, *ast.CreateRoutine) {
	entry, err := b.Catalog.Find(call.Name)
	ast.Must(call, err)
	if entry == nil || entry.Routine == nil {
		panic(unknownFunction(call.Name))
	}
	if entry.Routine.Kind != kind || call.Star || call.Distinct {
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s cannot be called here", call.Name).
			Hint("A scalar function belongs in an expression, a table function in FROM, and a procedure after EXEC."))
	}
	if kind == schema.TableFunction {
		b.Require(schema.Select, entry.Routine.Object, call)
	} else {
		b.Require(schema.Execute, entry.Routine.Object, call)
	}
	definition, err := parser.Routine(entry.Routine.Text, entry.Routine.Dialect)
	ast.Must(call, err)
	return entry.Routine, definition
}

func (b *Binder) arguments(k *Block, call *ast.Call, f *schema.Routine, definition *ast.CreateRoutine) []*expr.Expr {
	if len(call.Args) != len(f.Params) {
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "%s takes %d arguments, not %d", call.Name, len(f.Params), len(call.Args)))
	}
	args := make([]*expr.Expr, len(call.Args))
	for i, arg := range call.Args {
		value := arg
		if _, ok := arg.(*ast.Default); ok {
			value = &ast.Literal{}
			if given := definition.Params[i].Default; given != nil {
				value = given.Scalars()[0]
			}
		}
		args[i] = b.Coerce(b.Expr(k, value), f.Params[i].Type, arg)
	}
	return args
}

// enter sets the binder inside a function, where none of the caller's names are seen, until leave is called.
func (b *Binder) enter(k *Block, f *schema.Routine, args []*expr.Expr, use ast.Node) (leave func()) {
	b.sources++
	if len(b.Views) >= maxViews || b.sources > maxSources {
		panic(ast.ErrorAt(use, sqlerr.TooComplex, "functions are nested more than %d deep, or called too many times", maxViews))
	}
	ctes, views, catalog, around, columns, outer := b.ctes, b.Views, b.Catalog, b.locals, k.Columns, k.outer
	b.ctes, b.Views, b.Catalog, b.locals = nil, append(b.Views, f.ID), b.Catalog.Within(f.Object, f.Dialect), locals{}
	k.Columns, k.outer = nil, nil
	for i, p := range f.Params {
		b.locals[collate.FoldName(p.Name)] = args[i]
	}
	leaveDialect := b.InDialect(f.Dialect)
	return func() {
		leaveDialect()
		b.ctes, b.Views, b.Catalog, b.locals, k.Columns, k.outer = ctes, views, catalog, around, columns, outer
	}
}

// usesArguments reports whether part of a function's body differs for each of its caller's rows.
func (b *Binder) usesArguments(root plan.Node) bool {
	for _, value := range b.locals {
		if len(plan.Mentioned(root, expr.Uses(value))) > 0 {
			return true
		}
	}
	return false
}

// scalarFunction binds a call of a user's function.
func (b *Binder) scalarFunction(k *Block, call *ast.Call) *expr.Expr {
	f, definition := b.findFunction(call, schema.ScalarFunction)
	args := b.arguments(k, call, f, definition)
	if !definition.Reads {
		return b.scalarCall(k, call, f, definition, args)
	}
	args = expr.Map(args, func(arg *expr.Expr) *expr.Expr { return b.computedOnce(k, arg) }) // it must be inlined
	return b.sharedWithKey(k, f.ID, args, func() *expr.Expr { return b.scalarCall(k, call, f, definition, args) })
}

func (b *Binder) scalarCall(k *Block, call *ast.Call, f *schema.Routine, definition *ast.CreateRoutine, args []*expr.Expr) *expr.Expr {
	defer b.enter(k, f, args, call)()
	return stored(call, "function "+f.QualifiedName(), func() *expr.Expr { return b.scalarBody(k, f, definition, args) })
}

func (b *Binder) scalarBody(k *Block, f *schema.Routine, definition *ast.CreateRoutine, args []*expr.Expr) (result *expr.Expr) {
	present := expr.True
	if definition.NullOnNullInput {
		present = expr.And(expr.Map(args, expr.NotNull)...)
		defer k.OnlyIf(present)()
	}
	recursive := slices.Contains(b.Views[:len(b.Views)-1], f.ID)
	if !definition.Loops && !recursive && !slices.ContainsFunc(args, (*expr.Expr).IsVolatile) {
		result = b.inline(k, f, definition)
	}
	if result == nil {
		result = expr.New(b.program(f, definition), args...)
	}
	return expr.When(present, result)
}

// isTableFunction reports whether a name in FROM is that of a user's function.
func (b *Binder) isTableFunction(name ast.Name) bool {
	entry, _ := b.Catalog.Find(name)
	return entry != nil && entry.Routine != nil && (len(name) > 1 || function.LookupTable(name.Last().Text) == nil)
}

// tableFunction binds a user's function in FROM, as a view whose variables are the arguments.
func (b *Binder) tableFunction(k *Block, call *ast.TableCall) {
	f, definition := b.findFunction(call.Call, schema.TableFunction)
	k.Clause = "FROM"
	args := b.arguments(k, call.Call, f, definition)
	for i, arg := range args {
		if arg.IsVolatile() {
			column := b.Maker.New(f.Params[i].Name, arg.Type)
			k.Node, args[i] = plan.Define(k.Node, plan.Definition{Column: column, Value: arg}), column.Ref()
		}
	}
	leave := b.enter(k, f, args, call)
	r := stored(call, "function "+f.QualifiedName(), func() Relation { return b.Query(definition.Query, k) })
	leave()
	if len(k.Node.Output()) > 0 { // the arguments have subqueries
		r.Node = &plan.Join{Kind: plan.Inner, Left: k.Node, Right: r.Node, Lateral: true}
	}
	k.Node, k.Columns = r.Node, Show(r.Fields, f.Schema, call.Last().Text, call.Alias)
}
