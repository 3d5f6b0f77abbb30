package plan

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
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
	Source    string // the URL of the data source that they are beneath, if any
	Format    schema.FileFormat
	AsOf      schema.AsOf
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
	// IsNumbered says that the statement gave the Field, which otherwise is just the column's place.
	IsNumbered bool
	// DecimalComma and DateOrder are how a text file was found to spell the values. The order may be empty, for not known.
	DecimalComma bool
	DateOrder    string
	// Stored is how a table format finds the field. In a file that lacks it, the column is Default.
	Stored  *StoredField
	Default types.Value
	// Path, if set, is where the value comes from instead of a field.
	Path *PathPart
}

// AnyNumbered reports whether some columns must be matched by position.
func AnyNumbered(columns []FileColumn) bool {
	return slices.ContainsFunc(columns, func(c FileColumn) bool { return c.IsNumbered })
}

// StoredField is a field of a Delta or Iceberg table, which its files may have under other names, or not at all.
type StoredField struct {
	Name string // that it has now
	// ID finds it, unless that is zero or the file has no IDs. Then Names do, unless it NeedsID.
	ID      int
	Names   []string
	NeedsID bool
	// IsUUID is for files that keep one as plain bytes.
	IsUUID bool
	// Fields is those of a struct. Elements is that of a list, or the key and the value of a map.
	Fields, Elements []*StoredField
}

// PathPart is some of a file's path.
type PathPart struct {
	Kind     PathKind
	Wildcard int // from 1
}

// PathKind says which part of a path is meant.
type PathKind uint8

// The parts of a path.
const (
	WholePath     PathKind = iota // from the data source, if there is one
	FileName                      // with no folder
	WildcardMatch                 // what a * stands for
	FolderValue                   // of the folder key=value whose key is the column's name
)

// Match says how the fields of a file are paired with columns.
type Match uint8

// The ways to match. The first two go by name if a file has just the columns' names, in another order.
const (
	AllFields     Match = iota // by position, and the file has no others
	LeadingFields              // by position, and the file may have more
	ListedFields               // by position only
	NamedFields                // by name only
	StoredFields               // by the Stored of each column
)

// SplitAtWildcards returns the literal text around each * that has no backslash before it.
func SplitAtWildcards(path string) (literals []string) {
	for part := range strings.SplitSeq(path, "*") {
		if last := len(literals) - 1; last >= 0 && strings.HasSuffix(literals[last], `\`) {
			literals[last] = strings.TrimSuffix(literals[last], `\`) + "*" + part
		} else {
			literals = append(literals, part)
		}
	}
	return literals
}
