package pgcatalog

import (
	"slices"
	"strings"
	"sync"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// An adder takes a row: a value for each column that is not constant.
type adder func(row ...types.Value)

type view struct {
	table *schema.Table
	rows  func(c *Context, add adder)
	// constants has the value of each column that has only one, and nil for the others.
	constants []*types.Value
	// live is the columns that may change while the catalog does not. A query that reads one makes the rows anew.
	live []int
	// session says that the rows themselves may.
	session bool
}

var (
	views   []*view
	byTable = map[*schema.Table]*view{}
	entries = map[string]*schema.Entry{}
)

// Lookup returns the view with a folded, qualified name, or nil.
func Lookup(name string) *schema.Entry { return entries[name] }

// defineView adds a view. Columns are written "name type", or "name type = value" if every row has the same.
// With no function, it has no rows: the warehouse has nothing of the kind.
func defineView(oid uint32, qualifiedName, columns string, rows func(c *Context, add adder)) *view {
	in, name, _ := strings.Cut(qualifiedName, ".")
	v := &view{table: &schema.Table{Object: schema.Object{ID: schema.CatalogID(oid), Schema: in, Name: name}, System: true}, rows: rows}
	for column := range strings.SplitSeq(columns, ",") {
		v.addColumn(column, false)
	}
	if oid < firstViewOID {
		v.addColumn("tableoid oid = "+convert.DisplayValue(number(oid), types.OID), true)
		v.addColumn("xmin xid = 1", true)
	}
	views, byTable[v.table], entries[qualifiedName] = append(views, v), v, &schema.Entry{Table: v.table}
	return v
}

func (v *view) addColumn(definition string, hidden bool) {
	definition, literal, isConstant := strings.Cut(definition, "=")
	words := strings.Fields(definition)
	t := must(types.Named(words[1], nil))
	var constant *types.Value
	literal = strings.TrimSpace(literal)
	if isConstant {
		value := null
		if literal != "NULL" {
			value = must(convert.Cast{From: types.Text, To: t, Mode: convert.Input}.Value(text(literal)))
		}
		constant = &value
	}
	id := schema.ColumnID(len(v.table.Columns) + 1)
	v.table.Columns = append(v.table.Columns, schema.Column{ID: id, Name: words[0], Type: t, Hidden: hidden})
	v.constants = append(v.constants, constant)
}

// withLive names the live columns.
func (v *view) withLive(names ...string) {
	for _, name := range names {
		v.live = append(v.live, v.table.Find(name))
	}
}

// contents is the rows of a view, with a vector for each column that is not constant.
type contents struct {
	once    sync.Once
	len     int
	columns []*vector.Vector
}

func (v *view) fill(c *Context, into *contents) {
	var varying []*vector.Vector
	into.columns = make([]*vector.Vector, len(v.constants))
	for i, column := range v.table.Columns {
		if v.constants[i] == nil {
			into.columns[i] = &vector.Vector{Class: column.Type.Class()}
			varying = append(varying, into.columns[i])
		}
	}
	if v.rows == nil {
		return
	}
	v.rows(c, func(row ...types.Value) {
		if len(row) != len(varying) {
			panic("a row of " + v.table.Name + " has the wrong length")
		}
		for i, column := range varying {
			appendValue(column, row[i])
		}
		into.len++
	})
	for _, column := range varying {
		column.Nulls, column.ASCII = vector.TrimNulls(column.Nulls), collate.IsASCII(column.Data)
		if len(column.Ints) > 0 {
			*column = *column.Bounded(nil)
		}
	}
}

// appendValue is Builder.AppendValue without a vector for each value, which a view of all columns cannot afford.
func appendValue(v *vector.Vector, value types.Value) {
	v.Len, v.Nulls = v.Len+1, append(v.Nulls, value.Null)
	switch v.Class {
	case types.ClassBytes:
		v.Starts, v.Data = append(v.Starts, uint32(len(v.Data))), append(v.Data, value.Bytes...)
		v.Ends = append(v.Ends, uint32(len(v.Data)))
	case types.ClassWide:
		v.Wides = append(v.Wides, value.Number)
	default:
		v.Ints = append(v.Ints, value.Int())
	}
}

// Read passes the rows of a view to emit. Only the columns that are needed are filled in.
func (c *Context) Read(a *vector.Arena, table plan.SystemView, needed func(column int) bool, emit func(*vector.Batch) error) error {
	v, rows := byTable[table.Table], new(contents)
	if narrow := c.narrowedTo(table); narrow != nil {
		c = narrow
	} else if v.rows != nil && !v.session && !slices.ContainsFunc(v.live, needed) {
		rows = c.model().contents[v]
	}
	rows.once.Do(func() { v.fill(c, rows) })
	for from, mark := 0, a.Mark(); from < rows.len; from += vector.BatchRows {
		to := min(from+vector.BatchRows, rows.len)
		b := a.Batch(to-from, len(rows.columns))
		for i, column := range rows.columns {
			switch {
			case !needed(i):
				b.Columns[i] = vector.Column{}
			case column == nil:
				b.Columns[i] = vector.Column{Vector: vector.Repeat(a, table.Columns[i].Type, *v.constants[i], b.Len)}
			default:
				b.Columns[i] = vector.Column{Vector: column.Slice(a, from, to)}
			}
		}
		err := emit(b)
		a.Rewind(mark)
		if err != nil {
			return err
		}
	}
	return nil
}
