package planner

import (
	"cmp"
	"slices"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/advisor"
	"mppd/internal/control/materialized"
	"mppd/internal/control/procedure"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
	"mppd/internal/store/manifest"
)

// Plan is a statement's steps, and what they were planned for.
type Plan struct {
	// Steps are those that were first chosen. A run takes those of Adaptive, if that is set, and may correct it.
	Steps    *step.Plan
	Adaptive atomic.Pointer[distribute.Adaptive]

	Fields  []plan.Field
	Params  []types.Type
	Key     Key
	Dialect dialect.Dialect
	Purpose Purpose
	// Overrides replaces the rows of some tables, in a plan ForView.
	Overrides materialized.Overrides
	// NeedsAdmission says that it reads a table or file, or writes rows that the statement does not list.
	NeedsAdmission bool
	// ReadsTable says that its text names a table, system view or file, even one that the steps need not read.
	ReadsTable bool

	// These are those of the plan.Query.
	Masked, Filtered, JoinsHidden bool
	// Recorded counts its runs for the advisor, and may be nil. Alone is for EXPLAIN WITH_RECOMMENDATIONS.
	Recorded, Alone *advisor.Statement
	Dependencies    *resultcache.Dependencies // of a query, if the database caches results
	// Uses has the indexes that each run reads or writes.
	Uses []activity.Use

	variables procedure.Variables
	topology  distribute.Topology
	values    []types.Value // of the parameters
	sniffed   []sniffedScan
	sizes     map[schema.ID]int64
	files     fileVersions
	reads     []schema.ID
	readsAny  bool
}

// Key is what a plan depends on, beside its text and the types of its parameters and variables.
type Key struct {
	Database  schema.ID
	Catalog   manifest.CatalogVersion
	Semantics settings.Semantics
	Security  SecurityContext
}

// SecurityContext is who a statement runs as, and with what rights.
type SecurityContext struct {
	User           schema.ID
	Permissions    manifest.CatalogVersion
	Routine        *schema.Routine // the procedure that is running, if any
	IdentityInsert schema.ID       // the table, if any
}

// suits reports whether the plan is still right, and its tables still about the same size.
func (p *Plan) suits(h Host) bool {
	if p == nil || p.Key != h.PlanKey() || !slices.Equal(p.Params, h.Args().Types) || !p.variables.SameTypes(h.Variables()) {
		return false
	}
	view := h.Txn().View()
	for id, then := range p.sizes {
		if now := view.Table(id).Rows(); 2*max(now, then) > 3*min(now, then) {
			return false
		}
	}
	return p.files.areCurrent(h)
}

// Latest returns the steps that the next run will take.
func (p *Plan) Latest() *step.Plan {
	if adaptive := p.Adaptive.Load(); adaptive != nil {
		return adaptive.Steps
	}
	return p.Steps
}

// Manifest returns the tables as the plan reads them in a snapshot.
func (p *Plan) Manifest(view *manifest.Snapshot) compute.Manifest {
	return overridden(view, p.Overrides)
}

// Covers implements store.Scope: it reports whether the plan may read a table's segments.
func (p *Plan) Covers(table schema.ID) bool { return p.readsAny || slices.Contains(p.reads, table) }

// noteReads finds Uses, and what Covers needs. Overrides are made of other tables' segments, and a system view may describe any.
func (p *Plan) noteReads() {
	p.readsAny = len(p.Overrides) > 0
	for _, s := range p.Steps.Steps {
		for node := range plan.All(s.Root) {
			p.Uses = append(p.Uses, activity.UsesOf(node)...)
			switch n := node.(type) {
			case *plan.Scan:
				p.reads = append(p.reads, n.Table.ID)
			case *plan.Stream:
				_, isView := n.Source.(plan.SystemView)
				p.readsAny = p.readsAny || isView
			}
		}
	}
}

func overridden(view *manifest.Snapshot, overrides materialized.Overrides) compute.Manifest {
	if len(overrides) == 0 {
		return view
	}
	return overlay{view, overrides}
}

type overlay struct {
	view      *manifest.Snapshot
	overrides materialized.Overrides
}

func (o overlay) Table(id schema.ID) *manifest.Table {
	return cmp.Or(o.overrides[id], o.view.Table(id))
}

func needsAdmission(p *step.Plan) bool {
	for _, s := range p.Steps {
		for node := range plan.All(s.Root) {
			switch n := node.(type) {
			case *plan.Scan:
				return true
			case *plan.Stream:
				if _, isView := n.Source.(plan.SystemView); !isView {
					return true
				}
			case *plan.TableFunction:
				if p.Write() != nil {
					return true
				}
			}
		}
	}
	return false
}

func readsTable(query *plan.Query) bool {
	roots := []plan.Node{query.Root}
	for _, cte := range plan.CTEs(query.Root) {
		roots = append(roots, cte.Root)
	}
	for _, root := range roots {
		for node := range plan.All(root) {
			switch node.(type) {
			case *plan.Scan, *plan.Stream:
				return true
			}
		}
	}
	return false
}

// checkEnabled refuses a plan that uses a table whose clustered index is disabled.
func checkEnabled(root plan.Node) error {
	for node := range plan.All(root) {
		var table *schema.Table
		switch n := node.(type) {
		case *plan.Scan:
			table = n.Table
		case *plan.Write:
			table = n.Table
		}
		if table != nil && table.Storage.Disabled {
			return sqlerr.New(sqlerr.WrongState, "table %q cannot be used while its index %q is disabled", table.Name, table.Storage.Name).
				Hint("Enable it with ALTER INDEX ... REBUILD.")
		}
	}
	return nil
}
