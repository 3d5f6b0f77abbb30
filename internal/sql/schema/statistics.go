package schema

import (
	"maps"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
)

// Statistics says which columns and rows of a table to describe.
type Statistics struct {
	ID      ID // of its Profile
	Number  int
	Name    string
	Columns []ColumnID
	// Filter is the text of a predicate, and Mentions the columns that it names, which may since have been renamed.
	Filter   string              `json:",omitempty"`
	Mentions map[string]ColumnID `json:",omitempty"`
	Dialect  dialect.Dialect     `json:",omitempty"`
	Auto     bool                `json:"-"`
}

// Uses reports whether the statistics depend on a column.
func (s Statistics) Uses(column ColumnID) bool {
	return slices.Contains(s.Columns, column) || slices.Contains(slices.Collect(maps.Values(s.Mentions)), column)
}

// StatisticsNamed returns the position of the statistics with a name, or -1.
func (t *Table) StatisticsNamed(name string) int {
	return slices.IndexFunc(t.Statistics, func(s Statistics) bool { return collate.SameName(s.Name, name) })
}

// DropStatisticsOn removes the statistics that depend on a column.
func (t *Table) DropStatisticsOn(column ColumnID) {
	t.Statistics = slices.DeleteFunc(slices.Clone(t.Statistics), func(s Statistics) bool { return s.Uses(column) })
}

// Profile is what was found when some statistics were last built.
type Profile struct {
	Updated int64 // ticks, UTC
	// Percent is the sample that was asked for, or zero.
	Percent float64 `json:",omitempty"`
	// TableRows counts the table's rows, Rows those that pass the filter, and Sampled those of them that were read.
	TableRows, Rows, Sampled int64
	// Newest is the ID of the table's newest segment. Rows in later ones have not been seen.
	Newest uint64
	// Prefixes describes the first column, the first two, and so on.
	Prefixes []Prefix
	// Type, Nulls and Steps are the histogram of the first column.
	Type  types.Type
	Nulls float64 `json:",omitempty"`
	Steps []Step
}

// Prefix is the number of values of some columns, and their average size in bytes.
type Prefix struct{ Distinct, Length float64 }

// Step is one bar of a histogram: the rows with a key, and those between it and the key before.
type Step struct {
	Key                    Boundary
	Equal, Below, Distinct float64
}
