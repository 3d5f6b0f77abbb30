package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/list"
)

// Source is a database to copy.
type Source interface {
	// Catalog describes some schemas, or all if none is named.
	Catalog(ctx context.Context, schemas []string) (*Catalog, error)
	// Read writes a table's rows in the Format. Several tables may be read at once.
	Read(ctx context.Context, t *Table, to io.Writer) error
	Format() Format
	Close()
}

// ParseURL checks the address of a source. Its errors do not repeat it, since it may hold a password.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil:
		return nil, errors.New("the source's URL is not valid; write characters such as #, / and % in a password as %23, %2F and %25")
	case openers[u.Scheme] == nil:
		return nil, errors.New("the source's URL must start with sqlserver:// or postgres://")
	case u.Hostname() == "" || u.User.Username() == "":
		return nil, fmt.Errorf("the source's URL must name a login and a host, as in %s://LOGIN@HOST", u.Scheme)
	}
	return u, nil
}

var openers = map[string]func(context.Context, url.URL) (Source, error){
	"sqlserver": openSQLServer, "postgres": openPostgres, "postgresql": openPostgres,
}

// Open connects to the source at a URL from ParseURL.
func Open(ctx context.Context, u *url.URL) (Source, error) {
	source, err := openers[u.Scheme](ctx, *u)
	if err != nil {
		return nil, fmt.Errorf("connecting to the source: %w", err)
	}
	return source, nil
}

// Catalog is what a source has.
type Catalog struct {
	Schemas []string
	// Sequences are created before the tables, whose defaults may name them.
	Sequences []Sequence
	Tables    []*Table
	// Objects are created after the tables, in any order that works.
	Objects   []Object
	Omissions []Omission
}

// Name is that of an object in a schema.
type Name struct{ Schema, Object string }

func (n Name) String() string { return n.Schema + "." + n.Object }

func (n Name) quoted() string { return quote(n.Schema) + "." + quote(n.Object) }

// Table is one to copy.
type Table struct {
	Name
	Columns []Column
	// Design has the options of its WITH clause.
	Design []string
	// Parts are its keys, indexes, defaults and masks. One that the warehouse refuses does not stop the copy.
	Parts []Object
	// Rows is an estimate.
	Rows int64
	// Refusal, if set, is why it cannot be copied.
	Refusal string

	from string // what the source selects its rows from
	// hasIdentity says that the warehouse must be told to take the values of a column.
	hasIdentity bool
}

// Column is one of a table's.
type Column struct {
	Name string
	// Definition is what follows the name in CREATE TABLE.
	Definition string
	// selected gives its values in the source, and readBack the same bytes in the warehouse.
	selected, readBack string
	encode             encoder
}

func (t *Table) join(part func(Column) string) string {
	return strings.Join(list.Map(t.Columns, part), ", ")
}

func (t *Table) selection() string {
	return "SELECT " + t.join(func(c Column) string { return c.selected }) + " FROM " + t.from
}

func (t *Table) definition() string {
	text := "CREATE TABLE " + t.quoted() + " (" + t.join(func(c Column) string { return quote(c.Name) + " " + c.Definition }) + ")"
	if t.Design == nil {
		return text
	}
	return text + " WITH (" + strings.Join(t.Design, ", ") + ")"
}

// alter adds a part that ALTER TABLE makes.
func (t *Table) alter(kind, name, action string) {
	t.Parts = append(t.Parts, t.alteration(kind, name, action))
}

func (t *Table) alteration(kind, name, action string) Object {
	return Object{Kind: kind, Name: Name{t.Schema, name}, Table: t, SQL: "ALTER TABLE " + t.quoted() + " " + action}
}

func (t *Table) index(name string, isUnique bool, kind, columns string) {
	if isUnique {
		kind = "UNIQUE " + kind
	}
	sql := fmt.Sprintf("CREATE %s INDEX %s ON %s %s", kind, quote(name), t.quoted(), columns)
	t.Parts = append(t.Parts, Object{Kind: "index", Name: Name{t.Schema, name}, Table: t, SQL: sql})
}

func (t *Table) partition(column, side string, boundaries []string) {
	t.Design = append(t.Design, fmt.Sprintf("PARTITION (%s RANGE %s FOR VALUES (%s))", quote(column), side, strings.Join(boundaries, ", ")))
}

// Object is anything but a table, and the statement that makes it.
type Object struct {
	Kind string
	Name
	Table *Table // that it is a part of, if any
	SQL   string
	// Parts are its comments. One that the warehouse refuses does not stop it.
	Parts []Object
}

func (o Object) omitted(reason string) Omission {
	if o.Table != nil {
		return Omission{o.Kind, o.Table.String() + "." + o.Object, reason}
	}
	return Omission{o.Kind, o.String(), reason}
}

// Omission is something that is not brought, or not as it was.
type Omission struct{ Kind, Name, Reason string }

func (c *Catalog) omit(kind, name, reason string) {
	c.Omissions = append(c.Omissions, Omission{kind, name, reason})
}

// refuseClashes brings no object whose name, without its case, is another's too. A view might read the wrong one.
func (c *Catalog) refuseClashes() {
	const reason = "its name differs only in case from another's"
	key := func(n Name) string { return collate.FoldName(n.quoted()) }
	counts := map[string]int{}
	for _, t := range c.Tables {
		counts[key(t.Name)]++
	}
	for _, s := range c.Sequences {
		counts[key(s.Name)]++
	}
	for _, o := range c.Objects {
		if o.Table == nil {
			counts[key(o.Name)]++
		}
	}
	for _, t := range c.Tables {
		if counts[key(t.Name)] > 1 {
			t.Refusal = reason
		}
	}
	refuse := func(o Object) bool {
		clashes := o.Table == nil && counts[key(o.Name)] > 1
		if clashes {
			c.Omissions = append(c.Omissions, o.omitted(reason))
		}
		return clashes
	}
	c.Objects = slices.DeleteFunc(c.Objects, refuse)
	c.Sequences = slices.DeleteFunc(c.Sequences, func(s Sequence) bool { return refuse(s.Object) })
}

func isChosen(schemas []string, name string) bool {
	return len(schemas) == 0 || slices.ContainsFunc(schemas, func(s string) bool { return collate.SameName(s, name) })
}

// A record is a row of a source's catalog, by column. NULL is empty.
type record map[string]string

func (r record) number(column string) int {
	n, _ := strconv.Atoi(r[column]) // zero for NULL
	return n
}

func (r record) is(column string) bool { return r[column] == "t" || r[column] == "1" }

func (r record) name() Name { return Name{r["schema_name"], r["name"]} }

// A catalogReader fills a Catalog from queries. After one has failed, the rest give no rows.
type catalogReader struct {
	Catalog
	run    func(query string) ([]record, error)
	chosen []string
	byID   map[string]*Table
	err    error
}

func newCatalogReader(schemas []string, run func(query string) ([]record, error)) catalogReader {
	return catalogReader{run: run, chosen: schemas, byID: map[string]*Table{}}
}

// query leaves out the rows whose schema_name is not chosen.
func (c *catalogReader) query(text string) (records []record) {
	if c.err == nil {
		records, c.err = c.run(text)
	}
	return slices.DeleteFunc(records, func(r record) bool { return r["schema_name"] != "" && !isChosen(c.chosen, r["schema_name"]) })
}

// ofTables yields the rows whose object_id is that of a table to copy.
func (c *catalogReader) ofTables(text string) iter.Seq2[*Table, record] {
	return func(yield func(*Table, record) bool) {
		for _, r := range c.query(text) {
			if t := c.byID[r["object_id"]]; t != nil && !yield(t, r) {
				return
			}
		}
	}
}

func (c *catalogReader) addTable(r record) *Table {
	t := &Table{Name: r.name(), Rows: int64(r.number("row_count")), from: r.name().quoted()}
	c.Tables, c.byID[r["object_id"]] = append(c.Tables, t), t
	return t
}

// partsOf finds the parts of each table, view, routine and sequence. It is called once they have all been read.
func (c *Catalog) partsOf() map[Name]*[]Object {
	parts := map[Name]*[]Object{}
	for _, t := range c.Tables {
		parts[t.Name] = &t.Parts
	}
	for i, s := range c.Sequences {
		parts[s.Name] = &c.Sequences[i].Parts
	}
	for i, o := range c.Objects {
		if o.Table == nil {
			parts[o.Name] = &c.Objects[i].Parts
		}
	}
	return parts
}

// annotate adds the comments or properties that a query finds to the objects that they describe.
func (c *catalogReader) annotate(kind, query string, statement func(record) string) {
	partsOf := c.partsOf()
	for _, r := range c.query(query) {
		if parts := partsOf[r.name()]; parts != nil {
			name := Name{r["schema_name"], strings.TrimSuffix(r["name"]+"."+r["column_name"], ".")}
			*parts = append(*parts, Object{Kind: kind, Name: name, SQL: statement(r)})
		}
	}
}

// omitAll lists what a query finds.
func (c *catalogReader) omitAll(kind, reason, query string) {
	for _, r := range c.query(query) {
		c.omit(kind, strings.TrimPrefix(r.name().String(), "."), reason)
	}
}

const (
	notEnforced = "it is kept as NOT ENFORCED"
	noTriggers  = "the warehouse has no triggers"
	noPasswords = "passwords cannot be read; create it again, and grant its permissions"
)

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
