package plan

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// Location is a file, a folder or a pattern, with what it takes to get there.
type Location struct {
	URL              string // or a local path
	Endpoint, Region string
	Identity, Secret string
}

// Join returns the location of a path beneath l.
func (l Location) Join(path string) Location {
	if path != "" {
		l.URL = strings.TrimSuffix(l.URL, "/") + "/" + strings.TrimLeft(path, "/")
	}
	return l
}

// String leaves out the query of a URL, where a signature might be.
func (l Location) String() string {
	if strings.HasPrefix(strings.ToLower(l.URL), "http") {
		address, _, _ := strings.Cut(l.URL, "?")
		return address
	}
	return l.URL
}

// Files is the rows of some external files.
type Files struct {
	Locations []Location
	Format    schema.FileFormat
	Columns   []FileColumn
	Match     Match
	// MayBeNone makes a folder with no files an empty table, not an error.
	MayBeNone bool
	// IsLoad says that the rows go into a table, and so are not worth caching.
	IsLoad bool

	Rejects schema.RejectLimit
	// RejectsTo, if it has a URL, is the folder for rejected rows.
	RejectsTo Location
	// RejectsBeside says that RejectsTo is a path from the container of the first location.
	RejectsBeside bool
}

// IsColumnar reports whether the files have row groups, whose columns can be read apart.
func (f *Files) IsColumnar() bool {
	return f.Format.Type != schema.DelimitedText && f.Format.Type != schema.RCFile
}

// SkipsRows reports whether a bad row is anything but an error.
func (f *Files) SkipsRows() bool {
	return f.Rejects.Value > 0 || f.Rejects.Sample > 0 || f.RejectsTo.URL != ""
}

func (f *Files) String() string {
	names := make([]string, len(f.Locations))
	for i, l := range f.Locations {
		names[i] = l.String()
	}
	return string(f.Format.Type) + " from " + sqlerr.Excerpt(strings.Join(names, ", "))
}

// FileColumn is a column to be read, and the field that has it, counted from zero.
type FileColumn struct {
	schema.Column
	Field int
}

// Match says how the fields of a file are paired with columns.
type Match uint8

// The ways to match. The first two go by name if a file has just the columns' names, in another order.
const (
	AllFields     Match = iota // by position, and the file has no others
	LeadingFields              // by position, and the file may have more
	ListedFields               // by position only
	NamedFields                // by name only
)
