package pgcatalog

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"mppd/internal/data/compound"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

const topic function.Topic = "PostgreSQL's catalog"

// An Answerer computes a function for one row.
type Answerer func(c *Context, args []types.Value) (types.Value, error)

var answerers = map[string]Answerer{}

// Functions yields each function of the catalog, by name.
func Functions() iter.Seq2[string, Answerer] { return maps.All(answerers) }

// oidParam takes a number or a reference. Text is converted to a type that looks it up, or reads it as a number.
func oidParam(name string, fallback types.Type) function.Param {
	return function.Param{Name: name, Accepts: func(t types.Type) bool { return t.IsInteger() || t.IsReference() }, Fallback: fallback}
}

// oidIn reads the argument of an oidParam.
func oidIn(arg types.Value) uint32 {
	if arg.Bytes == "" {
		return uint32(arg.Int())
	}
	oid, _ := compound.Referent([]byte(arg.Bytes))
	return oid
}

var defineParams = sync.OnceFunc(func() {
	for _, t := range []types.Type{types.OID, types.RegClass, types.RegType, types.RegNamespace, types.RegRole} {
		function.DefineParam(oidParam(t.String(), t))
	}
	function.DefineParam(function.Param{Name: "database", Accepts: func(t types.Type) bool { return t.IsInteger() || t.IsText() }, Fallback: types.Text})
})

// defineFunction adds a function. Names after the first are aliases, and "|" separates the signatures of overloads.
func defineFunction(names, signatures string, result types.Type, answer Answerer) *function.Scalar {
	defineParams()
	all := strings.Fields(names)
	f := topic.Define(all[0], all[1:]...).Varies(function.Stable)
	for signature := range strings.SplitSeq(signatures, "|") {
		f.On(signature, function.Returns(result), function.AskControl)
	}
	answerers[f.Name] = answer
	return f
}

// defineLookup adds a function that cannot fail.
func defineLookup(names, signatures string, result types.Type, answer func(*Context, []types.Value) types.Value) *function.Scalar {
	return defineFunction(names, signatures, result, func(c *Context, args []types.Value) (types.Value, error) { return answer(c, args), nil })
}

func (c *Context) relation(arg types.Value) *relation { return c.model().byOID[oidIn(arg)] }

// ofRelation answers a function whose first argument is a relation, with NULL if there is none.
func ofRelation(answer func(c *Context, r *relation) types.Value) func(*Context, []types.Value) types.Value {
	return func(c *Context, args []types.Value) types.Value {
		if r := c.relation(args[0]); r != nil {
			return answer(c, r)
		}
		return null
	}
}

func init() {
	defineLookup("PG_TABLE_IS_VISIBLE", "regclass", types.Bit, ofRelation(func(c *Context, r *relation) types.Value { return flag(c.isVisible(r)) })).
		Does("Says whether a bare name finds a relation.", "pg_table_is_visible('pg_class')", "t")
	defineLookup("PG_TYPE_IS_VISIBLE", "regtype", types.Bit, func(_ *Context, args []types.Value) types.Value {
		_, err := pgtype.Lookup(oidIn(args[0]))
		return types.Value{Null: err != nil, Number: flag(true).Number}
	}).Does("Says whether a bare name finds a type.", "pg_type_is_visible(23)", "t")
	defineLookup("PG_COLLATION_IS_VISIBLE", "oid", types.Bit, func(*Context, []types.Value) types.Value { return flag(true) }).
		Does("Gives true: every collation is built in.", "pg_collation_is_visible(100)", "t")
	defineLookup("PG_GET_EXPR", "text, oid, [bit]", types.Text, func(_ *Context, args []types.Value) types.Value { return args[0] }).
		Does("Gives the text of a default.", "pg_get_expr('7', 0)", "7")
	defineLookup("PG_GET_VIEWDEF", "regclass, [bit]|regclass, integer", types.Text,
		ofRelation(func(_ *Context, r *relation) types.Value { return r.viewText() })).
		Does("Gives the query of a view.", "pg_get_viewdef('pg_class')", "NULL")
	defineLookup("PG_TABLE_SIZE PG_RELATION_SIZE PG_TOTAL_RELATION_SIZE", "regclass, [text]", types.BigInt, ofRelation(storedBytes)).
		Does("Gives the bytes of a table's segments.", "pg_table_size('pg_class')", "0")
	defineLookup("PG_SIZE_PRETTY", "integer", types.Text, func(_ *Context, args []types.Value) types.Value { return text(prettySize(args[0].Int())) }).
		Does("Spells a number of bytes.", "pg_size_pretty(123456789)", "118 MB")
	defineLookup("CURRENT_SCHEMA", "", types.Name, func(c *Context, _ []types.Value) types.Value {
		return append(c.existingPath(), null)[0]
	}).Does("Names the first schema of the search path that exists.", "current_schema()", "dbo")
	defineLookup("CURRENT_SCHEMAS", "bit", types.ArrayOf(types.Name), func(c *Context, args []types.Value) types.Value {
		path := c.existingPath()
		if args[0].Int() == 1 && !slices.Contains(path, text("pg_catalog")) {
			path = slices.Insert(path, 0, text("pg_catalog"))
		}
		return compound.ArrayValue(types.Name, path...)
	}).Does("Lists the search path, with pg_catalog if the argument is true.", "current_schemas(true)", "{pg_catalog,dbo,public}")
	defineLookup("PG_MY_TEMP_SCHEMA", "", types.OID, func(c *Context, _ []types.Value) types.Value {
		n, _ := c.namespaceNamed("pg_temp")
		return number(n.oid)
	}).Does("Gives the OID of the schema of temporary tables, or 0 if the session has none.", "pg_my_temp_schema()", "0")

	topic.DefineTable("PG_OPTIONS_TO_TABLE", "array", &function.Table{
		Doc:     "Splits options such as those of reloptions into names and values.",
		Example: function.Example{SQL: "pg_options_to_table(ARRAY['dialect=mixed'])", Want: "dialect|mixed"},
		Columns: func([]types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "option_name", Type: types.Text}, {Name: "option_value", Type: types.Text}}
		},
		Rows: optionRows,
	})
	topic.DefineTable("PG_GET_KEYWORDS", "", &function.Table{
		Doc:     "Lists the words that cannot be used freely as names.",
		Example: function.Example{SQL: "pg_get_keywords() WHERE word = 'top'", Want: "top|R|f|reserved|requires AS"},
		Columns: func([]types.Type) []function.TableColumn {
			return []function.TableColumn{
				{Name: "word", Type: types.Text}, {Name: "catcode", Type: types.InternalChar}, {Name: "barelabel", Type: types.Bit},
				{Name: "catdesc", Type: types.Text}, {Name: "baredesc", Type: types.Text},
			}
		},
		Rows: keywordRows,
	})
}

func optionRows(c *function.Call, emit function.Emit) error {
	for row := range c.Len {
		if c.Args[0].IsNull(row) {
			continue
		}
		for _, option := range compound.ElementValues(c.Args[0].Value(row), c.Types[0]) {
			name, value, _ := strings.Cut(option.Bytes, "=")
			err := emit([]int32{int32(row)}, vector.Repeat(c.Arena, types.Text, text(name), 1), vector.Repeat(c.Arena, types.Text, textOrNull(value), 1))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func keywordRows(c *function.Call, emit function.Emit) error {
	words := token.Keywords()
	for row := range c.Len {
		for _, word := range words {
			code, description := "U", "unreserved"
			if token.IsReserved(word) {
				code, description = "R", "reserved"
			}
			one := func(s string) *vector.Vector { return vector.Repeat(c.Arena, types.Text, text(s), 1) }
			bare := vector.Repeat(c.Arena, types.Bit, flag(false), 1)
			if err := emit([]int32{int32(row)}, one(strings.ToLower(word)), one(code), bare, one(description), one("requires AS")); err != nil {
				return err
			}
		}
	}
	return nil
}

func storedBytes(c *Context, r *relation) types.Value {
	if !r.isStored() {
		return number(0)
	}
	return number(c.tableBytes(r.table))
}

func (c *Context) tableBytes(table *schema.Table) int {
	return int(c.Catalog.Snapshot.Table(table.ID).Bytes())
}

// prettySize takes the next unit when a number reaches five digits, as PostgreSQL does.
func prettySize(size int64) string {
	const unit, most = 1024, 10 * 1024
	scaled, units := float64(size), []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for ; len(units) > 1 && max(scaled, -scaled) >= most-0.5; units = units[1:] {
		scaled /= unit
	}
	return fmt.Sprintf("%.0f %s", scaled, units[0])
}
