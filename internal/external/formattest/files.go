package formattest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Samples returns the small files among those of the loading tests that match a pattern.
func Samples(tb testing.TB, pattern string) (files [][]byte) {
	const largest = 5000
	paths, _ := filepath.Glob("../../../test/loading/data/" + pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		if len(data) <= largest {
			files = append(files, data)
		}
	}
	if files == nil {
		tb.Fatalf("no small file matches %s", pattern)
	}
	return files
}

// Seed returns a file with the rows of a Table.
func Seed(tb testing.TB, f format.Format, options schema.FileFormat, table uint8) []byte {
	columns, rows := Table(table)
	data, err := write(f, format.Layout{Format: options, Columns: columns}, rows)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func write(f format.Format, layout format.Layout, rows Rows) ([]byte, error) {
	a := vector.NewArena(pool)
	defer a.Release()
	var out bytes.Buffer
	w, err := f.NewWriter(&out, layout)
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(w.Write(a, rows.Vectors(a, layout.Columns)), w.Close()); errors.Is(err, format.ErrFineTimes) {
		layout.FineTimes = true
		return write(f, layout, rows)
	}
	return out.Bytes(), err
}

// FileOf returns a file that holds some bytes.
func FileOf(data []byte) *format.File {
	return &format.File{ReaderAt: bytes.NewReader(data), Name: "fuzzed", Size: int64(len(data)), ReadAhead: 4 << 10, Memory: pool}
}

// ReadFile returns the rows of a file that are not rejected.
func ReadFile(t *testing.T, f format.Format, layout format.Layout, data []byte) (Rows, error) {
	t.Helper()
	q := &format.Request{Files: &plan.Files{Format: layout.Format, Match: plan.ListedFields}, Tally: &tally{t: t}}
	q.RejectsTo.URL = "kept"
	for i, c := range layout.Columns {
		q.Columns, q.Needed = append(q.Columns, plan.FileColumn{Column: c, Field: i}), append(q.Needed, true)
	}
	return Read(t, layout.Columns, len(data), func() (vector.Stream, error) {
		stream, err := f.Read(FileOf(data), q)
		return fileStream{stream}, giveUp(err)
	})
}

type fileStream struct{ vector.Stream }

func (s fileStream) Next() (vector.Morsel, error) {
	piece, err := s.Stream.Next()
	return piece, giveUp(err)
}

// A tally lets any row be rejected.
type tally struct {
	t        *testing.T
	rejected int
}

func (l *tally) Count(_ int, rejects []format.Reject) error {
	for _, reject := range rejects {
		checkBlame(l.t, reject.Cause)
	}
	l.rejected += len(rejects)
	return enough(l.rejected)
}

func (*tally) Warn(string, *sqlerr.Error) {}

// RoundTrip wants the first of some rows to read back from a file as they are, unless the writer refuses them.
func RoundTrip(t *testing.T, f format.Format, layout format.Layout, rows Rows) {
	t.Helper()
	const mostRows, mostBytes = 200, 1 << 20
	rows = rows[:min(len(rows), mostRows)]
	size := 0
	for _, row := range rows {
		for _, value := range row {
			size += len(value.Bytes) + 16
		}
	}
	if size == 0 || size > mostBytes {
		return
	}
	data, err := write(f, layout, rows)
	if err != nil {
		checkBlame(t, err)
		return
	}
	again, err := ReadFile(t, f, layout, data)
	if err != nil {
		t.Fatalf("%q was written, but gives %v", data, err)
	}
	again.Expect(t, rows, data)
}

// Described is a format whose files know their own columns.
type Described interface {
	format.Format
	format.Describer
}

// FuzzDescribed reads files as the columns that they say they have, and makes a round trip with their rows.
func FuzzDescribed(f *testing.F, kind Described, samples string, codecs ...schema.Codec) {
	for _, data := range Samples(f, samples) {
		f.Add(data)
	}
	for table := range Tables {
		f.Add(Seed(f, kind, schema.FileFormat{Codec: codecs[int(table)%len(codecs)]}, table))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if layout, err := Describe(t, kind, data); err == nil {
			rows, _ := ReadFile(t, kind, layout, data)
			RoundTrip(t, kind, layout, rows)
		}
	})
}

// Describe returns the columns of a file.
func Describe(t *testing.T, f format.Describer, data []byte) (layout format.Layout, err error) {
	t.Helper()
	err = guard(t, len(data), func() error {
		fields, err := f.Fields(FileOf(data))
		if fields == nil && err == nil {
			err = io.ErrUnexpectedEOF
		}
		for _, field := range fields {
			layout.Columns = append(layout.Columns, field.Column)
		}
		return giveUp(err)
	})
	if err != nil {
		checkBlame(t, err)
	}
	return layout, err
}
