package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mppd/internal/data/wide"
)

var (
	// sameInBoth matches the types, as format_type names them, that the warehouse has with the same binary form.
	sameInBoth = regexp.MustCompile(`^(boolean|smallint|integer|bigint|real|double precision|text|bytea|uuid|date|jsonb?|character varying)$`)
	timeType   = regexp.MustCompile(`^(timestamp|time)(?:\((\d)\))? (with|without) time zone$`)
	sizedType  = regexp.MustCompile(`^(character|character varying|numeric)\((\d+)(?:,(\d+))?\)$`)

	timeTypes = map[string]string{"timestamp with": "datetimeoffset", "timestamp without": "datetime2", "time without": "time"}
	// widerTypes hold every value of types that the warehouse cannot store.
	widerTypes = map[string]string{"money": "numeric(21,4)", "oid": "bigint", "name": "text", "bpchar": "text", `"char"`: "text"}
)

// column finds the type for one of PostgreSQL's. No value is rounded or cut: what fits no type is copied as its text.
func (c *postgresCatalog) column(t *Table, name, typeName string) Column {
	column := Column{Name: name, Definition: equivalent(typeName), selected: quote(name), readBack: quote(name)}
	if column.Definition != "" {
		return column
	}
	column.Definition = widerTypes[typeName]
	if strings.HasPrefix(typeName, "numeric") && !strings.HasSuffix(typeName, "]") && t.Refusal == "" {
		column.Definition = c.fittingDecimal(t, quote(name))
	}
	if column.Definition == "" && !sizedText.MatchString(typeName) {
		c.omit("type of", t.String()+"."+name, "its "+typeName+" values are copied as text")
	}
	column.Definition = cmp.Or(column.Definition, "text")
	column.selected += "::" + column.Definition
	return column
}

var sizedText = regexp.MustCompile(`^character( varying)?\(\d+\)$`)

// equivalent returns the type that takes the values as they are, if there is one.
func equivalent(typeName string) string {
	const longestText = 8000
	if m := timeType.FindStringSubmatch(typeName); m != nil && timeTypes[m[1]+" "+m[3]] != "" {
		return timeTypes[m[1]+" "+m[3]] + "(" + cmp.Or(m[2], "6") + ")"
	}
	fits := sameInBoth.MatchString(typeName)
	if m := sizedType.FindStringSubmatch(typeName); m != nil {
		size, _ := strconv.Atoi(m[2])
		scale, _ := strconv.Atoi(m[3])
		fits = size <= wide.MaxDigits && scale <= size || m[1] != "numeric" && size <= longestText
	}
	if !fits {
		return ""
	}
	return typeName
}

// fittingDecimal reads a numeric column that has no limits, or too wide ones, to find the scale that holds all its values.
func (c *postgresCatalog) fittingDecimal(t *Table, column string) string {
	const usualScale = 10 // leaves room on both sides for the rows to come
	for _, r := range c.query(fmt.Sprintf(`SELECT max(scale(%[1]s)) AS places, length(trunc(max(abs(%[1]s)))::text) AS whole,
		bool_or(%[1]s IS NOT NULL AND scale(%[1]s) IS NULL) AS is_special FROM %[2]s`, column, t.from)) {
		if room := wide.MaxDigits - r.number("whole"); !r.is("is_special") && r.number("places") <= room {
			return fmt.Sprintf("numeric(%d,%d)", wide.MaxDigits, max(r.number("places"), min(usualScale, room)))
		}
	}
	return ""
}
