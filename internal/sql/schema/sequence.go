package schema

import (
	"cmp"
	"strings"

	"mppd/internal/data/types"
)

// Sequence hands out numbers, as an Identity does, to any statement that asks.
type Sequence struct {
	Object
	Numbering Identity
	Type      types.Type
	Min, Max  int64
	Cycles    bool `json:",omitempty"`
	// Of is set if the sequence stands for the IDENTITY column of a table.
	Of *Table `json:"-"`
}

// IdentitySequence returns the sequence that stands for a table's IDENTITY column, or nil if it has none.
func (t *Table) IdentitySequence() *Sequence {
	i := t.IdentityPosition()
	if i < 0 {
		return nil
	}
	column := t.Columns[i]
	identity := column.Identity
	s := &Sequence{Object: t.Object, Numbering: *identity, Type: column.Type, Of: t}
	s.ID, s.Name = identity.Counter, cmp.Or(identity.Sequence, DerivedName(t.Name+"_"+column.Name, "_seq"))
	least, most := column.Type.Range()
	if identity.Step > 0 {
		s.Min, s.Max = min(identity.Seed, 1), *cmp.Or(identity.Limit, &most)
	} else {
		s.Min, s.Max = *cmp.Or(identity.Limit, &least), max(identity.Seed, -1)
	}
	return s
}

// FirstOfCycle returns the end of the range from which a step leads into it.
func (s *Sequence) FirstOfCycle(step int64) int64 {
	if step > 0 {
		return s.Min
	}
	return s.Max
}

// NextValue returns the text of a default that takes the next value of a sequence, whatever the search path.
func (s *Sequence) NextValue() string {
	return "nextval('" + strings.ReplaceAll(s.QuotedName(), "'", "''") + "'::regclass)"
}

// QuotedName returns schema.name as an argument of nextval.
func (s *Sequence) QuotedName() string { return plainOrQuoted(s.Schema) + "." + plainOrQuoted(s.Name) }

func plainOrQuoted(name string) string {
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
