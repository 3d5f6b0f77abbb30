package importer

import (
	"cmp"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
)

// An encoder writes one of the driver's values exactly as the warehouse's COPY TO writes it.
type encoder func(dst []byte, value driver.Value) []byte

// longTypes stand for those that have no length. A rowversion is a number that nothing here counts up.
var longTypes = map[string]string{"text": "varchar(max)", "ntext": "nvarchar(max)", "image": "varbinary(max)", "timestamp": "binary(8)"}

// sqlServerColumn finds the type for a row of sys.columns. It reports false if the values must be copied as their text.
func sqlServerColumn(r record) (c Column, isKept bool) {
	name, typeName, scale := quote(r["name"]), r["type"], r.number("scale")
	c = Column{Name: r["name"], Definition: cmp.Or(longTypes[typeName], typeName), selected: name, readBack: name, encode: appendPlain}
	switch typeName {
	case "bit", "tinyint", "smallint", "int", "bigint", "money", "smallmoney", "text", "ntext":
	case "decimal", "numeric":
		c.Definition += fmt.Sprintf("(%s, %d)", r["precision"], scale)
	case "real":
		c.encode = floatEncoder(types.Real)
	case "float":
		c.encode = floatEncoder(types.Float)
	case "uniqueidentifier":
		c.encode = appendUUID
	case "char", "nchar": // whose padding counts characters here, and bytes there
		c.selected, c.readBack = "RTRIM("+name+")", "RTRIM("+name+")"
		fallthrough
	case "varchar", "nvarchar":
		c.Definition += declaredLength(r)
	case "binary", "varbinary":
		c.Definition += declaredLength(r)
		fallthrough
	case "image", "timestamp":
		c.encode = appendBinary
	case "time", "datetime2", "datetimeoffset":
		c.Definition += fmt.Sprintf("(%d)", scale)
		fallthrough
	case "date", "datetime", "smalldatetime": // read back as text, since PostgreSQL's forms stop at microseconds
		c.readBack, c.encode = "CONVERT(varchar(40), "+name+", 121)", timeEncoder(typeName, scale)
	default:
		c.Definition, c.selected = "nvarchar(max)", "CAST("+name+" AS nvarchar(max))"
		return c, false
	}
	return c, true
}

func declaredLength(r record) string {
	length := r.number("max_length")
	switch {
	case length < 0:
		return "(max)"
	case r["type"][0] == 'n':
		length /= 2
	}
	return fmt.Sprintf("(%d)", length)
}

func appendPlain(dst []byte, value driver.Value) []byte {
	switch v := value.(type) {
	case bool:
		return append(dst, strconv.FormatBool(v)[0])
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case string:
		return append(dst, escapes.Replace(v)...)
	case []byte: // the digits of a decimal
		return append(dst, v...)
	}
	return fmt.Append(dst, value)
}

var escapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\b", `\b`, "\f", `\f`, "\v", `\v`)

func appendBinary(dst []byte, value driver.Value) []byte {
	data, _ := value.([]byte)
	return hex.AppendEncode(append(dst, `\\x`...), data)
}

func appendUUID(dst []byte, value driver.Value) []byte {
	var id mssql.UniqueIdentifier
	_ = id.Scan(value) // which has the sixteen bytes of its column's type
	return append(dst, strings.ToLower(id.String())...)
}

func floatEncoder(t types.Type) encoder {
	return func(dst []byte, value driver.Value) []byte {
		x, _ := value.(float64)
		return convert.AppendFloat(dst, x, t)
	}
}

// timeEncoder writes style 121 of CONVERT.
func timeEncoder(typeName string, scale int) encoder {
	clock := time.TimeOnly + strings.TrimSuffix("."+strings.Repeat("0", scale), ".")
	layout := map[string]string{
		"date": time.DateOnly, "time": clock, "datetime": time.DateTime + ".000", "smalldatetime": time.DateTime + ".000",
		"datetime2": time.DateOnly + " " + clock, "datetimeoffset": time.DateOnly + " " + clock + " -07:00",
	}[typeName]
	return func(dst []byte, value driver.Value) []byte {
		t, _ := value.(time.Time)
		return t.AppendFormat(dst, layout)
	}
}

func catalogText(value driver.Value) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return string(appendPlain(nil, value))
}
