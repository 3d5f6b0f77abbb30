package schema

import (
	"slices"

	"mppd/internal/data/collate"
)

// Design is how a table's rows are stored within each distribution, and the keys that are declared on them.
// The zero Design is a columnstore with no order.
type Design struct {
	// Storage is the heap, clustered index or columnstore that holds the rows.
	Storage      Index
	Indexes      []Index       `json:",omitempty"` // the nonclustered ones
	Constraints  []Constraint  `json:",omitempty"`
	Partitioning *Partitioning `json:",omitempty"`
}

// IndexKind is a way to store or find rows.
type IndexKind uint8

// The kinds of index. The values are part of the format.
const (
	Columnstore IndexKind = iota
	Heap
	Clustered
	Nonclustered
)

func (k IndexKind) String() string {
	return [...]string{"CLUSTERED COLUMNSTORE", "HEAP", "CLUSTERED", "NONCLUSTERED"}[k]
}

// Index is a row of sys.indexes.
type Index struct {
	// Number is index_id: 0 for a heap, 1 for other storage, and more for a nonclustered index.
	Number int
	Name   string `json:",omitempty"`
	Kind   IndexKind
	Keys   []IndexKey `json:",omitempty"` // of a columnstore, its ORDER
	// Included is the columns of INCLUDE. They are not stored again: every index leads to its segment's own columns.
	Included []ColumnID `json:",omitempty"`
	Unique   bool       `json:",omitempty"`
	// NullsDistinct exempts from Unique each key that has a NULL.
	NullsDistinct bool `json:",omitempty"`
	Disabled      bool `json:",omitempty"`
}

// IndexKey is one column that an index is sorted on. NULL sorts lowest.
type IndexKey struct {
	Column     ColumnID
	Descending bool `json:",omitempty"`
}

// Columns lists the columns of the index's key.
func (x Index) Columns() []ColumnID {
	ids := make([]ColumnID, len(x.Keys))
	for i, key := range x.Keys {
		ids[i] = key.Column
	}
	return ids
}

// AllIndexes lists the storage, and then the nonclustered indexes.
func (d *Design) AllIndexes() []Index { return append([]Index{d.Storage}, d.Indexes...) }

// UniqueIndexes lists the indexes that are now keeping their keys unique.
func (d *Design) UniqueIndexes() (unique []Index) {
	if d.Storage.Unique && !d.Storage.Disabled {
		unique = append(unique, d.Storage)
	}
	for _, x := range d.Indexes {
		if x.Unique && !x.Disabled {
			unique = append(unique, x)
		}
	}
	return unique
}

// IndexNamed returns the index with a name, or nil.
func (d *Design) IndexNamed(name string) *Index {
	if d.Storage.Kind != Heap && collate.SameName(d.Storage.Name, name) {
		return &d.Storage
	}
	if i := slices.IndexFunc(d.Indexes, func(x Index) bool { return collate.SameName(x.Name, name) }); i >= 0 {
		return &d.Indexes[i]
	}
	return nil
}

// DropIndex removes an index. Dropping the storage leaves a heap.
func (d *Design) DropIndex(number int) {
	if number == d.Storage.Number {
		d.Storage = Index{Kind: Heap}
	}
	d.Indexes = slices.DeleteFunc(slices.Clone(d.Indexes), func(x Index) bool { return x.Number == number })
}

// ConstraintKind is a kind of key, as SQL spells it.
type ConstraintKind string

// The kinds of key.
const (
	PrimaryKey ConstraintKind = "PRIMARY KEY"
	UniqueKey  ConstraintKind = "UNIQUE"
	ForeignKey ConstraintKind = "FOREIGN KEY"
)

// Constraint is a key. One that is enforced has a unique index of the same name.
type Constraint struct {
	ID          ID
	Name        string
	SystemNamed bool `json:",omitempty"`
	Kind        ConstraintKind
	Columns     []ColumnID
	Enforced    bool `json:",omitempty"`
	// References and Referenced are the table and columns of a foreign key. The table may have been dropped since.
	References ID         `json:",omitempty"`
	Referenced []ColumnID `json:",omitempty"`
}

// ConstraintNamed returns the key with a name, or nil.
func (d *Design) ConstraintNamed(name string) *Constraint {
	if i := slices.IndexFunc(d.Constraints, func(c Constraint) bool { return collate.SameName(c.Name, name) }); i >= 0 {
		return &d.Constraints[i]
	}
	return nil
}

// DropConstraint removes a key with its index, and reports whether there was one.
func (d *Design) DropConstraint(name string) bool {
	key := d.ConstraintNamed(name)
	if key == nil {
		return false
	}
	if key.Enforced {
		d.DropIndex(d.IndexNamed(name).Number)
	}
	d.Constraints = slices.DeleteFunc(slices.Clone(d.Constraints), func(c Constraint) bool { return c.Name == key.Name })
	return true
}

// KeyUse says what keeps a column from being dropped or retyped, such as `index "ix"`. It is empty if nothing does.
func (t *Table) KeyUse(column ColumnID) string {
	if slices.Contains(t.Distribution.Keys, column) {
		return "the distribution"
	}
	if t.Partitioning != nil && t.Partitioning.Column == column {
		return "the partitioning"
	}
	for _, c := range t.Constraints {
		if slices.Contains(c.Columns, column) {
			return `constraint "` + c.Name + `"`
		}
	}
	for _, x := range t.AllIndexes() {
		if slices.Contains(x.Columns(), column) || slices.Contains(x.Included, column) {
			return `index "` + x.Name + `"`
		}
	}
	return ""
}

// Column returns the column with an ID, which the table must have.
func (t *Table) Column(id ColumnID) Column { return t.Columns[t.Position(id)] }

// HasPages reports whether the table is stored so that an index can fetch whole rows. A heap with no index is only ever scanned.
func (t *Table) HasPages() bool {
	return t.Storage.Kind == Clustered || t.Storage.Kind != Columnstore && len(t.Indexes) > 0
}

// CanPatch reports whether an update of the columns at some positions may write just those.
// It must leave each row where it is, in its segment and in every index. A materialized view needs the old and new rows apart.
func (t *Table) CanPatch(positions []int) bool {
	placesRow := func(position int) bool {
		id := t.Columns[position].ID
		isKey := func(k IndexKey) bool { return k.Column == id }
		return slices.Contains(t.Distribution.Keys, id) || t.Partitioning != nil && t.Partitioning.Column == id ||
			slices.ContainsFunc(t.Storage.Keys, isKey) || slices.ContainsFunc(t.AllIndexes(), func(x Index) bool { return slices.ContainsFunc(x.Keys, isKey) })
	}
	return !t.HasPages() && len(t.Views) == 0 && !slices.ContainsFunc(positions, placesRow)
}

// IsPlacedBy reports whether a column decides the distribution or the partition of a row.
func (t *Table) IsPlacedBy(column ColumnID) bool {
	return slices.Contains(t.Distribution.Keys, column) || t.Partitioning != nil && t.Partitioning.Column == column
}
