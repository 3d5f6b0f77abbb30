package jsonfn

import (
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/jsontext"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.DefineTable("OPENJSON", "text, [text]", &function.Table{
		Doc: "Lists the members of the object or array at a path as `key`, `value` and `type`. " +
			"`WITH (name type ['path'] [AS JSON], ...)` instead makes a row of an object, or of each element of an array.",
		Example: function.Example{SQL: `OPENJSON('[{"n":1},{"n":2}]') WITH (n int)`, Want: "1,2"},
		Columns: func(args []types.Type) []function.TableColumn {
			key := types.Type{Kind: types.KindVarchar, National: true, Collation: collate.Binary}
			return []function.TableColumn{{Name: "key", Type: key}, {Name: "value", Type: likeFirst(args)}, {Name: "type", Type: types.Int}}
		},
		Rows: func(c *function.Call, emit function.Emit) error { return open(c, emit, false) },
	})
	Records.Params, Records.Optional = function.Signature("text, [text]")
}

// Records gives the JSON of each row of OPENJSON ... WITH, from which the binder computes the columns.
var Records = function.InternalTable(&function.Table{
	Name: "OPENJSON",
	Columns: func(args []types.Type) []function.TableColumn {
		return []function.TableColumn{{Name: "record", Type: likeFirst(args)}}
	},
	Rows: func(c *function.Call, emit function.Emit) error { return open(c, emit, true) },
})

// An entry is a member of a container, with its row of the arguments.
type entry struct {
	row, index int
	key, value jsontext.Span
}

func open(c *function.Call, emit function.Emit, records bool) error {
	l, entries := newLocator(c), vector.Make[entry](c.Arena, vector.BatchRows)[:0]
	for i := range c.Len {
		at, found := l.locate(i, true)
		s := jsontext.Scanner{Text: c.Args[0].Bytes(i), At: at.From}
		for n := 0; found; n++ {
			if opening := s.Text[at.From]; records && opening == '{' {
				entries, found = append(entries, entry{row: i, value: at}), false
			} else if m, more := s.Next(opening, n); more {
				entries = append(entries, entry{i, n, m.Key, s.Value()})
			} else {
				break
			}
			if len(entries) == vector.BatchRows {
				if err := emitEntries(c, emit, entries, records); err != nil {
					return err
				}
				entries = entries[:0]
			}
		}
	}
	return emitEntries(c, emit, entries, records)
}

func emitEntries(c *function.Call, emit function.Emit, entries []entry, records bool) error {
	a, n := c.Arena, len(entries)
	defer a.Rewind(a.Mark())
	sources, kinds := vector.Make[int32](a, n), vector.NewInts(a, n)
	if _, err := c.Finish(kinds); err != nil || n == 0 {
		return err
	}
	keys, values, nulls := vector.NewTextWriter(a, n, 8*n), vector.NewTextWriter(a, n, 32*n), vector.Make[bool](a, n)
	for i, e := range entries {
		text := c.Args[0].Bytes(e.row)
		key, value := text[e.key.From:e.key.To], text[e.value.From:e.value.To]
		sources[i] = int32(e.row)
		if records {
			values.Add(value)
			continue
		}
		if len(key) == 0 {
			keys.End(strconv.AppendInt(keys.Room(10), int64(e.index), 10))
		} else {
			keys.End(jsontext.AppendUnquoted(keys.Room(len(key)), key))
		}
		values.End(jsontext.AppendUnquoted(values.Room(len(value)), value))
		nulls[i], kinds.Ints[i] = value[0] == 'n', [...]int64{2, 0, 1, 3, 3, 4, 5}[1+strings.IndexByte(`n"tf[{`, value[0])]
	}
	column := values.Vector()
	if records {
		return emit(sources, column)
	}
	column.Nulls = vector.TrimNulls(nulls)
	return emit(sources, keys.Vector(), column, kinds.Bounded(a))
}
