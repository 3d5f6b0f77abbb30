package compute

import (
	"context"
	"time"

	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
	"mppd/internal/store/segment"
)

// FileInput is what one scan of external files reads on a node. Control has listed and pruned the files.
type FileInput struct {
	Scan *plan.Scan
	// Files is the scan's, with only the columns that the files store.
	Files   *plan.Files
	Sources []ColumnSource // for each column of the scan
	Splits  []Split
	// RejectsName starts the names of the files of rejected rows.
	RejectsName string
	// IsLoad asks for reports of how far each file has been read.
	IsLoad bool
}

// ColumnSource is a column's place among those that are stored or, if it is constant within a file, among the Values of each split.
type ColumnSource struct {
	IsConstant bool
	Position   int
}

// Split is a file, or some of its row groups.
type Split struct {
	Location   int // among those of the Files
	Name, Path string
	Size       int64
	// Version changes whenever the file does. If it is empty, nothing of the file is cached.
	Version string
	// IsImmutable marks a file that a table format names. Its Version is then the table's, not the store's.
	IsImmutable bool
	// If Shares is set, the split has only the row groups whose number leaves the remainder Share.
	Share, Shares int
	Values        []types.Value
	// Defaults replaces, by their place among the stored columns, the values of those that the file lacks.
	Defaults map[int]types.Value
	Deletes  []Deletes
}

// UnknownSize is the Size of a split that the reader must look up.
const UnknownSize = -1

// Deletes is a record of some rows that a table format has deleted from a data file.
type Deletes struct {
	Kind DeletesKind
	// File has the record, unless it is Inline.
	File   Split
	Inline []byte
	Offset int64 // of a deletion vector
	// DataFile is the name by which position deletes know the data file.
	DataFile string
	// Columns is those that equality deletes compare.
	Columns []plan.FileColumn
}

// DeletesKind is a way to record deleted rows.
type DeletesKind uint8

// The kinds of deletes.
const (
	DeletionVector  DeletesKind = iota // a bitmap of positions
	PositionDeletes                    // a Parquet file of data files and positions
	EqualityDeletes                    // a Parquet file of values
)

// FileReader reads external files on a node.
type FileReader interface {
	// Scan starts on an input. The caller must close the result.
	Scan(ctx context.Context, input *FileInput, demand FileDemand) (FileScan, error)
}

// FileDemand is what a scan will ask of its files. Columns go by their place in the scan.
type FileDemand struct {
	// Filtered has the columns of its filters, and Late those that it reads only if some row passes them.
	Filtered, Late []int
	Bounds         []eval.Bounds
	// Progress is told what has been read, if the input IsLoad.
	Progress func(Work)
	// Zone is that of times which are written with no offset, or nil for UTC.
	Zone *time.Location
}

// FileScan deals out the work of a FileInput.
type FileScan interface {
	// Next returns the next morsel, or nil at the end. It may block, and workers may call it side by side.
	Next() (FileMorsel, error)
	// Close ends the scan once its morsels have run, and returns what the client should be told.
	Close() (warnings []*sqlerr.Error, err error)
}

// FileMorsel passes some segments to a consumer, using scratch for them. Each morsel must be run once.
type FileMorsel func(scratch *vector.Arena, to FileConsumer) error

// FileConsumer is one worker's scan.
type FileConsumer interface {
	// Bounds returns, as of now, ranges outside which the scan keeps no row. Nor does it keep a NULL in their columns.
	Bounds() []eval.Bounds
	Consume(s FileSegment) error
	// Park gives up the processor for as long as wait blocks.
	Park(wait func())
}

// FileSegment is some rows of a file, whose columns are read only if they are asked for.
type FileSegment interface {
	Rows() int
	// LiveRows returns those that are not deleted.
	LiveRows(a *vector.Arena) kernel.Mask
	Column(a *vector.Arena, column int) (*segment.Column, error)
}
