package ast

import "strings"

// catalogTypeNames has PostgreSQL's own name for each type that the standard spells otherwise.
var catalogTypeNames = map[string]string{
	"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8", "decimal": "numeric", "dec": "numeric",
	"real": "float4", "float": "float8", "double precision": "float8", "char": "bpchar", "character": "bpchar", "nchar": "bpchar",
	"character varying": "varchar", "char varying": "varchar", "time without time zone": "time",
	"timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
}

// catalogFunctionNames has the functions that stand for syntax.
var catalogFunctionNames = map[string]string{"trim": "btrim", "at time zone": "timezone"}

// PostgresName returns the name that PostgreSQL gives a result column with no alias, or "" for none.
// A weak name, which is a type's or "case", gives way to that of a cast or a CASE around it.
func PostgresName(e Expr) (name string, weak bool) {
	switch e := e.(type) {
	case *ColumnRef:
		return e.Last().Text, false
	case *Call:
		return respelled(strings.ToLower(e.Last().Text), catalogFunctionNames), false
	case *Cast:
		return strongOr(e.Operand, castName(e.Type))
	case *Case:
		return strongOr(e.Else, "case")
	case *Collate:
		return PostgresName(e.Operand)
	case *Subscript:
		return PostgresName(e.Operand)
	case *FieldOf:
		return e.Field.Text, false
	case *Array:
		return "array", false
	case *Row:
		return "row", false
	case *Exists:
		return "exists", false
	case *Subquery:
		return firstName(e.Query), false
	}
	return "", true
}

func respelled(name string, names map[string]string) string {
	if other, ok := names[name]; ok {
		return other
	}
	return name
}

func castName(t TypeName) string {
	const realBits = 24
	if t.Name == "float" && len(t.Args) == 1 && t.Args[0] <= realBits {
		return "float4"
	}
	return strings.Trim(respelled(strings.TrimSuffix(t.Name, "[]"), catalogTypeNames), `"`)
}

func strongOr(e Expr, otherwise string) (name string, weak bool) {
	if name, weak := PostgresName(e); !weak {
		return name, false
	}
	return otherwise, true
}

func firstName(body Body) string {
	switch body := body.(type) {
	case *Query:
		return firstName(body.Body)
	case *SetOperation:
		return firstName(body.Operands[0])
	case *Select:
		if alias := body.Items[0].Alias; alias != "" {
			return alias
		}
		name, _ := PostgresName(body.Items[0].Expr)
		return name
	}
	return "column1"
}
