// Package planner turns a statement into steps: it binds, optimizes and distributes, and keeps the plans that can be used again.
//
// The optimizer's statistics come from the statement's own snapshot, so its counts and samples are never stale.
package planner

import (
	"context"
	"maps"
	"slices"

	"mppd/internal/compute"
	"mppd/internal/control/advisor"
	"mppd/internal/control/catalog"
	"mppd/internal/control/materialized"
	"mppd/internal/control/procedure"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/settings"
	"mppd/internal/control/statistics"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/external"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/distribute"
	"mppd/internal/sql/dml"
	"mppd/internal/sql/function"
	"mppd/internal/sql/optimize"
	"mppd/internal/sql/plan"
	"mppd/internal/store"
)

// Shared is what the planners of all sessions have in common.
type Shared struct {
	Store    *store.Store
	Topology func() distribute.Topology
	// Unoptimized runs queries as they are written.
	Unoptimized bool
	Statistics  statistics.Registry
	Workload    advisor.Workload
}

// Host is the request that a planner works for.
type Host interface {
	Context() context.Context
	Catalog() catalog.Catalog
	Settings() *settings.Effect
	Txn() *txn.Txn
	Args() Arguments
	// FileJob returns the one that lists external files, each once for the whole request.
	FileJob() *external.Job
	// PlanKey returns what a plan made now would depend on.
	PlanKey() Key
	Variables() procedure.Variables
	// Environment is that in which constants are folded and filters tried.
	Environment() *function.Environment
	// Collect runs one of the planner's own queries.
	Collect(p *Plan, into compute.Receiver) error
}

// Arguments is the values of a statement's parameters.
type Arguments struct {
	Types  []types.Type
	Values []types.Value
}

// Description is what a client can know of a statement before it runs.
type Description struct {
	Params []types.Type
	Fields []plan.Field // nil if it returns no rows
}

// Purpose says whom a plan is for.
type Purpose uint8

// The purposes.
const (
	ForClient Purpose = iota
	// ForStatistics builds them, and so must not ask for any.
	ForStatistics
	// ForView keeps a materialized view current, as part of a write that has been admitted.
	ForView
)

// Planner plans for one run of a statement.
type Planner struct {
	*Shared
	Host
	Cache     Cache // the session's
	Statement *Statement

	purpose   Purpose
	overrides materialized.Overrides
}

// Compile returns the plan of the statement's query or DML, which is the one that it last had if that is still right.
func (p Planner) Compile(node ast.Statement) (*Plan, error) {
	if known := p.Statement.plan; known.suits(p.Host) && known.topology == p.Topology() && p.suitsValues(known) {
		return known, nil
	}
	c := p.Catalog()
	files := fileWatcher{p.Host, fileVersions{}}
	c.Files = files
	query, dependencies, err := bindData(c, node, p.Args().Types)
	if err != nil {
		return nil, err
	}
	planned, err := p.PlanLimited(query)
	if err == nil {
		maps.Copy(files.versions, planned.files)
		planned.files = files.versions
		planned.Dependencies, p.Statement.plan = dependencies, planned
	}
	return planned, err
}

// bindData binds a query or DML. If the result of a query could be cached, it also finds what that depends on.
func bindData(c catalog.Catalog, node ast.Statement, params []types.Type) (*plan.Query, *resultcache.Dependencies, error) {
	bindWith := func(c bind.Catalog) (*plan.Query, error) { return dml.Statement(c, node, params) }
	if _, isQuery := node.(*ast.Query); isQuery && c.Of.CachesResults {
		return resultcache.Bind(c, bindWith)
	}
	query, err := bindWith(c)
	return query, nil, err
}

// Plan returns the steps of a bound query, which it takes over.
func (p Planner) Plan(query *plan.Query) (*Plan, error) {
	params := p.Args().Types
	if len(query.Params) > len(params) {
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "there is no value for parameter $%d", len(params)+1)
	}
	if query.Filtered && p.Settings().RefusesFilters { // so that a dump cannot leave rows out unnoticed
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, "a security policy would filter the rows of this query, and row_security is off")
	}
	if p.purpose != ForView && !p.Unoptimized {
		materialized.Rewrite(p.Catalog(), query, p.Settings().IsUsualRegion())
	}
	reads, stats := readsTable(query), p.newTableStatistics()
	defer stats.release()
	topology := p.Topology()
	optimize.Query(p.Context(), query, stats, optimize.Options{AsWritten: p.Unoptimized, OtherProcesses: topology.OtherProcesses()})
	planned := &Plan{
		Fields: query.Fields, Params: params, Key: p.PlanKey(), Dialect: p.Statement.Dialect, Purpose: p.purpose, Overrides: p.overrides,
		Masked: query.Masked, Filtered: query.Filtered, JoinsHidden: query.JoinsHidden,
		ReadsTable: reads, variables: p.Variables(), sizes: stats.sizes, files: stats.versions, topology: topology,
		values: slices.Clone(p.Args().Values), sniffed: stats.sniffed,
	}
	planned.Recorded, planned.Alone = p.recognize(query)
	if !p.Unoptimized && distribute.CanAdapt(query) {
		adaptive := distribute.PlanAdaptively(p.Context(), query, topology)
		planned.Steps = adaptive.Steps
		planned.Adaptive.Store(adaptive)
	} else {
		planned.Steps = distribute.Plan(p.Context(), query, topology)
	}
	planned.NeedsAdmission = needsAdmission(planned.Steps)
	planned.noteReads()
	for _, s := range planned.Steps.Steps {
		if err := checkEnabled(s.Root); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

// PlanLimited is Plan for the rows that a client's statement returns or writes, which SET ROWCOUNT limits.
func (p Planner) PlanLimited(query *plan.Query) (*Plan, error) {
	if most := p.Settings().RowLimit; most > 0 {
		query.Limit(most)
	}
	return p.Plan(query)
}

// PlanForView is Plan for a write to the rows of a materialized view, which reads some tables as overrides has them.
func (p Planner) PlanForView(query *plan.Query, overrides materialized.Overrides) (*Plan, error) {
	p.purpose, p.overrides = ForView, overrides
	return p.Plan(query)
}

// Describe returns the result of the statement's query or DML, and its parameters.
func (p Planner) Describe(node ast.Statement) (Description, error) {
	if known := p.Statement.plan; known.suits(p.Host) {
		return Description{known.Params, known.Fields}, nil
	}
	return p.DescribeBound(func(params []types.Type) (*plan.Query, error) { return dml.Statement(p.Catalog(), node, params) })
}

// DescribeBound binds a second time if the first found types for parameters, which may change those of the result.
func (p Planner) DescribeBound(bindWith func(params []types.Type) (*plan.Query, error)) (Description, error) {
	query, err := bindWith(p.Args().Types)
	if err == nil && !slices.Equal(query.Params, p.Args().Types) {
		query, err = bindWith(query.Params)
	}
	if err != nil {
		return Description{}, err
	}
	return Description{query.Params, query.Fields}, nil
}

// Evaluator returns what computes an expression that uses no column, until release is called.
func (p Planner) Evaluator() (evaluate plan.Evaluator, release func()) {
	stats := p.newTableStatistics()
	return stats.Evaluate, stats.release
}
