// Package schema defines what the catalog holds. Definitions are plain data,
// stored as JSON, and never change once they are in a catalog: a change puts
// a modified copy in their place.
package schema

import (
	"fmt"
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
)

// ID identifies an object for its whole life, across renames.
type ID uint64

// Entry is one definition. Exactly one field is set.
type Entry struct {
	RestorePoint *RestorePoint `json:",omitempty"`
	Schedule     *Schedule     `json:",omitempty"`
	Principal    *Principal    `json:",omitempty"`
	Access       *Access       `json:",omitempty"`
	Policy       *Policy       `json:",omitempty"`
	Counter      *Counter      `json:",omitempty"`
	Profile      *Profile      `json:",omitempty"`
	Database     *Database     `json:",omitempty"`
	Schema       *Schema       `json:",omitempty"`
	Table        *Table        `json:",omitempty"`
	View         *View         `json:",omitempty"`
	Workload     *Workload     `json:",omitempty"`
	Routine      *Routine      `json:",omitempty"`
	Sequence     *Sequence     `json:",omitempty"`
	Properties   []Property    `json:",omitempty"`
	Login        *Login        `json:",omitempty"`

	Credential *Credential `json:",omitempty"`
	DataSource *DataSource `json:",omitempty"`
	FileFormat *FileFormat `json:",omitempty"`
}

// Object is what all definitions have.
type Object struct {
	ID     ID
	Schema string `json:",omitempty"`
	Name   string
	// Created and Modified are in ticks, UTC.
	Created, Modified int64 `json:",omitempty"`
	// Session is set for a temporary table, and is the only session that sees it.
	Session int `json:",omitempty"`
}

// DerivedName returns one that the server makes up from others. It cuts the stem, if the whole would be too long for SQL.
func DerivedName(stem, suffix string) string {
	return fmt.Sprintf("%.*s%s", types.MaxName-len(suffix), stem, suffix)
}

// Temporary is the schema of temporary tables.
const Temporary = "pg_temp"

// DBO is the user that owns a database.
const DBO ID = 1

// QualifiedName returns schema.name.
func (o Object) QualifiedName() string { return o.Schema + "." + o.Name }

// Relation returns the table, view, sequence or routine of an entry that holds one.
func (e *Entry) Relation() Object {
	if e.Table != nil {
		return e.Table.Object
	}
	if e.Routine != nil {
		return e.Routine.Object
	}
	if e.Sequence != nil {
		return e.Sequence.Object
	}
	return e.View.Object
}

// Renamed returns a copy of a table, view, sequence or routine with another name.
func (e *Entry) Renamed(in, name string) *Entry {
	if e.Table != nil {
		table := *e.Table
		table.Schema, table.Name = in, name
		return &Entry{Table: &table}
	}
	if e.Routine != nil {
		routine := *e.Routine
		routine.Schema, routine.Name = in, name
		return &Entry{Routine: &routine}
	}
	if e.Sequence != nil {
		sequence := *e.Sequence
		sequence.Schema, sequence.Name = in, name
		return &Entry{Sequence: &sequence}
	}
	view := *e.View
	view.Schema, view.Name = in, name
	return &Entry{View: &view}
}

// Database is a set of schemas.
type Database struct {
	Object
	Collation collate.Collation
	// ReadOnly marks the empty databases that tools expect to connect to.
	ReadOnly         bool `json:",omitempty"`
	NoAutoStatistics bool `json:",omitempty"`
	CachesResults    bool `json:",omitempty"`
	// RestoredAt names the restore point that the database was made from, if any.
	RestoredAt string `json:",omitempty"`
	// Edition, Objective and MaxBytes are empty unless they were given.
	Edition, Objective string `json:",omitempty"`
	MaxBytes           int64  `json:",omitempty"`
}

// Schema is a namespace.
type Schema struct{ Object }

// View is a named query. It is kept as text, and so binds by name each time it is used.
type View struct {
	Object
	Columns []string `json:",omitempty"`
	Text    string
	Dialect dialect.Dialect `json:",omitempty"`
	// Materialized is set if the view's groups are also stored.
	Materialized *Materialization `json:",omitempty"`
}

// Definition returns a statement that creates the view.
func (v *View) Definition() string {
	quoted := func(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }
	kind := "VIEW "
	if v.Materialized != nil {
		kind = "MATERIALIZED VIEW "
	}
	text := "CREATE " + kind + quoted(v.Schema) + "." + quoted(v.Name)
	if v.Columns != nil {
		names := make([]string, len(v.Columns))
		for i, name := range v.Columns {
			names[i] = quoted(name)
		}
		text += " (" + strings.Join(names, ", ") + ")"
	}
	return text + " AS " + v.Text
}

// Login is someone who may connect. It holds a SCRAM verifier, never the password.
type Login struct {
	Object
	Salt                 []byte
	Iterations           int
	StoredKey, ServerKey []byte
	// Administrator marks the first login, which is dbo in every database.
	Administrator, Disabled bool `json:",omitempty"`
	// Dialect, if set, is the one that its sessions start in.
	Dialect *dialect.Dialect `json:",omitempty"`
}

// Table is a stored table.
type Table struct {
	Object
	Columns      []Column
	Distribution Distribution
	Design
	Checks     []Check      `json:",omitempty"`
	Statistics []Statistics `json:",omitempty"`
	OnCommit   OnCommit     `json:",omitempty"`
	// Views is the materialized views over the table, in order of ID.
	Views []Object `json:",omitempty"`
	// LastDropped is the highest ID among the columns that have been dropped.
	LastDropped ColumnID `json:",omitempty"`
	// External is set for a table whose rows are in files.
	External *External `json:",omitempty"`
	// System marks a table of the server's own, whose rows are made up when it is read.
	System bool `json:"-"`
}

// OnCommit is what becomes of a temporary table when a transaction ends. If it is empty, nothing does.
type OnCommit string

// The things that can become of it.
const (
	DropOnCommit  OnCommit = "DROP"
	EmptyOnCommit OnCommit = "DELETE ROWS"
)

// ColumnID identifies a column's data in the segments of its table, whatever its name or position.
type ColumnID int

// Column is a column of a table.
type Column struct {
	ID             ColumnID
	Name           string
	Type           types.Type
	NotNull        bool            `json:",omitempty"`
	Default        string          `json:",omitempty"` // the text of an expression
	DefaultDialect dialect.Dialect `json:",omitempty"`
	// Hidden leaves a column of a system table out of *.
	Hidden bool `json:"-"`
	// DefaultID and DefaultName make the default a constraint.
	DefaultID   ID        `json:",omitempty"`
	DefaultName string    `json:",omitempty"`
	Identity    *Identity `json:",omitempty"`
	Mask        *Mask     `json:",omitempty"`
	// Owns is a sequence that is dropped with the column.
	Owns ID `json:",omitempty"`
}

// NullError is the error for storing NULL in a column that is NOT NULL.
func (c Column) NullError() *sqlerr.Error {
	return sqlerr.New(sqlerr.NotNullViolation, "column %q does not allow NULL", c.Name)
}

// Method is a way to spread rows over distributions.
type Method string

// The methods.
const (
	Hash       Method = "HASH"
	RoundRobin Method = "ROUND_ROBIN"
	Replicate  Method = "REPLICATE"
)

// Distribution says where a table's rows go.
type Distribution struct {
	Method Method
	Keys   []ColumnID `json:",omitempty"`
}

// Find returns the position of the column with a name, or -1.
func (t *Table) Find(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return collate.SameName(c.Name, name) })
}

// Position returns the position of a column.
func (t *Table) Position(id ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Types lists the types of the columns.
func (t *Table) Types() []types.Type {
	ts := make([]types.Type, len(t.Columns))
	for i, c := range t.Columns {
		ts[i] = c.Type
	}
	return ts
}

// ColumnNames lists the names of the columns.
func (t *Table) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}
