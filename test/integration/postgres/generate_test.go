//go:build integration

package postgres

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"mppd/test/harness"
)

// families has the families that each type is in, the narrowest first.
var families = map[uint32][]string{
	pgtype.BoolOID: {"boolean"}, pgtype.ByteaOID: {"bytea"}, pgtype.UUIDOID: {"uuid"},
	pgtype.Int2OID: {"integer", "number"}, pgtype.Int4OID: {"integer", "number"}, pgtype.Int8OID: {"integer", "number"},
	pgtype.NumericOID: {"numeric", "number"}, pgtype.Float4OID: {"float", "number"}, pgtype.Float8OID: {"float", "number"},
	pgtype.TextOID: {"text"}, pgtype.VarcharOID: {"text"}, pgtype.BPCharOID: {"text"},
	pgtype.DateOID: {"date", "datetime", "temporal"}, pgtype.TimestampOID: {"timestamp", "datetime", "temporal"},
	pgtype.TimestamptzOID: {"instant", "datetime", "temporal"}, pgtype.TimeOID: {"time", "temporal"}, pgtype.IntervalOID: {"interval", "temporal"},
	pgtype.JSONOID: {"json", "document"}, pgtype.JSONBOID: {"jsonb", "document"},
	pgtype.Int4ArrayOID: {"integers", "array"}, pgtype.TextArrayOID: {"texts", "array"},
}

// An operand is an expression on which the two servers have agreed to the letter. So a difference lies in the
// outermost form, and does not depend on whether a server skips an operand that would fail.
type operand struct{ sql, family string }

// A generator fills the holes of forms.
type generator struct {
	random *rand.Rand
	forms  []string
	// operands has those of each family. It starts with the plainest, which are picked most.
	operands map[string][]operand
}

// leafForms is how many of the first forms have no operands.
const leafForms = 14

var (
	hole    = regexp.MustCompile(`\{[^{}]*\}`)
	literal = regexp.MustCompile(`'[^']*'`)
	braces  = strings.NewReplacer("<", "{", ">", "}")
)

func newGenerator(t *testing.T, seed uint64) *generator {
	text, err := os.ReadFile("forms.txt")
	harness.Must(t, err)
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), operands: map[string][]operand{}}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			g.forms = append(g.forms, line)
		}
	}
	return g
}

// fill returns a form with its holes filled, or "" if one of them has no operand yet.
func (g *generator) fill(form string) string {
	first, complete := "", true
	filled := hole.ReplaceAllStringFunc(form, func(hole string) string {
		name := hole[1 : len(hole)-1]
		if strings.Contains(name, "|") {
			choices := strings.Split(strings.ReplaceAll(name, `\|`, "\x00"), "|")
			return strings.ReplaceAll(choices[g.random.IntN(len(choices))], "\x00", "|")
		}
		switch name {
		case "same":
			name = first
		case "any":
			names := slices.Sorted(maps.Keys(g.operands))
			name = names[g.random.IntN(len(names))]
		}
		known := g.operands[name]
		if known == nil {
			complete = false
			return ""
		}
		skew := g.random.Float64()
		picked := known[int(skew*skew*skew*float64(len(known)))]
		if first == "" {
			first = picked.family
		}
		return "(" + picked.sql + ")"
	})
	if !complete {
		return ""
	}
	return literal.ReplaceAllStringFunc(filled, braces.Replace)
}

// keep makes an expression of a type an operand of later ones.
func (g *generator) keep(sql string, oid uint32) {
	const longest = 120
	for _, family := range families[oid] {
		if len(sql) <= longest {
			g.operands[family] = append(g.operands[family], operand{sql, families[oid][0]})
		}
	}
}
