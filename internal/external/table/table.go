// Package table is the contract between table formats, such as Delta and Iceberg, and the statements that use them.
//
// A table format only says which Parquet files make up a table, which of their rows are deleted, and which
// of their fields hold its columns. The files are then pruned, read and written as any others are.
package table

import (
	"time"

	"mppd/internal/compute"
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Format reads and writes the metadata of one kind of table.
type Format interface {
	// Find returns the version of the table in a folder that a statement asks for.
	Find(folder *Folder, asOf schema.AsOf) (*Version, error)
	// StoredType returns the type in which a new table keeps the values of t.
	StoredType(t types.Type) types.Type
	// DataFolder starts the names of a new table's data files.
	DataFolder() string
	// Create returns, in the order to write them, the files of metadata that make some data files a table.
	Create(t *New) ([]Metadata, error)
}

// Version is one of a table's that has been found, but not yet read.
type Version struct {
	// Entries is the files whose contents settle what Read returns.
	Entries []location.Entry
	Read    func() (*Snapshot, error)
}

// Snapshot is a table at one version. It does not change, so statements may share it.
type Snapshot struct {
	Columns []Column
	Files   []File
}

// Column is one of a table.
type Column struct {
	schema.Column
	Stored *plan.StoredField
	// Default is its value in a file that does not store it.
	Default types.Value
}

// File is a data file.
type File struct {
	compute.Split
	// Partition has, by their place, the columns that have one value throughout the file.
	Partition map[int]types.Value
	Ranges    []Range
}

// Range bounds the values of a column of ClassInt in a file, NULLs aside.
type Range struct {
	Column   int
	Min, Max int64
}

// Size implements cache.Item.
func (s *Snapshot) Size() int {
	const overhead = 256
	size := overhead * len(s.Columns)
	for i := range s.Files {
		f := &s.Files[i]
		size += overhead*(1+len(f.Partition)+len(f.Deletes)) + len(f.Name) + len(f.Path) + 24*len(f.Ranges)
	}
	return size
}

// IsPartitionedBy reports whether every file has one value of a column.
func (s *Snapshot) IsPartitionedBy(column int) bool {
	for i := range s.Files {
		if _, ok := s.Files[i].Partition[column]; !ok {
			return false
		}
	}
	return true
}

// New is a table whose data files have been written.
type New struct {
	URL     string          // of its folder
	Columns []schema.Column // with their stored types
	Files   []NewFile
	Created time.Time
}

// NewFile is a data file of a new table.
type NewFile struct {
	Name       string // within the table's folder
	Size, Rows int64
	Columns    []Statistics
}

// Statistics describes a column of a new file. Min is above Max unless it has values of ClassInt.
type Statistics struct{ Nulls, Min, Max int64 }

// Metadata is a file to write.
type Metadata struct {
	Name string // within the table's folder
	Data []byte
}

// ParseValue reads a value of t from a table's metadata. A time with an offset becomes UTC.
func ParseValue(a *vector.Arena, t types.Type, text string) (types.Value, error) {
	if t.IsTimestamp() {
		m, err := calendar.Parse([]byte(text))
		return types.IntValue(m.UTC()), err
	}
	defer a.Rewind(a.Mark())
	v, err := convert.Cast{From: types.Text, To: t, Mode: convert.Input}.Apply(a, vector.Repeat(a, types.Text, types.Value{Bytes: text}, 1))
	if err != nil {
		return types.Null, err
	}
	return v.Flat(a).Value(0), nil
}

// Time returns that of AsOf.Timestamp.
func Time(asOf schema.AsOf) (time.Time, error) {
	m, err := calendar.Parse([]byte(asOf.Timestamp))
	if err != nil {
		return time.Time{}, sqlerr.New(sqlerr.InvalidDatetime, "TIMESTAMP_AS_OF %q is not a date and time", asOf.Timestamp)
	}
	return time.Unix(format.SplitTicks(m.UTC())), nil
}
