package statement

import (
	"reflect"
	"slices"
	"testing"

	"mppd/internal/control/planner"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/schema"
)

// A request has only settings and a database.
type request struct {
	Request
	readOnlyTransaction, readOnlyDatabase bool
}

func (r request) Settings() *settings.Effect {
	return &settings.Effect{ReadOnly: r.readOnlyTransaction}
}
func (r request) Database() *schema.Database { return &schema.Database{ReadOnly: r.readOnlyDatabase} }
func (request) Args() planner.Arguments      { return planner.Arguments{Types: []types.Type{types.Int}} }

func TestCheckWritable(t *testing.T) {
	for r, refused := range map[request][]Access{
		{}:                          nil,
		{readOnlyDatabase: true}:    {WritesDatabase},
		{readOnlyTransaction: true}: {WritesDatabase, WritesServer},
	} {
		for access := range WritesServer + 1 {
			err := CheckWritable(r, access)
			if (err != nil) != slices.Contains(refused, access) || err != nil && sqlerr.From(err).Code != sqlerr.ReadOnlyTransaction {
				t.Errorf("access %d in %+v gives %v", access, r, err)
			}
		}
	}
}

// register does so for the length of a test, and reports whether the handler was taken.
func register(t *testing.T, h Handler[*ast.Kill]) (isTaken bool) {
	t.Cleanup(func() { delete(handlers, reflect.TypeFor[*ast.Kill]()) })
	defer func() { isTaken = recover() == nil }()
	Register(h)
	return
}

func TestRegister(t *testing.T) {
	refuse := func(Request, *ast.Kill) error { return sqlerr.New(sqlerr.InsufficientPrivilege, "refused") }
	whole := Handler[*ast.Kill]{Authorize: refuse, Run: As("KILL", func(Request, *ast.Kill) error { return nil })}
	if register(t, Handler[*ast.Kill]{Run: whole.Run}) || register(t, Handler[*ast.Kill]{Authorize: refuse}) {
		t.Fatal("a handler needs both Authorize and Run")
	}
	if first, second := register(t, whole), register(t, whole); !first || second {
		t.Fatal("a kind of statement has exactly one handler")
	}
	steps, err := parser.Script("   KILL 'SID1'", dialect.Mixed.Only())
	if err != nil {
		t.Fatal(err)
	}
	s, r := steps[0].Statement, request{}
	h := HandlerOf(s)
	if offset, _ := sqlerr.From(h.Authorize(r, s)).Offset(); offset != 3 {
		t.Errorf("the refusal points at %d", offset)
	}
	if done, err := h.Run(r, s); done != Done("KILL") || err != nil {
		t.Errorf("it completes as %+v (%v)", done, err)
	}
	if d, err := h.Describe(r, s); !slices.Equal(d.Params, r.Args().Types) || d.Fields != nil || err != nil {
		t.Errorf("by default it is described as %+v (%v)", d, err)
	}
	if _, err := h.Explain(r, s, false); err == nil || sqlerr.From(err).Code != sqlerr.FeatureNotSupported {
		t.Errorf("by default EXPLAIN gives %v", err)
	}
}
