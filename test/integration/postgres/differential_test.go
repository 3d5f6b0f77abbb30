//go:build integration

// Package postgres compares the postgres dialect with a real PostgreSQL 16.
package postgres

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"mppd/internal/control"
	"mppd/internal/sql/function"
	"mppd/test/harness"
)

var (
	expressions = flag.Int("expressions", 100_000, "how many expressions and queries to compare")
	seed        = flag.Uint64("seed", 1, "the seed of the generator")
)

// A verdict says how the outcomes of a statement on the two servers compare.
type verdict string

const (
	identical   verdict = "identical"
	rounded     verdict = "equal but for last digits, trailing zeros, or padding inside an array"
	bothFail    verdict = "an error in both"
	unsupported verdict = "0A000 here"
	notPostgres verdict = "not valid in PostgreSQL, and not counted"
	different   verdict = "different"
)

// TestAgreesWithPostgreSQL wants the same values, types and column names, or else an error that says what is not supported.
func TestAgreesWithPostgreSQL(t *testing.T) {
	theirs, ours := startPostgres(t), harness.Start(t, control.Config{}).Connect(t).PgConn()
	sample, err := os.ReadFile("sample.sql")
	harness.Must(t, err)
	harness.Must(t, run(t, ours, "SET dialect = postgres").Err)
	for _, conn := range []*pgconn.PgConn{theirs, ours} {
		harness.Must(t, run(t, conn, "SET TIME ZONE 'America/Denver';"+string(sample)).Err)
	}
	const leaves, shownPerForm = 600, 3
	g, seen := newGenerator(t, *seed), map[string]bool{"": true}
	counts, failures := map[verdict]int{}, map[string]int{}
	for tries, compared := 0, 0; compared < *expressions; tries++ {
		form := g.forms[g.random.IntN(len(g.forms))]
		if tries < leaves {
			form = g.forms[tries%2*g.random.IntN(leafForms)]
		}
		filled := g.fill(form)
		if seen[filled] {
			continue
		}
		seen[filled] = true
		query, isQuery := filled, strings.HasPrefix(form, "SELECT") || strings.HasPrefix(form, "WITH")
		if !isQuery {
			query = "SELECT " + filled + " FROM sample ORDER BY sample.id"
		}
		want, got := run(t, theirs, query), run(t, ours, query)
		v := judge(got, want)
		counts[v]++
		switch {
		case v == notPostgres:
			continue
		case v == identical && !isQuery:
			if got.FieldDescriptions[0].DataTypeOID == want.FieldDescriptions[0].DataTypeOID {
				g.keep(filled, want.FieldDescriptions[0].DataTypeOID)
			}
		case v == different:
			failures[form]++
			if failures[form] <= shownPerForm {
				t.Errorf("%s\n  got  %s\n  want %s", filled, describe(got), describe(want))
			}
		}
		compared++
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[v], v)
	}
}

// TestFormsCoverSharedFunctions keeps a new function from escaping the comparison.
func TestFormsCoverSharedFunctions(t *testing.T) {
	// The results of these depend on the server, the session or the moment.
	unrepeatable := regexp.MustCompile(`^(_?pg_.*|has_.*|to_reg.*|current_.*|.*_user|.*_timestamp|.*description|.*val|txid.*|acl.*|` +
		`now|random|gen_random_uuid|version|format_type|getdatabaseencoding|set_config|similar_to_escape|convert|row|array)$`)
	forms := strings.Join(newGenerator(t, 0).forms, "\n")
	names := slices.Collect(function.Names())
	for _, row := range run(t, startPostgres(t), "SELECT DISTINCT proname FROM pg_proc").Rows {
		name := string(row[0])
		isShared := slices.Contains(names, strings.ToUpper(name)) && !unrepeatable.MatchString(name)
		if isShared && !regexp.MustCompile(`(?i)\b`+name+`\b`).MatchString(forms) {
			t.Errorf("forms.txt does not use %s", name)
		}
	}
}

// run returns the last result of a batch, with the batch's error.
func run(t *testing.T, conn *pgconn.PgConn, sql string) (last pgconn.Result) {
	results := conn.Exec(t.Context(), sql)
	for results.NextResult() {
		fields := slices.Clone(results.ResultReader().FieldDescriptions())
		last = *results.ResultReader().Read()
		last.FieldDescriptions = fields
	}
	last.Err = results.Close()
	return last
}

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func judge(got, want pgconn.Result) verdict {
	switch ours, theirs := sqlState(got.Err), sqlState(want.Err); {
	case strings.HasPrefix(ours, "XX"):
		return different
	case strings.HasPrefix(theirs, "42") || theirs == "0A000":
		return notPostgres
	case ours != "" && theirs != "":
		return bothFail
	case ours == "0A000":
		return unsupported
	case got.Err != nil || want.Err != nil || heading(got) != heading(want) || len(got.Rows) != len(want.Rows):
		return different
	}
	v := identical
	for i, row := range want.Rows {
		for j, value := range row {
			switch ours := got.Rows[i][j]; {
			case (ours == nil) == (value == nil) && string(ours) == string(value):
			case isNear(string(ours), string(value), want.FieldDescriptions[j].DataTypeOID),
				isNearSpread(string(ours), string(value), want.FieldDescriptions[j]):
				v = rounded
			default:
				return different
			}
		}
	}
	return v
}

// isNear allows floats their rounding errors, and a numeric its 15 significant digits or 18 places.
func isNear(got, want string, oid uint32) bool {
	elements := func(array string) []string { return strings.Split(strings.Trim(array, "{}"), ",") }
	switch oid {
	case pgtype.NumericArrayOID:
		return slices.EqualFunc(elements(got), elements(want), func(a, b string) bool { return a == b || isNear(a, b, pgtype.NumericOID) })
	case pgtype.BPCharArrayOID: // whose elements lose their padding
		return slices.EqualFunc(elements(got), elements(want), func(a, b string) bool { return strings.Trim(a, `" `) == strings.Trim(b, `" `) })
	}
	relative, isNumber := map[uint32]float64{pgtype.Float4OID: 1e-6, pgtype.Float8OID: 1e-12, pgtype.NumericOID: 1e-13}[oid]
	a, isFiniteA := new(big.Rat).SetString(got)
	b, isFiniteB := new(big.Rat).SetString(want)
	if !isNumber || !isFiniteA || !isFiniteB {
		return false
	}
	size, _ := b.Float64()
	gap, _ := a.Sub(a, b).Float64()
	if _, places, _ := strings.Cut(want, "."); oid == pgtype.NumericOID && len(places) >= 8 && math.Abs(gap) <= math.Pow10(-len(places)) {
		return true // PostgreSQL has rounded sooner
	}
	return math.Abs(gap) <= relative*math.Abs(size) || math.Abs(gap) <= 1e-16 && (oid == pgtype.NumericOID || got == "0" && size < 1e-16)
}

// isNearSpread allows a variance of floats the digits that cancel when the values lie close together.
func isNearSpread(got, want string, field pgconn.FieldDescription) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	isSpread := field.DataTypeOID == pgtype.Float8OID && (strings.HasPrefix(field.Name, "stddev") || strings.HasPrefix(field.Name, "var"))
	return isSpread && errA == nil && errB == nil && math.Abs(a-b) <= max(1e-6*b, 1e-12)
}

// sentAs has the types that docs/dialects.md says are text here.
var sentAs = map[uint32]uint32{
	pgtype.VarcharOID: pgtype.TextOID, pgtype.VarcharArrayOID: pgtype.TextArrayOID, pgtype.BPCharArrayOID: pgtype.TextArrayOID,
}

func heading(r pgconn.Result) (text string) {
	for _, f := range r.FieldDescriptions {
		text += fmt.Sprintf("%s:%d ", f.Name, cmp.Or(sentAs[f.DataTypeOID], f.DataTypeOID))
	}
	return text
}

func describe(r pgconn.Result) string {
	if r.Err != nil {
		return r.Err.Error()
	}
	cells := []string{heading(r)}
	for _, value := range slices.Concat(r.Rows...) {
		if value == nil {
			cells = append(cells, "NULL")
		} else {
			cells = append(cells, strconv.Quote(string(value)))
		}
	}
	return strings.Join(cells, " ")
}
