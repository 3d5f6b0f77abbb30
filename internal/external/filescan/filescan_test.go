package filescan

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/compute/eval"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// count passes rows to a tally so many at a time. Each is a dot, or an x if it is rejected.
func count(limit schema.RejectLimit, rows string, batchRows int) error {
	counted := newTally(limit)
	for batch := range slices.Chunk([]byte(rows), batchRows) {
		var rejects []format.Reject
		for i, row := range batch {
			if row == 'x' {
				rejects = append(rejects, format.Reject{Row: i, Cause: sqlerr.New(sqlerr.InvalidText, "not a number")})
			}
		}
		if err := counted.Count(len(batch), rejects); err != nil {
			return err
		}
	}
	_, err := counted.finish(true)
	return err
}

func TestRejectLimitsDoNotDependOnBatches(t *testing.T) {
	two, quarter := schema.RejectLimit{Value: 2}, schema.RejectLimit{Value: 25, Sample: 4}
	for _, c := range []struct {
		limit   schema.RejectLimit
		rows    string
		exceeds bool
	}{
		{schema.RejectLimit{}, "...x", true},
		{two, "x..x..", false},
		{two, "x..x.x", true},
		{quarter, "x......x", false},
		{quarter, "....xx..", false},
		{quarter, "x..x............", true},
		{quarter, "x...x", true},
	} {
		for batchRows := 1; batchRows <= len(c.rows); batchRows++ {
			if err := count(c.limit, c.rows, batchRows); (err != nil) != c.exceeds {
				t.Errorf("%+v over %s, %d at a time: got %v", c.limit, c.rows, batchRows, err)
			}
		}
	}
}

func TestDeletionVectors(t *testing.T) {
	parse := func(data string) (rows []int64, err error) {
		defer sqlerr.Recover(&err)
		err = parseVector([]byte(data), func(row int64) { rows = append(rows, row) })
		return rows, err
	}
	const header = "\xd1\xd3\x39\x64" + "\x02\x00\x00\x00\x00\x00\x00\x00"
	// A Roaring bitmap of 3 and 7: its cookie, one container, that one's key, size and offset, and the values.
	const bitmap = "\x3a\x30\x00\x00" + "\x01\x00\x00\x00" + "\x00\x00\x01\x00\x10\x00\x00\x00" + "\x03\x00\x07\x00"
	const data = header + "\x00\x00\x00\x00" + bitmap + "\x01\x00\x00\x00" + bitmap
	if rows, err := parse(data); err != nil || !slices.Equal(rows, []int64{3, 7, 1<<32 + 3, 1<<32 + 7}) {
		t.Errorf("got %v (%v)", rows, err)
	}
	for size := range len(data) {
		if rows, err := parse(data[:size]); err == nil {
			t.Errorf("the first %d bytes gave %v", size, rows)
		}
	}
}

func TestRowsAreExcludedOnlyIfAllTheirPagesAre(t *testing.T) {
	index := pageIndex{0: {
		{First: 0, Range: format.Range{Min: 0, Max: 9}},
		{First: 100, Range: format.Range{Min: 10, Max: 19}},
		{First: 200, Range: format.Range{Min: 20, Max: 29}},
	}}
	for rows, want := range map[[2]int64]bool{{0, 100}: true, {0, 101}: false, {199, 300}: false, {200, 300}: true} {
		if got := index.excludes([]eval.Bounds{{Column: 0, Min: 12, Max: 15}, {Column: 1}}, rows[0], rows[1]); got != want {
			t.Errorf("rows %d up to %d: got %t", rows[0], rows[1], got)
		}
	}
}

func TestACacheKeyTellsVersionsAndCredentialsApart(t *testing.T) {
	seen := map[string]bool{}
	for _, l := range []plan.Location{{}, {Endpoint: "e"}, {Identity: "ab", Secret: "hidden"}, {Identity: "a", Secret: "bhidden"}} {
		for _, version := range []string{"1", "2"} {
			key := Identity(l, "file", version)
			if seen[key] || strings.Contains(key, "hidden") {
				t.Errorf("version %s at %#v has the key %q", version, l, key)
			}
			seen[key] = true
		}
	}
}
