package planner

import (
	"cmp"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statistics"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

// CollectProfile reads a sample of a table, and returns the profile of some statistics.
func (p Planner) CollectProfile(table *schema.Table, s schema.Statistics, percent float64) (*schema.Profile, error) {
	const defaultPercent, leastRows = 20, 100_000
	data := p.Txn().View().Table(table.ID)
	profile := &schema.Profile{Updated: catalog.Now(), Percent: percent, TableRows: data.Rows(), Newest: data.Newest(), Type: table.Column(s.Columns[0]).Type}
	share := cmp.Or(percent, defaultPercent) / 100
	if s.Auto && percent == 0 {
		share = 0
	}
	taken := int(min(max(share, leastRows/float64(max(profile.TableRows, 1)))*ddl.SampleSpan+1, ddl.SampleSpan))
	stored, read := 0, 0
	for _, part := range data.All() {
		stored, read = stored+part.Rows, read+part.Rows/ddl.SampleSpan*taken+min(part.Rows%ddl.SampleSpan, taken)
	}
	scale := float64(max(stored, 1)) / float64(max(read, 1))
	if table.External == nil { // the client is told of rows that files reject
		p.purpose = ForStatistics
	}
	for i := range s.Columns {
		query, err := ddl.StatisticsQuery(p.Catalog(), table, s, i+1, taken)
		if err != nil {
			return nil, err
		}
		planned, err := p.Plan(query)
		if err != nil {
			return nil, err
		}
		found := &statistics.Collector{Ordered: i == 0, Type: planned.Fields[0].Column.Type}
		if err := p.Collect(planned, found.Add); err != nil {
			return nil, err
		}
		profile.Prefixes = append(profile.Prefixes, found.Prefix(scale))
		if i == 0 {
			profile.Sampled, profile.Rows = int64(found.Rows()), int64(found.Rows()*scale+0.5)
			profile.Nulls, profile.Steps = found.Histogram(scale)
		}
	}
	if table.External != nil { // whose files are read whole
		profile.TableRows = profile.Rows
	}
	return profile, nil
}

// IsCommitted reports whether the statement sees a table as everyone does.
func (p Planner) IsCommitted(table *schema.Table) bool {
	return p.Txn().View().Table(table.ID) == p.Store.Latest().Table(table.ID)
}

// FreshProfile returns the profile of some statistics, after building it if it is missing or stale. It writes nothing.
func (p Planner) FreshProfile(table *schema.Table, s schema.Statistics) (*schema.Profile, error) {
	profile := p.Statistics.Profile(p.Txn().View(), table, s)
	if profile != nil && !statistics.IsStale(profile, p.Txn().View().Table(table.ID)) {
		return profile, nil
	}
	s.Auto = true
	profile, err := p.CollectProfile(table, s, 0)
	if err == nil && s.ID != 0 && p.IsCommitted(table) {
		p.Statistics.Keep(p.Store.Latest(), table.ID, s.ID, profile)
	}
	return profile, err
}
