package importer

import (
	"slices"
	"sync/atomic"
	"testing"

	"mppd/internal/external/pgcopy"
)

func sum(f Format, data string, pieceSize int) checksum {
	s := f.newSummer(new(atomic.Int64))
	for piece := range slices.Chunk([]byte(data), pieceSize) {
		_, _ = s.Write(piece) // it cannot fail
	}
	return s.checksum
}

func TestChecksumDependsOnlyOnTheRows(t *testing.T) {
	const null, empty, word = "\x00\x01\xff\xff\xff\xff", "\x00\x01\x00\x00\x00\x00", "\x00\x01\x00\x00\x00\x02\xff\xff"
	framed := func(rows string) string { return pgcopy.Header + rows + pgcopy.Trailer }
	for _, test := range []struct {
		format                 Format
		rows, reordered, other string
	}{
		{textFormat, "a\tb\n\\N\na\tb\n", "\\N\na\tb\na\tb\n", "a\tb\n\\N\n\\N\n"},
		{binaryFormat, framed(null + word + word), framed(word + word + null), framed(empty + word + word)},
	} {
		want := sum(test.format, test.rows, len(test.rows))
		for size := 1; size < len(test.rows); size++ {
			if got := sum(test.format, test.reordered, size); got != want || got.rows != 3 {
				t.Errorf("in pieces of %d, %q has %s, not %s", size, test.reordered, got, want)
			}
		}
		if sum(test.format, test.other, 1) == want {
			t.Errorf("%q and %q have one checksum", test.rows, test.other)
		}
	}
}

func TestEquivalentTypes(t *testing.T) {
	for name, want := range map[string]string{
		"numeric(38,2)": "numeric(38,2)", "numeric(39,2)": "", "numeric(2,5)": "", "numeric(5,-2)": "", "numeric": "", "integer[]": "",
		"character varying(8000)": "character varying(8000)", "character(8001)": "", "time with time zone": "",
		"timestamp(3) with time zone": "datetimeoffset(3)", "timestamp without time zone": "datetime2(6)",
	} {
		if got := equivalent(name); got != want {
			t.Errorf("%s becomes %q, not %q", name, got, want)
		}
	}
}
