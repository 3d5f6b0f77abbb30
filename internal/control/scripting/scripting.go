// Package scripting writes definitions from the catalog as T-SQL.
//
// Database, Table, View and Routine give whole scripts. The parts of a Script are for those who make a table
// in another way, as the advisor does with CREATE TABLE AS SELECT. Every name is quoted, and
// every type has its size, so a script means the same in synapse and in mixed. Only the text
// that a user wrote, such as a default or a view's query, is given as it was written.
package scripting

import (
	"fmt"
	"regexp"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/sql/schema"
)

// plainName has nothing that psql would act on. It knows double quotes, but not brackets.
var plainName = regexp.MustCompile(`^[\pL\pN_ #@.<>]*$`)

// Quote returns a name in brackets or, if psql could misread that, in double quotes.
func Quote(name string) string {
	if plainName.MatchString(name) {
		return "[" + name + "]"
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Name returns the name by which a statement refers to an object.
func Name(o schema.Object) string {
	if o.Session != 0 && strings.HasPrefix(o.Name, "#") {
		return Quote(o.Name)
	}
	return Quote(o.Schema) + "." + Quote(o.Name)
}

// Literal returns a string in quotes.
func Literal(text string) string { return "N'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Columns returns a list of a table's columns, in parentheses.
func Columns(table *schema.Table, ids []schema.ColumnID) string {
	return list(ids, func(id schema.ColumnID) string { return Quote(table.Column(id).Name) })
}

func list[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// Script collects the statements that make one table.
type Script struct {
	text    strings.Builder
	catalog catalog.Catalog
	table   *schema.Table
	name    string
}

// New starts an empty script for a table.
func New(c catalog.Catalog, table *schema.Table) *Script {
	return &Script{catalog: c, table: table, name: Name(table.Object)}
}

// Add appends a statement.
func (s *Script) Add(format string, args ...any) { fmt.Fprintf(&s.text, format+";\n", args...) }

// addIn appends a statement that is to be read in the dialect postgres, if isPostgres, whatever that of the script.
func (s *Script) addIn(isPostgres bool, format string, args ...any) {
	if isPostgres {
		format, args = "EXEC (%s)", []any{Literal("SET dialect = postgres;\n" + fmt.Sprintf(format, args...))}
	}
	s.Add(format, args...)
}

func (s *Script) String() string { return s.text.String() }

// Table returns the statements that create a table, with its indexes, constraints, statistics and comments.
// It leaves out who may use it. The sequences that its defaults use must be made first.
func Table(c catalog.Catalog, table *schema.Table) string {
	s := New(c, table)
	s.create()
	s.Indexes()
	s.Keys()
	s.ChecksAndSequences()
	s.Statistics()
	s.Properties()
	return s.String()
}

func (s *Script) create() {
	if s.table.External != nil {
		s.Add("CREATE EXTERNAL TABLE %s (\n%s\n)\nWITH (%s)", s.name, s.columns(), externalOptions(s.table.External))
	} else {
		s.addIn(s.needsPostgres(), "CREATE TABLE %s (\n%s\n)\n%s", s.name, s.columns(), Options(s.table, Distribution(s.table), s.table.Partitioning))
	}
}
