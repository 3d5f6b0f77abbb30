package schema

import (
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/list"
	"mppd/internal/sql/dialect"
)

// CheckConstraint is the kind of a Check, beside those of keys.
const CheckConstraint ConstraintKind = "CHECK"

// Check is a condition that is false for no row of its table.
type Check struct {
	ID          ID
	Name        string
	SystemNamed bool `json:",omitempty"`
	Text        string
	Dialect     dialect.Dialect `json:",omitempty"`
	Mentions    []Mention       `json:",omitempty"` // in order
	// Unvalidated says that the rows from before it was added were not tested.
	Unvalidated bool `json:",omitempty"`
}

// Mention is where the text of a Check names a column.
type Mention struct {
	From, To int
	Column   ColumnID
}

// Columns lists those that the check uses.
func (c Check) Columns() []ColumnID {
	return slices.Compact(slices.Sorted(slices.Values(list.Map(c.Mentions, func(m Mention) ColumnID { return m.Column }))))
}

// WithColumnRenamed returns the check with a new name for one of the table's columns.
func (c Check) WithColumnRenamed(column ColumnID, name string) Check {
	quoted, grown := `"`+strings.ReplaceAll(name, `"`, `""`)+`"`, 0
	c.Mentions = slices.Clone(c.Mentions)
	for i := range c.Mentions {
		m := &c.Mentions[i]
		m.From, m.To = m.From+grown, m.To+grown
		if m.Column == column {
			c.Text = c.Text[:m.From] + quoted + c.Text[m.To:]
			grown, m.To = grown+m.From+len(quoted)-m.To, m.From+len(quoted)
		}
	}
	return c
}

// CheckNamed returns the check with a name, or nil.
func (t *Table) CheckNamed(name string) *Check {
	if i := slices.IndexFunc(t.Checks, func(c Check) bool { return collate.SameName(c.Name, name) }); i >= 0 {
		return &t.Checks[i]
	}
	return nil
}
