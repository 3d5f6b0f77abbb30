package resultcache

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// Reasons is a set of reasons not to cache a result.
type Reasons int

// The reasons, with the values that sys.dm_pdw_exec_requests shows.
const (
	OffForDatabase   Reasons = 1
	OffForSession    Reasons = 2
	NoTable          Reasons = 4
	RowSecurity      Reasons = 8
	SpecialTable     Reasons = 16
	Nondeterministic Reasons = 32
	TooLarge         Reasons = 64
	Masking          Reasons = 256
)

// Outcome is Hit, Miss, or minus the Reasons.
type Outcome int

// The outcomes of a query that may be cached.
const (
	Miss Outcome = iota
	Hit
)

// Outcome returns that of a query with these reasons.
func (r Reasons) Outcome() Outcome { return Outcome(-r) }

// Dependencies is what the result of a bound statement depends on.
type Dependencies struct {
	Reasons     Reasons
	definitions []*schema.Entry
	tables      []schema.ID
}

// Bind binds a statement, and finds its dependencies.
func Bind(c bind.Catalog, bindWith func(bind.Catalog) (*plan.Query, error)) (*plan.Query, *Dependencies, error) {
	b := &Dependencies{}
	query, err := bindWith(recordingCatalog{c, b})
	if err != nil {
		return nil, nil, err
	}
	b.examine(query.Root)
	for _, cte := range plan.CTEs(query.Root) {
		b.examine(cte.Root)
	}
	b.add(NoTable, b.tables == nil && b.Reasons&SpecialTable == 0)
	b.add(RowSecurity, query.Filtered)
	b.add(Masking, query.Masked)
	return query, b, nil
}

func (b *Dependencies) add(reason Reasons, applies bool) {
	if applies {
		b.Reasons |= reason
	}
}

func (b *Dependencies) examine(root plan.Node) {
	for node := range plan.All(root) {
		switch n := node.(type) {
		case *plan.Scan:
			b.tables = append(b.tables, n.Table.ID)
			b.add(SpecialTable, n.Table.Session != 0 || n.Files != nil)
		case *plan.Stream:
			b.add(SpecialTable, true)
		}
		for _, e := range node.Exprs() {
			b.add(Nondeterministic, (*e).Any(varies))
		}
	}
}

// varies reports whether e may differ between two runs with the same Key.
func varies(e *expr.Expr) bool {
	return e.Op == expr.OpCall && (e.Program != nil || e.Function.Function.Volatility >= function.Stable)
}

func (b *Dependencies) versions(in *manifest.Snapshot) []uint64 {
	versions := make([]uint64, len(b.tables))
	for i, id := range b.tables {
		versions[i] = in.Table(id).Version()
	}
	return versions
}

// A recordingCatalog is a catalog that notes each definition that it gives out.
type recordingCatalog struct {
	bind.Catalog
	dependencies *Dependencies
}

func (w recordingCatalog) note(entry *schema.Entry, err error) (*schema.Entry, error) {
	w.dependencies.definitions = append(w.dependencies.definitions, entry)
	return entry, err
}

func (w recordingCatalog) Relation(name ast.Name) (*schema.Entry, error) {
	return w.note(w.Catalog.Relation(name))
}

func (w recordingCatalog) Find(name ast.Name) (*schema.Entry, error) {
	return w.note(w.Catalog.Find(name))
}

// Allowance counts columns that are withheld from the reader as masked.
func (w recordingCatalog) Allowance(p schema.Permission, o schema.Object) schema.Allowance {
	allowance := w.Catalog.Allowance(p, o)
	w.dependencies.add(Masking, p == schema.Select && !allowance.All())
	return allowance
}

func (w recordingCatalog) Within(module schema.Object, d dialect.Dialect) bind.Catalog {
	return recordingCatalog{w.Catalog.Within(module, d), w.dependencies}
}

func (w recordingCatalog) Trusted() bind.Catalog {
	return recordingCatalog{w.Catalog.Trusted(), w.dependencies}
}
