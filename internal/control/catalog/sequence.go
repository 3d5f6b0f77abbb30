package catalog

import (
	"cmp"
	"iter"
	"sync"

	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Sequence implements bind.Catalog.
func (c Catalog) Sequence(name ast.Name) *schema.Sequence {
	entry, err := c.Find(name)
	if entry != nil {
		return entry.Sequence
	}
	if err != nil {
		return nil
	}
	var places []iter.Seq2[string, *schema.Entry]
	if len(name) == 1 || IsTemporary(name) {
		places = append(places, c.Temporaries())
	}
	for _, in := range c.SchemasFor(name) {
		places = append(places, c.Snapshot.Entries(c.key("relation", in)))
	}
	for _, entries := range places {
		for _, entry := range entries {
			if entry.Table == nil {
				continue
			}
			if s := entry.Table.IdentitySequence(); s != nil && collate.SameName(s.Name, name.Last().Text) {
				return s
			}
		}
	}
	return nil
}

// OwnedSequence returns the sequence that a column owns, or nil.
func (c Catalog) OwnedSequence(column schema.Column) *schema.Sequence {
	if column.Owns == 0 {
		return nil
	}
	for _, entry := range c.Snapshot.Entries(c.key("relation")) {
		if entry.Sequence != nil && entry.Sequence.ID == column.Owns {
			return entry.Sequence
		}
	}
	return nil
}

// Taken is the values that one session last took from each sequence. The zero Taken has none.
type Taken struct {
	mu     sync.Mutex
	last   map[schema.ID]int64
	latest schema.ID
}

// Note records a value.
func (t *Taken) Note(sequence schema.ID, value int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.last = map[schema.ID]int64{}
	}
	t.last[sequence], t.latest = value, sequence
}

// Last returns the last value of a sequence or, for zero, of any.
func (t *Taken) Last(sequence schema.ID) (value int64, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok = t.last[cmp.Or(sequence, t.latest)]
	return value, ok
}

// Forget drops all the values.
func (t *Taken) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = nil
}
