package system

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// These views and reports describe types in ODBC's terms, for the procedures that drivers call.

// An odbcType is one of ours as ODBC 3 knows it.
type odbcType struct {
	name string
	code int
	// fixedWire and nullableWire are its numbers in TDS, for a column that is NOT NULL and for one that is not.
	fixedWire, nullableWire int
}

// odbcTypes has first the type to prefer, of those with one code.
var odbcTypes = []odbcType{
	{"datetimeoffset", -155, 43, 43}, {"time", -154, 41, 41}, {"uniqueidentifier", -11, 36, 36}, {"nvarchar", -9, 231, 231},
	{"nchar", -8, 239, 239}, {"bit", -7, 50, 104}, {"tinyint", -6, 48, 38}, {"bigint", -5, 127, 38}, {"varbinary", -3, 165, 165},
	{"binary", -2, 173, 173}, {"char", 1, 175, 175}, {"numeric", 2, 108, 108}, {"decimal", 3, 106, 106}, {"money", 3, 60, 110},
	{"smallmoney", 3, 122, 110}, {"int", 4, 56, 38}, {"smallint", 5, 52, 38}, {"float", 6, 62, 109}, {"real", 7, 59, 109},
	{"varchar", 12, 167, 167}, {"date", odbcDate, 40, 40}, {"datetime2", odbcTimestamp, 42, 42}, {"datetime", odbcTimestamp, 61, 111},
	{"smalldatetime", odbcTimestamp, 58, 111},
}

const odbcDate, odbcTimestamp, odbcDatetimeFamily = 91, 93, 9

var (
	odbc2Codes = map[int]int{odbcDate: 9, odbcTimestamp: 11}
	// longCodes are for the types with no limit, where a driver is older than varchar(max).
	longCodes       = map[string]int{"varchar": -1, "nvarchar": -10, "varbinary": -4}
	datetimeSubcode = map[int]int{odbcDate: 1, odbcTimestamp: 3}
	// bufferSizes are those of the structures in which ODBC holds times.
	bufferSizes = map[int]int{odbcDate: 6, odbcTimestamp: 16, -154: 12, -155: 20}
)

// asStored returns the type that a client is sent values of t in.
func asStored(t types.Type) types.Type {
	switch {
	case t.IsUnknown():
		return types.Int
	case typeIDs[baseName(t)] == 0 || t.IsVariant():
		return types.NationalText
	}
	return t
}

func odbcTypeOf(t types.Type) odbcType {
	return odbcTypes[slices.IndexFunc(odbcTypes, func(o odbcType) bool { return o.name == baseName(t) })]
}

func (o odbcType) code2() int { return cmp.Or(odbc2Codes[o.code], o.code) }

// verbose fills SQL_DATA_TYPE and SQL_DATETIME_SUB.
func (o odbcType) verbose() []types.Value {
	if subcode, ok := datetimeSubcode[o.code]; ok {
		return []types.Value{integer(odbcDatetimeFamily), integer(subcode)}
	}
	return []types.Value{integer(o.code), types.Null}
}

func (o odbcType) wire(notNull bool) int {
	if notNull {
		return o.fixedWire
	}
	return o.nullableWire
}

func onlyIf(holds bool, value types.Value) types.Value {
	if !holds {
		return types.Null
	}
	return value
}

func radix(t types.Type) types.Value {
	if t.IsFloat() {
		return integer(2)
	}
	return onlyIf(t.IsNumber() && t.Kind != types.KindBit, integer(10))
}

// odbcSize returns the digits or characters of a type, and the bytes that it takes in a driver's buffer. Both are zero for no limit.
func odbcSize(t types.Type) (precision, length int) {
	const uuidChars, signAndPoint = 36, 2
	d := describeType(t)
	switch {
	case d.bytes == types.Max:
		return 0, 0
	case t.IsText() || t.IsBinary():
		return t.Length, d.bytes
	case t.Kind == types.KindUUID:
		return uuidChars, d.bytes
	case t.Kind == types.KindDecimal || t.IsMoney():
		return d.precision, d.precision + signAndPoint
	}
	return d.precision, cmp.Or(bufferSizes[odbcTypeOf(t).code], d.bytes)
}

const odbcColumns = `object_id int, schema_name sysname, object_name sysname, object_type char(2), column_id int, COLUMN_NAME sysname,
	ORDINAL_POSITION int, DATA_TYPE smallint, data_type_2 smallint, old_type smallint, old_type_2 smallint, TYPE_NAME sysname,
	[PRECISION] int, LENGTH int, old_precision int, old_length int, SCALE smallint, RADIX smallint, NULLABLE smallint,
	IS_NULLABLE varchar(254), REMARKS varchar(254), COLUMN_DEF nvarchar(4000), CHAR_OCTET_LENGTH int, SS_IS_IDENTITY smallint,
	SS_DATA_TYPE tinyint, SQL_DATA_TYPE smallint, SQL_DATETIME_SUB smallint`

func (c *Context) odbcRow(of object, column schema.Column, position int) []types.Value {
	t := asStored(column.Type)
	o, name, nullable := odbcTypeOf(t), baseName(t), "YES"
	precision, length := odbcSize(t)
	old, oldPrecision, oldLength := o, precision, length
	if precision == 0 {
		old.code, oldPrecision, oldLength = longCodes[name], math.MaxInt32, math.MaxInt32
	}
	if column.Identity != nil {
		name += " identity"
	}
	if column.NotNull {
		nullable = "NO"
	}
	hasScale := t.IsExact() && t.Kind != types.KindBit || t.IsTemporal()
	return append([]types.Value{
		integer(of.ID), text(of.Schema), text(of.Name), text(of.kind.padded()), integer(column.ID), text(column.Name),
		integer(position), integer(o.code), integer(o.code2()), integer(old.code), integer(old.code2()), text(name),
		integer(precision), integer(length), integer(oldPrecision), integer(oldLength), onlyIf(hasScale, integer(t.Scale)), radix(t),
		types.BoolValue(!column.NotNull), text(nullable), types.Null,
		onlyIf(column.Default != "" && c.Catalog.SeesDefinition(of.Object), text("("+column.Default+")")),
		onlyIf(t.IsText() || t.IsBinary(), integer(length)), types.BoolValue(column.Identity != nil), integer(o.wire(column.NotNull)),
	}, o.verbose()...)
}

func odbcParameterRows(c *Context, add func(...types.Value)) error {
	const input, inputAndOutput, returned = 1, 2, 5
	for o := range c.objects(slices.Collect(maps.Values(routineKinds))...) {
		routine := o.entry.Routine
		if routine.Kind != schema.TableFunction {
			result := schema.Column{Name: "@RETURN_VALUE", Type: cmp.Or(routine.Returns, types.Int), NotNull: routine.Kind == schema.Procedure}
			add(append(c.odbcRow(o, result, 0), integer(returned))...)
		}
		for i, p := range routine.Params {
			direction := input
			if p.Output {
				direction = inputAndOutput
			}
			add(append(c.odbcRow(o, schema.Column{Name: p.Name, Type: p.Type}, i+1), integer(direction))...)
		}
	}
	return nil
}

func dataTypeRows(c *Context, add func(...types.Value)) error {
	const withoutLike, searchable = 2, 3
	for preference, o := range odbcTypes {
		t, d := widestType(o.name, c)
		prefix, suffix, parameters, search, scales := types.Null, types.Null, "", withoutLike, [2]int{t.Scale, t.Scale}
		switch {
		case t.IsBinary():
			t.Length, prefix, parameters = d.bytes, text("0x"), "length"
		case t.National:
			t.Length, prefix, suffix, parameters, search = d.bytes/2, text("N'"), text("'"), "length", searchable
		case t.IsText():
			t.Length, prefix, suffix, parameters, search = d.bytes, text("'"), text("'"), "length", searchable
		case t.Kind == types.KindDecimal:
			parameters, scales = "precision,scale", [2]int{0, d.precision}
		case !t.IsNumber():
			prefix, suffix = text("'"), text("'")
		}
		if t.IsTemporal() && t.Scale == types.Time.Scale {
			parameters, scales[0] = "scale", 0
		}
		precision, _ := odbcSize(t)
		isNumber, hasScale := !radix(t).Null, t.IsExact() || t.IsTemporal()
		add(append([]types.Value{
			text(o.name), integer(preference), integer(o.code), integer(o.code2()), integer(precision), prefix, suffix, optionalText(parameters),
			types.BoolValue(t.IsText() && !t.Collation.IgnoresCase()), integer(search), onlyIf(isNumber, types.BoolValue(t.Kind == types.KindTinyInt)),
			types.BoolValue(t.IsMoney()), onlyIf(isNumber, integer(0)), onlyIf(hasScale, integer(scales[0])), onlyIf(hasScale, integer(scales[1])), radix(t),
		}, o.verbose()...)...)
	}
	return nil
}

func init() {
	defineTable("sys.spt_columns_odbc_view", odbcColumns, func(c *Context, add func(...types.Value)) error {
		for _, o := range slices.AppendSeq(builtInViews(), c.objects(userTable, userView)) {
			for i, column := range c.columnsOf(o) {
				add(c.odbcRow(o, column, i+1)...)
			}
		}
		return nil
	})
	defineTable("sys.spt_sproc_columns_odbc_view", odbcColumns+", COLUMN_TYPE smallint", odbcParameterRows)
	defineTable("sys.spt_datatype_info_view", `TYPE_NAME sysname, preference int, DATA_TYPE smallint, data_type_2 smallint, [PRECISION] int,
		LITERAL_PREFIX varchar(32), LITERAL_SUFFIX varchar(32), CREATE_PARAMS varchar(32), CASE_SENSITIVE smallint, SEARCHABLE smallint,
		UNSIGNED_ATTRIBUTE smallint, MONEY smallint, AUTO_INCREMENT smallint, MINIMUM_SCALE smallint, MAXIMUM_SCALE smallint,
		NUM_PREC_RADIX int, SQL_DATA_TYPE smallint, SQL_DATETIME_SUB smallint`, dataTypeRows)
}
