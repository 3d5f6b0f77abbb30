// Package system is the views and functions that describe the server.
//
// A system view is a function that makes rows, which the ordinary engine reads.
// Each file defines a few, with defineTable, defineFunction or defineLookup.
package system

import (
	"cmp"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"mppd/internal/control/activity"
	"mppd/internal/control/advisor"
	"mppd/internal/control/catalog"
	"mppd/internal/control/procedure"
	"mppd/internal/control/schedule"
	"mppd/internal/control/settings"
	"mppd/internal/control/statistics"
	"mppd/internal/control/system/pgcatalog"
	"mppd/internal/control/workload"
	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// Context is what views and functions may look at, for one statement. Several workers may use it at once.
type Context struct {
	Catalog     catalog.Catalog
	Store       *store.Store
	Cluster     Cluster
	Settings    *settings.Session
	Procedural  procedure.State
	Transaction Transaction
	Activity    *activity.Log
	Governor    *workload.Governor
	Statistics  *statistics.Registry
	Caller      Caller
	Version     string
	Started     time.Time // the server
	Outcomes    *schedule.Outcomes
	Spilled     int64 // bytes, since then
	Postgres    *pgcatalog.Context
	Advisor     Advisor
	Objects     *ObjectIndex
	Counters    *catalog.Counters
	Taken       *catalog.Taken

	// inTempDB makes the session's temporary tables the only objects.
	inTempDB bool
	// view is the one being read. Tables that it has no use for are left out of the objects.
	view plan.SystemView
}

// Cluster is what the views show of the compute nodes.
type Cluster interface {
	Nodes() int
	Owner(distribution int) (node int)
	// Addresses returns that of each node, or none if they are all in the server's process.
	Addresses() []string
	// Traffic returns that of a node. The control node comes after the last.
	Traffic(node int) Traffic
}

// Advisor recommends distributions for the workload of a database.
type Advisor interface {
	Advise(c catalog.Catalog) ([]advisor.Recommendation, error)
}

// A maker passes each row of a view to add.
type maker func(c *Context, add func(row ...types.Value)) error

type answerer func(c *Context, args []types.Value) (types.Value, error)

var (
	entries       = map[string]*schema.Entry{}
	tempDBEntries = map[string]*schema.Entry{}
	tsqlEntries   = map[string]*schema.Entry{}
	makers        = map[*schema.Table]maker{}
	answerers     = map[string]answerer{}
)

func init() {
	for name, answer := range pgcatalog.Functions() {
		answerers[name] = func(c *Context, args []types.Value) (types.Value, error) { return answer(c.Postgres, args) }
	}
}

// Lookup returns the system view with a name, or nil.
func Lookup(schemaName, name string) *schema.Entry {
	key := collate.FoldName(schemaName + "." + name)
	return cmp.Or(entries[key], tempDBEntries[key], tsqlEntries[key], pgcatalog.Lookup(key))
}

// newObject gives a system view an ID that is the same at every start, and above those of users' objects.
func newObject(qualifiedName string) schema.Object {
	const firstID = 1 << 30
	in, name, _ := strings.Cut(qualifiedName, ".")
	return schema.Object{ID: firstID + schema.ID(xxh3.HashString(qualifiedName)%firstID), Schema: in, Name: name}
}

// newTable returns a system table with columns written as in CREATE TABLE.
func newTable(qualifiedName, columns string) *schema.Table {
	table := &schema.Table{Object: newObject(qualifiedName), System: true}
	for i, c := range must(parser.Columns(columns)) {
		t := must(types.Named(c.Type.Name, c.Type.Args))
		table.Columns = append(table.Columns, schema.Column{ID: schema.ColumnID(i + 1), Name: c.Name.Text, Type: t, NotNull: c.NotNull})
	}
	return table
}

// defineTable adds a view.
func defineTable(qualifiedName, columns string, rows maker) {
	table := newTable(qualifiedName, columns)
	entries[collate.FoldName(qualifiedName)], makers[table] = &schema.Entry{Table: table}, rows
}

// DefineTable adds a view of another package's. It is for init functions.
func DefineTable(qualifiedName, columns string, rows func(c *Context, add func(row ...types.Value)) error) {
	defineTable(qualifiedName, columns, rows)
}

// defineWithTempDB adds a view, and its twin in tempdb, which describes the session's temporary tables.
func defineWithTempDB(qualifiedName, columns string, rows maker) {
	defineTable(qualifiedName, columns, rows)
	twin := newTable(qualifiedName, columns)
	tempDBEntries[catalog.TempDB+"."+collate.FoldName(qualifiedName)] = &schema.Entry{Table: twin}
	makers[twin] = func(c *Context, add func(...types.Value)) error {
		return rows(&Context{Catalog: c.Catalog, Statistics: c.Statistics, Objects: c.Objects, inTempDB: true}, add)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Answer is that of a function.Control.
func (c *Context) Answer(name string, calls [][]types.Value) (_ []types.Value, err error) {
	answer, answers := answerers[name], make([]types.Value, len(calls))
	for i, args := range calls {
		if answers[i], err = answer(c, args); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// Open returns the rows of a system table. It may leave out the columns that are not needed.
func Open(c *Context, view plan.SystemView, needed func(column int) bool) vector.Stream {
	return &stream{func(a *vector.Arena, emit func(*vector.Batch) error) error {
		if view.ID.IsCatalog() {
			return c.Postgres.Read(a, view, needed, emit)
		}
		reading := *c
		reading.view = view
		return collect(&reading, view.Table, a, emit, makers[view.Table])
	}}
}

// A stream has one piece.
type stream struct{ rest vector.Morsel }

func (s *stream) Next() (vector.Morsel, error) {
	piece := s.rest
	s.rest = nil
	return piece, nil
}

// collect passes to emit, in batches, the rows that a maker gives for a table.
func collect(c *Context, table *schema.Table, a *vector.Arena, emit func(*vector.Batch) error, makeRows maker) error {
	columns := table.Types()
	rows := vector.NewTable(nil, columns, vector.Capacity{})
	mark := a.Mark()
	err := makeRows(c, func(row ...types.Value) {
		for i, t := range columns {
			rows.Columns[i].AppendValue(a, t, row[i])
		}
		rows.Len++
		a.Rewind(mark)
	})
	if err != nil {
		return err
	}
	return rows.Batch(a).Split(a, emit)
}

func text(s string) types.Value { return types.Value{Bytes: s} }

// Moment gives a time as a datetime, and the zero time as NULL.
func Moment(t time.Time) types.Value {
	if t.IsZero() {
		return types.Null
	}
	return integer(t.UnixMilli() * calendar.Millisecond)
}

// ControlNode is its number, which follows those of the compute nodes.
func (c *Context) ControlNode() types.Value { return integer(c.Cluster.Nodes() + 1) }

// Filter returns the test that the query puts on a column of the view being read, or nil.
func (c *Context) Filter(column string) func(types.Value) bool { return c.view.Filter(column) }

func integer[T ~int | ~int64 | ~uint64](n T) types.Value { return types.IntValue(int64(n)) }

// defineFunction adds a function that the control node answers. Names after the first are aliases.
func defineFunction(names, signature string, result types.Type, answer answerer) *function.Scalar {
	all := strings.Fields(names)
	answerers[all[0]] = answer
	return function.SessionTopic.Define(all[0], all[1:]...).Varies(function.Stable).On(signature, function.Returns(result), function.AskControl)
}

// defineLookup adds one that cannot fail, and gives NULL for what it does not find.
func defineLookup(names, signature string, result types.Type, answer func(*Context, []types.Value) types.Value) *function.Scalar {
	return defineFunction(names, signature, result, func(c *Context, args []types.Value) (types.Value, error) { return answer(c, args), nil })
}
