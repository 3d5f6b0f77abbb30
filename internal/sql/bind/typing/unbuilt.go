package typing

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser/token"
)

// PostgreSQL has these, so that to say that they do not exist would send the user looking for a typing mistake.
var (
	unbuiltTypes = token.WordSet(`box cidr circle daterange inet int4range int8range jsonpath line lseg macaddr numrange path point
		polygon timetz tsquery tsrange tstzrange tsvector varbit xml`)
	unbuiltFunctions = token.WordSet(`array_dims array_fill array_positions array_replace array_sample array_shuffle current_time
		erf erfc get_bit min_scale normalize random_normal scale set_bit set_byte setseed string_to_table timeofday
		to_ascii to_number to_tsquery to_tsvector trim_array unistr
		acosd asind atan2d atand cosd cotd sind tand`)
	unbuiltFamilies = []string{"json_", "jsonb_", "range_", "ts_", "xml", "xpath"}
)

// IsUnbuiltFunction reports whether a function that was not found is one of PostgreSQL's.
func IsUnbuiltFunction(name string) bool {
	name = strings.ToLower(name)
	return unbuiltFunctions[name] || slices.ContainsFunc(unbuiltFamilies, func(start string) bool { return strings.HasPrefix(name, start) })
}

func refuseUnbuiltType(name ast.TypeName) {
	if unbuiltTypes[strings.TrimSuffix(name.Name, "[]")] || name.Name == "time with time zone" {
		panic(sqlerr.Unsupported("the type %s", name.Name).At(name.Offset()))
	}
}

// refuseUnbuiltOverload fails for the arguments that PostgreSQL's function of a name takes, and this one does not.
func refuseUnbuiltOverload(name string, args []*expr.Expr, at ast.Node) {
	for _, e := range args {
		var unbuilt bool
		switch t := e.Type; name {
		case "GCD", "LCM":
			unbuilt = t.Kind == types.KindDecimal
		case "PG_SIZE_PRETTY":
			unbuilt = t.Kind == types.KindDecimal && t.Scale > 0 && !t.Trimmed
		case "BIT_COUNT":
			unbuilt = t.IsBinary()
		case "TO_CHAR":
			unbuilt = t.Kind == types.KindInterval
		}
		if unbuilt {
			panic(sqlerr.Unsupported("%s of %s", name, e.Type).At(at.Offset()))
		}
	}
}
