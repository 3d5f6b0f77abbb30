// Package manifest says what the warehouse holds at one moment: its definitions, and the segments of each table.
//
// A Snapshot is a value, and a list of changes leads from one to the next. Those lists are
// what a transaction holds, what the log records, and what a compute node is sent.
//
// It holds a few dozen bytes for each segment, in pages that snapshots share, and totals for each
// table. So neither a small commit nor a plan costs more for a table of a million segments.
package manifest

import (
	"encoding/binary"
	"iter"

	radix "github.com/hashicorp/go-immutable-radix/v2"

	"mppd/internal/sql/schema"
)

// Snapshot is the catalog and the data at one moment. It never changes, and
// shares all that a commit did not touch with the snapshot before it.
type Snapshot struct {
	Sequence uint64 // counts the commits in it, since the store was opened
	catalog  *radix.Tree[*schema.Entry]
	tables   *radix.Tree[*Table]
	// byID has each table's definition again, for those who hold no name.
	byID *radix.Tree[*schema.Table]
}

// EmptySnapshot returns a snapshot with no definitions and no rows.
func EmptySnapshot() *Snapshot {
	return &Snapshot{catalog: radix.New[*schema.Entry](), tables: radix.New[*Table](), byID: radix.New[*schema.Table]()}
}

// Entry returns the definition under a key, or nil.
func (s *Snapshot) Entry(key string) *schema.Entry {
	entry, _ := s.catalog.Get([]byte(key))
	return entry
}

// Entries yields the definitions whose key has a prefix, in order of key.
func (s *Snapshot) Entries(prefix string) iter.Seq2[string, *schema.Entry] {
	return func(yield func(string, *schema.Entry) bool) {
		s.catalog.Root().WalkPrefix([]byte(prefix), func(key []byte, e *schema.Entry) bool { return !yield(string(key), e) })
	}
}

// CatalogVersion is equal for two snapshots only if they have the same definitions.
type CatalogVersion struct{ root *radix.Node[*schema.Entry] }

// CatalogVersion returns the version of the catalog.
func (s *Snapshot) CatalogVersion() CatalogVersion { return CatalogVersion{s.catalog.Root()} }

func tableKey(id schema.ID) []byte { return binary.BigEndian.AppendUint64(nil, uint64(id)) }

// Definition returns the table with an ID, or nil.
func (s *Snapshot) Definition(id schema.ID) *schema.Table {
	table, _ := s.byID.Get(tableKey(id))
	return table
}

var emptyTable Table

// Table returns the data of a table.
func (s *Snapshot) Table(id schema.ID) *Table {
	if t, ok := s.tables.Get(tableKey(id)); ok {
		return t
	}
	return &emptyTable
}

// Tables yields each table that has rows.
func (s *Snapshot) Tables() iter.Seq2[schema.ID, *Table] {
	return func(yield func(schema.ID, *Table) bool) {
		s.tables.Root().Walk(func(key []byte, t *Table) bool { return !yield(schema.ID(binary.BigEndian.Uint64(key)), t) })
	}
}

// MaxDistributions is the most distributions that a store can have.
const MaxDistributions = 1024
