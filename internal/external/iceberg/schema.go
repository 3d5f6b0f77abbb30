package iceberg

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// sqlTypes has text for nested values, which are read as JSON.
var sqlTypes = map[string]types.Type{
	"boolean": types.Bit, "int": types.Int, "long": types.BigInt, "float": types.Real, "double": types.Float,
	"string": types.Text, "uuid": types.UUID, "binary": types.Varbinary, "date": types.Date, "time": types.Time,
	"timestamp": types.DateTime2, "timestamptz": types.DateTime2, "timestamp_ns": types.DateTime2, "timestamptz_ns": types.DateTime2,
	"struct": types.Text, "list": types.Text, "map": types.Text, "unknown": types.Text,
}

func sqlType(t iceberg.Type) (types.Type, bool) {
	switch t := t.(type) {
	case iceberg.DecimalType:
		decimal, err := types.Named("decimal", []int{t.Precision(), t.Scale()})
		return decimal, err == nil
	case iceberg.FixedType:
		return types.Varbinary, true
	}
	known, ok := sqlTypes[t.Type()]
	return known, ok
}

// columnsOf describes some fields. In files that have no field IDs, they go by the table's name mapping.
func (r *reader) columnsOf(fields []iceberg.NestedField) (columns []table.Column, _ error) {
	for _, f := range fields {
		stored, err := r.storedField(f)
		if err != nil {
			return nil, err
		}
		t, _ := sqlType(f.Type)
		column := table.Column{Column: schema.Column{Name: f.Name, Type: t}, Stored: stored, Default: types.Null}
		if f.InitialDefault != nil {
			if column.Default, err = r.defaultOf(f, t); err != nil {
				return nil, err
			}
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (r *reader) storedField(f iceberg.NestedField) (*plan.StoredField, error) {
	t, ok := sqlType(f.Type)
	if !ok {
		return nil, r.Unsupported("the type %s", f.Type.Type())
	}
	stored := &plan.StoredField{Name: f.Name, ID: f.ID, Names: r.names[f.ID], NeedsID: r.names == nil, IsUUID: t == types.UUID}
	nested, ok := f.Type.(iceberg.NestedType)
	if !ok {
		return stored, nil
	}
	for _, inner := range nested.Fields() {
		child, err := r.storedField(inner)
		switch {
		case err != nil:
			return nil, err
		case inner.InitialDefault != nil:
			return nil, r.Unsupported("a default for the nested field %q", inner.Name)
		case nested.Type() == "struct":
			stored.Fields = append(stored.Fields, child)
		default:
			stored.Elements = append(stored.Elements, child)
		}
	}
	return stored, nil
}

func (r *reader) readNameMapping() error {
	text, ok := r.Properties["schema.name-mapping.default"]
	if !ok {
		return nil
	}
	var pending []iceberg.MappedField
	if json.Unmarshal([]byte(text), &pending) != nil {
		return r.Damaged("its name mapping does not parse")
	}
	for r.names = map[int][]string{}; len(pending) > 0; pending = append(pending[1:], pending[0].Fields...) {
		if id := pending[0].FieldID; id != nil {
			r.names[*id] = pending[0].Names
		}
	}
	return nil
}

// defaultOf reads the value that a column has in the files which are older than it.
func (r *reader) defaultOf(f iceberg.NestedField, t types.Type) (types.Value, error) {
	text := fmt.Sprint(f.InitialDefault)
	number, isFloat := f.InitialDefault.(float64)
	if isFloat {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	const exactInFloat = 1 << 53
	if _, isNested := f.Type.(iceberg.NestedType); isNested || isFloat && t.IsExact() && math.Abs(number) >= exactInFloat {
		return types.Null, r.Unsupported("the default of column %q", f.Name)
	}
	value, err := table.ParseValue(r.Scratch, t, text)
	if t.IsBinary() {
		var data []byte
		data, err = hex.DecodeString(text)
		value = types.Value{Bytes: string(data)}
	}
	if err != nil {
		return types.Null, r.Damaged("%q is not a default for its column %q", text, f.Name)
	}
	return value, nil
}

// partitionValue converts what a manifest has for an identity partition of a column of type t.
func partitionValue(t types.Type, value any) (types.Value, bool) {
	switch x := value.(type) {
	case nil:
		return types.Null, true
	case bool:
		return types.BoolValue(x), t == types.Bit
	case int:
		return types.IntValue(int64(x)), t.IsInteger() || t == types.Date
	case int32:
		return types.IntValue(int64(x)), t.IsInteger() || t == types.Date
	case int64:
		return types.IntValue(x), t.IsInteger()
	case float32:
		return types.FloatValue(float64(x)), t.IsFloat()
	case float64:
		return types.FloatValue(x), t.IsFloat()
	case string:
		return types.Value{Bytes: x}, t.IsText()
	case []byte:
		return types.Value{Bytes: string(x)}, t.IsBinary()
	case iceberg.Date:
		return types.IntValue(int64(x)), t == types.Date
	case iceberg.Time:
		return types.IntValue(int64(x) * calendar.Microsecond), t == types.Time
	case iceberg.Timestamp:
		return types.IntValue(int64(x) * calendar.Microsecond), t.IsTimestamp()
	case iceberg.DecimalLiteral:
		return types.Value{Number: wide.Int{Hi: x.Val.HighBits(), Lo: x.Val.LowBits()}}, t.Kind == types.KindDecimal && t.Scale == x.Scale
	case uuid.UUID:
		return types.Value{Bytes: string(convert.StoredUUID(x[:]))}, t == types.UUID
	}
	return types.Null, false
}

// boundOf reads a lower or upper bound of a column of ClassInt. One of four bytes may be from before the column was widened.
func boundOf(stored iceberg.Type, data []byte) (int64, bool) {
	const farthestMicros = 1 << 59
	switch name := stored.Type(); {
	case strings.HasPrefix(name, "decimal"):
		digits, ok := format.BigEndian(data)
		return digits.Int64(), ok && len(data) > 0 && digits.IsInt64()
	case len(data) == 4 && (name == "int" || name == "long" || name == "date"):
		return int64(int32(binary.LittleEndian.Uint32(data))), true
	case len(data) != 8:
		return 0, false
	case name == "long":
		return int64(binary.LittleEndian.Uint64(data)), true
	case name == "time" || name == "timestamp" || name == "timestamptz":
		micros := int64(binary.LittleEndian.Uint64(data))
		return micros * calendar.Microsecond, -farthestMicros < micros && micros < farthestMicros
	}
	return 0, false
}
