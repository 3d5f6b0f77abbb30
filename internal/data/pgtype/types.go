package pgtype

import (
	"fmt"
	"maps"
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// OID is PostgreSQL's number for a type, or for any other object.
type OID = uint32

// Type is a type of PostgreSQL.
type Type struct {
	OID, ArrayOID OID
	Name          string
	SQLName       string // as format_type gives it, with no modifier
	Category      byte
	Size          int16 // of the binary form, or -1 if that varies
	// Holds is the type that a value from a client has.
	Holds types.Type
}

var (
	byOID     = map[OID]Type{}
	byDomain  = map[types.Domain]Type{}
	elementOf = map[OID]Type{}
)

func define(oid, arrayOID OID, name, sqlName string, category byte, size int16, holds types.Type) Type {
	t := Type{oid, arrayOID, name, sqlName, category, size, holds}
	byOID[oid], byDomain[holds.Domain] = t, t
	if arrayOID != 0 {
		byOID[arrayOID], elementOf[arrayOID] = Type{arrayOID, 0, "_" + name, sqlName + "[]", 'A', -1, types.ArrayOf(holds)}, t
	}
	return t
}

var (
	boolType        = define(16, 1000, "bool", "boolean", 'B', 1, types.Bit)
	byteaType       = define(17, 1001, "bytea", "bytea", 'U', -1, types.Varbinary)
	_               = define(18, 1002, "char", `"char"`, 'Z', 1, types.InternalChar)
	_               = define(19, 1003, "name", "name", 'S', 64, types.Name)
	int8Type        = define(20, 1016, "int8", "bigint", 'N', 8, types.BigInt)
	int2Type        = define(21, 1005, "int2", "smallint", 'N', 2, types.SmallInt)
	_               = define(22, 1006, "int2vector", "int2vector", 'A', -1, types.Int2Vector)
	int4Type        = define(23, 1007, "int4", "integer", 'N', 4, types.Int)
	_               = define(24, 1008, "regproc", "regproc", 'N', 4, types.RegProc)
	textType        = define(25, 1009, "text", "text", 'S', -1, types.Text)
	oidType         = define(26, 1028, "oid", "oid", 'N', 4, types.OID)
	xidType         = define(28, 1011, "xid", "xid", 'U', 4, types.XID)
	_               = define(30, 1013, "oidvector", "oidvector", 'A', -1, types.OIDVector)
	_               = define(114, 199, "json", "json", 'U', -1, types.JSON)
	_               = define(194, 0, "pg_node_tree", "pg_node_tree", 'Z', -1, types.NodeTree)
	float4Type      = define(700, 1021, "float4", "real", 'N', 4, types.Real)
	float8Type      = define(701, 1022, "float8", "double precision", 'N', 8, types.Float)
	unknownType     = define(705, 0, "unknown", "unknown", 'X', -2, types.Unknown)
	_               = define(1033, 1034, "aclitem", "aclitem", 'U', 16, types.ACLItem)
	bpcharType      = define(1042, 1014, "bpchar", "character", 'S', -1, types.Text)
	varcharType     = define(1043, 1015, "varchar", "character varying", 'S', -1, types.Text)
	dateType        = define(1082, 1182, "date", "date", 'D', 4, types.Date)
	timeType        = define(1083, 1183, "time", "time without time zone", 'D', 8, types.Time)
	timestampType   = define(1114, 1115, "timestamp", "timestamp without time zone", 'D', 8, types.DateTime2)
	timestamptzType = define(1184, 1185, "timestamptz", "timestamp with time zone", 'D', 8, types.DateTimeOffset)
	intervalType    = define(1186, 1187, "interval", "interval", 'T', 16, types.Interval)
	numericType     = define(1700, 1231, "numeric", "numeric", 'N', -1, types.Decimal(wide.MaxDigits, types.DefaultScale))
	_               = define(2202, 2207, "regprocedure", "regprocedure", 'N', 4, types.RegProcedure)
	_               = define(2205, 2210, "regclass", "regclass", 'N', 4, types.RegClass)
	_               = define(2206, 2211, "regtype", "regtype", 'N', 4, types.RegType)
	recordType      = define(2249, 2287, "record", "record", 'P', -1, types.RecordOf())
	_               = define(2278, 0, "void", "void", 'P', 4, types.Void)
	_               = define(2279, 0, "trigger", "trigger", 'P', 4, types.Trigger)
	uuidType        = define(2950, 2951, "uuid", "uuid", 'U', 16, types.UUID)
	jsonbType       = define(3802, 3807, "jsonb", "jsonb", 'U', -1, types.JSONB)
	_               = define(4089, 4090, "regnamespace", "regnamespace", 'N', 4, types.RegNamespace)
	_               = define(4096, 4097, "regrole", "regrole", 'N', 4, types.RegRole)
)

var byKind = map[types.Kind]Type{
	types.KindUnknown: textType, types.KindVariant: textType, types.KindBit: boolType, types.KindRecord: recordType,
	types.KindTinyInt: int2Type, types.KindSmallInt: int2Type, types.KindInt: int4Type, types.KindBigInt: int8Type,
	types.KindSmallMoney: numericType, types.KindMoney: numericType, types.KindDecimal: numericType,
	types.KindReal: float4Type, types.KindFloat: float8Type,
	types.KindChar: bpcharType, types.KindVarchar: varcharType,
	types.KindBinary: byteaType, types.KindVarbinary: byteaType, types.KindUUID: uuidType,
	types.KindDate: dateType, types.KindTime: timeType, types.KindInterval: intervalType,
	types.KindSmallDateTime: timestampType, types.KindDateTime: timestampType, types.KindDateTime2: timestampType,
	types.KindDateTimeOffset: timestamptzType,
}

// All lists the types, in order of OID.
func All() []Type {
	return slices.SortedFunc(maps.Values(byOID), func(a, b Type) int { return int(a.OID) - int(b.OID) })
}

// Lookup returns the type with an OID. Zero stands for one that is to be inferred.
func Lookup(oid OID) (Type, error) {
	if oid == 0 {
		return unknownType, nil
	}
	t, ok := byOID[oid]
	if !ok {
		return t, sqlerr.Unsupported("a parameter of the type with OID %d", oid)
	}
	return t, nil
}

// Of returns the type that t is sent as.
func Of(t types.Type) Type {
	switch {
	case t.Domain != types.NoDomain && t.Domain != types.DomainFromZero:
		return byDomain[t.Domain]
	case t.IsArray() && Of(t.Element()).ArrayOID == 0:
		return byOID[textType.ArrayOID]
	case t.IsArray():
		return byOID[Of(t.Element()).ArrayOID]
	case t.Kind == types.KindVarchar && t.Length == 0:
		return textType
	}
	return byKind[t.Kind]
}

// Element returns the type of an array's elements, and for any other type one with OID zero.
func (t Type) Element() Type {
	if t.Holds.IsArray() && t.Holds.Domain != types.NoDomain {
		return Of(t.Holds.Element())
	}
	return elementOf[t.OID]
}

// modifierHeader is what PostgreSQL adds to the modifiers of text and numeric.
const modifierHeader = 4

// Modifier returns the length, precision and scale of t in PostgreSQL's encoding, or -1.
func Modifier(t types.Type) int32 {
	switch {
	case t.IsText() && t.Length > 0 && t.Domain == types.NoDomain:
		return int32(t.Length + modifierHeader)
	case t.IsExact() && !t.IsInteger() && !t.Trimmed:
		return int32(t.Precision<<16 | t.Scale + modifierHeader)
	case t.IsTemporal() && t.Kind != types.KindDate:
		return int32(min(t.Scale, 6))
	}
	return -1
}

// Format spells t with a modifier, which may be -1.
func (t Type) Format(modifier int32) string {
	if element, ok := elementOf[t.OID]; ok {
		return element.Format(modifier) + "[]"
	}
	switch length := modifier - modifierHeader; {
	case length >= 0 && (t == bpcharType || t == varcharType):
		return fmt.Sprintf("%s(%d)", t.SQLName, length)
	case length >= 0 && t == numericType:
		return fmt.Sprintf("numeric(%d,%d)", length>>16, length&0xffff)
	case modifier >= 0 && t == timeType:
		return fmt.Sprintf("time(%d) without time zone", modifier)
	case modifier >= 0 && t == timestampType:
		return fmt.Sprintf("timestamp(%d) without time zone", modifier)
	case modifier >= 0 && t == timestamptzType:
		return fmt.Sprintf("timestamp(%d) with time zone", modifier)
	}
	return t.SQLName
}
