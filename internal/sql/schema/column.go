package schema

import (
	"fmt"
	"slices"

	"mppd/internal/data/collate"
)

// Identity makes a column number its rows, with values of the form Seed + k × Step.
type Identity struct {
	Seed, Step int64
	// TakesValues lets any statement give the column a value, as with PostgreSQL's serial.
	TakesValues bool `json:",omitempty"`
	Counter     ID
	// Limit, if set, ends the values before their type does.
	Limit *int64 `json:",omitempty"`
	// First, if set, replaces Seed since a RESTART.
	First *int64 `json:",omitempty"`
	// Sequence names the one that PostgreSQL's tools see, if that is not table_column_seq.
	Sequence string `json:",omitempty"`
}

// Restarted returns the identity with no counter yet, so that a rollback finds the old one as it was. With nil it starts at Seed.
func (i Identity) Restarted(at *int64) *Identity {
	i.Counter, i.First = 0, at
	return &i
}

// Counter bounds the k that an Identity has handed out.
type Counter struct {
	Table ID // or sequence
	Bound uint64
	// Origin, if set, is what setval or a cycle has put in place of the seed.
	Origin *int64 `json:",omitempty"`
}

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

// DefaultNamed returns the column whose default has a name, or nil.
func (t *Table) DefaultNamed(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Default != "" && collate.SameName(c.DefaultName, name) }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// NumberColumns gives each new IDENTITY its counter, and each new default an ID and, if it has none, a name.
func (t *Table) NumberColumns(newID func() ID) {
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Identity != nil && c.Identity.Counter == 0 {
			identity := *c.Identity
			c.Identity, identity.Counter = &identity, newID()
		}
		if c.Default != "" && c.DefaultID == 0 {
			c.DefaultID = newID()
			if c.DefaultName == "" {
				c.DefaultName = fmt.Sprintf("%s%.40s__%.40s__%08X", DefaultPrefix, t.Name, c.Name, uint64(c.DefaultID))
			}
		}
	}
}
