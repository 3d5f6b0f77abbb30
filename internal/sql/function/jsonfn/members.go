package jsonfn

import (
	"slices"
	"strings"

	"mppd/internal/data/jsontext"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	for _, t := range []types.Type{types.JSON, types.JSONB} {
		key := function.TableColumn{Name: "key", Type: types.Text}
		value, text := function.TableColumn{Name: "value", Type: t}, function.TableColumn{Name: "value", Type: types.Text}
		defineMembers(t, "ARRAY_ELEMENTS", "Gives a row for each element of an array.", `["a"]`, `"a"`, value)
		defineMembers(t, "ARRAY_ELEMENTS_TEXT", "Gives each element of an array as text.", `["a"]`, "a", text)
		defineMembers(t, "EACH", "Gives the `key` and `value` of each member of an object.", `{"k": "a"}`, `k|"a"`, key, value)
		defineMembers(t, "EACH_TEXT", "Gives each member of an object, with its value as text.", `{"k": "a"}`, "k|a", key, text)
		key.OtherName = t.String() + "_object_keys"
		defineMembers(t, "OBJECT_KEYS", "Gives the keys of an object.", `{"k": "a"}`, "k", key)
	}
}

// defineMembers adds a function with a row for each member of a container of the kind that its example is.
func defineMembers(t types.Type, name, doc, example, want string, columns ...function.TableColumn) {
	name = strings.ToUpper(t.String()) + "_" + name
	declared := slices.Clone(columns)
	if other := columns[0].OtherName; other != "" {
		declared[0].Name = other
	}
	topic.DefineTable(name, t.String(), &function.Table{
		Doc: doc, Example: function.Example{SQL: strings.ToLower(name) + "('" + example + "')", Want: want},
		Columns: func([]types.Type) []function.TableColumn { return declared },
		Rows: func(c *function.Call, emit function.Emit) error {
			var sources []int32
			for row := range c.Len {
				if err := require(document(c, 0, row), example[:1]); err != nil {
					return err
				}
				for range jsontext.Members(document(c, 0, row)) {
					sources = append(vector.Reserve(c.Arena, sources, 1), int32(row))
				}
			}
			return emit.InBatches(c.Arena, sources, list.Map(columns, func(column function.TableColumn) *vector.Vector {
				return memberColumn(c, column, len(sources))
			})...)
		},
	})
}

// memberColumn returns the keys or the values of all the members in a call's argument.
func memberColumn(c *function.Call, column function.TableColumn, count int) *vector.Vector {
	w, nulls := vector.NewTextWriter(c.Arena, count, 16*count), vector.Make[bool](c.Arena, count)[:0]
	for row := range c.Len {
		for key, value := range jsontext.Members(document(c, 0, row)) {
			if column.Name == "key" {
				value = key
			}
			nulls = append(nulls, value[0] == 'n' && !column.Type.IsJSON())
			if !column.Type.IsJSON() {
				value = jsontext.Unquoted(value)
			}
			w.Add(value)
		}
	}
	out := w.Vector()
	out.Nulls = vector.TrimNulls(nulls)
	return out
}
