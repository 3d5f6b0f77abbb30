// Package format is the contract between file formats and the loads and exports that use them.
//
// A reader only decodes. What all formats share is here: pairing fields with
// columns, converting values, and rejecting the rows that do not convert.
//
// A file that is damaged fails the statement whatever its reject limit. A
// reader may say so with an error or a panic; its caller adds the file's name.
package format

import (
	"errors"
	"fmt"
	"io"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Format reads and writes one type of file.
type Format interface {
	// Read returns the rows of a file.
	Read(file *File, q *Request) (vector.Stream, error)
	// NewWriter starts a file.
	NewWriter(out io.Writer, layout Layout) (Writer, error)
	// Extension ends the name of a new file.
	Extension(f schema.FileFormat) string
}

// Describer is a Format whose files know their own columns.
type Describer interface {
	// Fields returns nil for an empty file that has no schema.
	Fields(file *File) ([]Field, error)
}

// Field is a column as a file describes it.
type Field struct {
	schema.Column
	// OnlyNulls says that the field has no value, so its type means nothing and it fits any column.
	OnlyNulls bool
	// FieldID is what table formats know it by, or zero.
	FieldID int
}

// Layout is what a new file is to hold.
type Layout struct {
	Format  schema.FileFormat
	Columns []schema.Column
	// FineTimes says that some timestamp needs more than microseconds.
	FineTimes bool
	// HasFieldIDs numbers the columns from 1, for a table format.
	HasFieldIDs bool
}

// ErrFineTimes asks for an export to start again, with FineTimes.
var ErrFineTimes = errors.New("a timestamp is finer than a microsecond")

// Writer writes one file.
type Writer interface {
	// Write adds rows, given as a flat vector for each column.
	Write(scratch *vector.Arena, columns []*vector.Vector) error
	// Close writes what remains. It does not close the output.
	Close() error
}

// Expect gives up on a file unless a condition holds.
func Expect(holds bool, otherwise string) {
	if !holds {
		panic(errors.New(otherwise))
	}
}

// Check gives up on a file if there is an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Fail gives up on a file.
func Fail(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// Request is what a statement wants of its files.
type Request struct {
	*plan.Files
	// Needed marks the columns to fill in.
	Needed []bool
	Tally  Tally
	// Escaped says that binary values come as text in the form that PostgreSQL gives them.
	Escaped bool
	// DateOrder is for dates that are left as text.
	DateOrder calendar.Order
	// Zone is that of text with no offset, or nil for UTC.
	Zone *time.Location
}
