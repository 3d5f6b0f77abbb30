package parser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// FuzzScript wants any text to parse, or to fail with an error that lies within it. The SQL tests are its seeds.
func FuzzScript(f *testing.F) {
	files, _ := filepath.Glob("../../../test/sql/*/*.slt")
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for record := range strings.SplitSeq(string(text), "\n\n") {
			_, sql, _ := strings.Cut(record, "\n")
			sql, _, _ = strings.Cut(sql, "\n----")
			f.Add(sql)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Script(text, dialect.Detect); err != nil {
			e := sqlerr.From(err)
			if offset, _ := e.Offset(); e.Code == sqlerr.Internal || offset > len(text) {
				t.Fatalf("%v at %d\n%s", err, offset, e.Stack)
			}
		}
	})
}
