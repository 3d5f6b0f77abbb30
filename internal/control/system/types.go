package system

import (
	"maps"
	"slices"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// typeIDs is SQL Server's number for each type that a column can have.
var typeIDs = map[string]int{
	"uniqueidentifier": 36, "date": 40, "time": 41, "datetime2": 42, "datetimeoffset": 43, "tinyint": 48, "smallint": 52,
	"int": 56, "smalldatetime": 58, "real": 59, "money": 60, "datetime": 61, "float": 62, "bit": 104, "decimal": 106,
	"numeric": 108, "smallmoney": 122, "bigint": 127, "varbinary": 165, "varchar": 167, "binary": 173, "char": 175,
	"nvarchar": 231, "nchar": 239, "sysname": 256,
}

// A typeDescription is a type as SQL Server's catalog has it. Sizes are those it has there.
type typeDescription struct{ id, bytes, precision, scale int }

var fixedSizes = map[types.Kind]typeDescription{
	types.KindUUID: {bytes: 16}, types.KindBit: {bytes: 1}, types.KindTinyInt: {bytes: 1}, types.KindSmallInt: {bytes: 2},
	types.KindInt: {bytes: 4}, types.KindBigInt: {bytes: 8}, types.KindSmallMoney: {bytes: 4}, types.KindMoney: {bytes: 8},
	types.KindReal: {bytes: 4, precision: 24}, types.KindFloat: {bytes: 8, precision: 53},
	types.KindDate: {bytes: 3, precision: 10}, types.KindSmallDateTime: {bytes: 4, precision: 16},
	types.KindDateTime: {bytes: 8, precision: 23},
	// These grow with the digits of their seconds.
	types.KindTime: {bytes: 3, precision: 8}, types.KindDateTime2: {bytes: 6, precision: 19},
	types.KindDateTimeOffset: {bytes: 8, precision: 26},
}

func baseName(t types.Type) string {
	if t.National {
		return "n" + t.Kind.String()
	}
	return t.Kind.String()
}

func describeType(t types.Type) typeDescription {
	t = t.Spelled()
	d := fixedSizes[t.Kind]
	d.id, d.precision, d.scale = typeIDs[baseName(t)], max(d.precision, t.Precision), t.Scale
	switch {
	case t.IsText() || t.IsBinary():
		const mostBytes = 8000
		d.bytes = t.Length
		if t.National {
			d.bytes *= 2
		}
		if d.bytes == 0 || d.bytes > mostBytes {
			d.bytes = types.Max
		}
	case t.Kind == types.KindDecimal:
		firstOfSize, _ := slices.BinarySearch([]int{9, 19, 28}, t.Precision)
		d.bytes = 5 + 4*firstOfSize
	case t.Scale > 0 && (t.Kind == types.KindTime || t.Kind == types.KindDateTime2 || t.Kind == types.KindDateTimeOffset):
		d.bytes, d.precision = d.bytes+min((t.Scale-1)/2, 2), d.precision+1+t.Scale
	}
	return d
}

// widestType describes a type of sys.types.
func widestType(name string, in *Context) (types.Type, typeDescription) {
	t := must(types.Named(name, nil))
	t.Collation = in.Catalog.Of.Collation
	d := describeType(t)
	if t.Kind == types.KindDecimal {
		d.id, d.scale = typeIDs[name], d.precision
	} else if (t.IsText() || t.IsBinary()) && name != "sysname" {
		d.bytes = 8000
	}
	return t, d
}

// variantProperty describes the type that a sql_variant holds, or that of any other expression.
func variantProperty(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		t, name := c.Types[0], string(c.Args[1].Bytes(i))
		if t.IsVariant() {
			held, err := convert.VariantType(c.Args[0].Bytes(i))
			c.Fail(err)
			t = held
		}
		if strings.EqualFold(name, "TotalBytes") {
			c.Fail(sqlerr.Unsupported("the property TotalBytes").Hint("Use DATALENGTH."))
		}
		d := describeType(t)
		value := property(text(name), map[string]types.Value{
			"basetype": textVariant(baseName(t)), "precision": intVariant(d.precision), "scale": intVariant(d.scale),
			"maxlength": intVariant(d.bytes), "collation": convert.VariantOf(collationName(t), sysname),
		})
		if value.Null {
			c.Null(i)
		}
		w.Add([]byte(value.Bytes))
	})
}

func init() {
	function.SessionTopic.Define("SQL_VARIANT_PROPERTY").
		Does("Gives the BaseType, Precision, Scale, MaxLength or Collation of a value's type.",
			"SQL_VARIANT_PROPERTY(1.50, 'Scale')", "2").
		On("any, text", function.Returns(types.Variant), variantProperty)
	defineTable("sys.types", `name sysname NOT NULL, system_type_id tinyint NOT NULL, user_type_id int NOT NULL,
		schema_id int NOT NULL, max_length smallint NOT NULL, precision tinyint NOT NULL, scale tinyint NOT NULL,
		collation_name sysname, is_nullable bit, is_user_defined bit NOT NULL, is_table_type bit NOT NULL`,
		func(c *Context, add func(...types.Value)) error {
			no := types.BoolValue(false)
			for _, name := range slices.Sorted(maps.Keys(typeIDs)) {
				t, d := widestType(name, c)
				add(text(name), integer(d.id), integer(typeIDs[name]), c.schemaID("sys"), integer(d.bytes), integer(d.precision),
					integer(d.scale), collationName(t), types.BoolValue(name != "sysname"), no, no)
			}
			return nil
		})
}
