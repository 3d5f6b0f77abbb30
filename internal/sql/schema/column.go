package schema

import (
	"fmt"
	"slices"
)

// Identity makes a column number its rows, with values of the form Seed + k × Step.
type Identity struct{ Seed, Step int64 }

// Mask is what a column shows to those who may not see its values.
type Mask struct {
	Function string   // default, email, partial or random
	Args     []string `json:",omitempty"`
	Text     string   // as it was written
}

// DefaultPrefix starts the name of a default that was given none.
const DefaultPrefix = "DF__"

// IdentityPosition returns the position of the IDENTITY column, or -1.
func (t *Table) IdentityPosition() int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Identity != nil })
}

// NextColumnID returns an ID that no column has had: segments keep the data of dropped ones.
func (t *Table) NextColumnID() ColumnID {
	last := t.LastDropped
	for _, c := range t.Columns {
		last = max(last, c.ID)
	}
	return last + 1
}

// NumberDefaults gives each new default an ID and, if it has none, a name.
func (t *Table) NumberDefaults(newID func() ID) {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Default != "" && c.DefaultID == 0 {
			c.DefaultID = newID()
			if c.DefaultName == "" {
				c.DefaultName = fmt.Sprintf("%s%.40s__%.40s__%08X", DefaultPrefix, t.Name, c.Name, uint64(c.DefaultID))
			}
		}
	}
}
