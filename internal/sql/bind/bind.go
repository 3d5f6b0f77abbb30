// Package bind turns syntax trees into plans: it resolves names, gives every
// expression a type, and rejects what has no meaning.
//
// A subquery becomes a lateral join, which the optimizer removes. Inside the
// package an error is a panic, which the exported functions return.
package bind

import (
	"slices"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/mask"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Catalog is what the binder needs to know of a database.
type Catalog interface {
	Externals
	Guard
	Database() *schema.Database
	// Relation finds a table or view.
	Relation(name ast.Name) (*schema.Entry, error)
	// TakesIdentityValues reports whether IDENTITY_INSERT is on for a table.
	TakesIdentityValues(table *schema.Table) bool
	// Dialect is that of the statement.
	Dialect() dialect.Dialect
	// DateOrder is how the session reads a date such as 01/02/2003.
	DateOrder() calendar.Order
	// Zone is the session's, or nil for UTC.
	Zone() *time.Location
	// Find finds any object, or returns nil.
	Find(name ast.Name) (*schema.Entry, error)
	// Sequence finds one, or that of an IDENTITY column, or returns nil.
	Sequence(name ast.Name) *schema.Sequence
	VariableType(name string) (types.Type, error)
	// Checkpoint panics if the statement has been cancelled.
	Checkpoint()
	// Within returns the catalog as the text of a view or function sees it.
	Within(module schema.Object, d dialect.Dialect) Catalog
}

// Limits on one statement, views included.
const (
	maxSources      = 10_000
	maxColumns      = 4096
	maxTableColumns = 1024
	maxViews        = 32 // nested
)

// Binder binds the queries and expressions of one statement. Packages dml and ddl build statements of them.
type Binder struct {
	Catalog Catalog
	*typing.Checker
	ctes    *cte // the innermost in scope
	Views   []schema.ID
	sources int
	// locals is set inside a function. programs has the head of each that is not inlined.
	locals   locals
	programs map[schema.ID]expr.Head
	// places has the position of each column reference, for grouping errors.
	places map[*expr.Expr]ast.Node

	Hints  ast.Hints
	Target target
	// tracing is set while the target is being bound.
	tracing bool

	masks                 mask.Set
	filtered, joinsHidden bool
}

// A Relation is a bound query.
type Relation struct {
	Node   plan.Node
	Fields []plan.Field
}

// Run calls bind with a new binder, and returns as an error what that panics with.
func Run[T any](catalog Catalog, params []types.Type, bind func(*Binder) T) (result T, err error) {
	defer sqlerr.Recover(&err)
	b := &Binder{Catalog: catalog, places: map[*expr.Expr]ast.Node{}}
	b.Checker = &typing.Checker{
		Dialect: catalog.Dialect(), Collation: catalog.Database().Collation, Params: slices.Clone(params), Maker: new(expr.ColumnMaker),
	}
	b.masks = mask.Set{}
	return bind(b), nil
}

// Finish returns a relation as a whole query, with its masks on.
func (b *Binder) Finish(r Relation) *plan.Query {
	for i, t := range b.Params {
		if t.IsUnknown() {
			b.Params[i] = b.TextType()
		}
	}
	if write, ok := r.Node.(*plan.Write); ok && r.Fields != nil {
		returned := b.MaskFields(Relation{write.Input, r.Fields})
		write.Input, write.Returned, r.Fields = returned.Node, plan.FieldColumns(returned.Fields), returned.Fields
	} else {
		r = b.MaskFields(r)
	}
	for i, f := range r.Fields {
		if f.Name == unnamed && b.Dialect.Has(dialect.UnnamedColumnsEmpty) {
			r.Fields[i].Name = ""
		}
	}
	return &plan.Query{
		Root: r.Node, Fields: r.Fields, Params: b.Params, Columns: b.Maker,
		Masked: len(b.masks) > 0, Filtered: b.filtered, JoinsHidden: b.joinsHidden,
	}
}

// stored binds text from the catalog. Offsets in it mean nothing to the client, so an error points at its use.
func stored[T any](use ast.Node, what string, bind func() T) (result T) {
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		result = bind()
		return nil
	}()
	if err != nil {
		panic(sqlerr.From(err).Unplaced().At(use.Offset()).Where("%s", what))
	}
	return result
}
