package test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mppd/internal/client"
	"mppd/internal/client/demo"
	"mppd/internal/client/render"
	"mppd/internal/client/script"
	"mppd/internal/control"
	"mppd/internal/sql/dialect"
	"mppd/test/harness"
)

// A block is a fenced block of a page. test/README.md says what its tag asks for.
type block struct {
	tag  []string
	text string // after enough empty lines to make its line numbers the page's
}

var fenced = regexp.MustCompile("(?ms)^ *```([^\n]*)(\n.*?)^ *```$")

func blocksOf(page string) (blocks []block) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		above := strings.Repeat("\n", strings.Count(page[:at[0]], "\n"))
		blocks = append(blocks, block{strings.Fields(page[at[2]:at[3]]), above + page[at[4]:at[5]]})
	}
	return blocks
}

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	manual, err := filepath.Glob("../docs/*.md")
	harness.Must(t, err)
	top, err := filepath.Glob("../*.md")
	harness.Must(t, err)
	for _, path := range append(manual, top...) {
		text, err := os.ReadFile(path)
		harness.Must(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, string(text)) })
	}
}

func TestManual(t *testing.T) {
	t.Parallel()
	eachPage(t, func(t *testing.T, path, text string) {
		if strings.Contains(text, "```sql") {
			runPage(t, path, blocksOf(text), dialect.Mixed)
			runPage(t, path, blocksOf(text), dialect.Synapse)
		}
	})
}

func runPage(t *testing.T, path string, blocks []block, d dialect.Dialect) {
	var printed strings.Builder
	conn := harness.Start(t, control.Config{}).Connect(t)
	conn.Run("SET dialect = " + d.String())
	c := &client.Client{Conn: conn.PgConn(), Format: &render.Table{}, Results: &printed, Messages: &printed}
	reader := &script.Reader{Run: func(batch script.Batch) error { return c.Run(t.Context(), batch) }}
	setUp(t, reader, strings.TrimSuffix(filepath.Base(path), ".md"))
	for _, b := range blocks {
		switch tag := strings.Join(b.tag, " "); {
		case tag == "text output":
			if want := strings.TrimSpace(b.text); d == dialect.Mixed && !strings.HasSuffix(strings.TrimSpace(printed.String()), want) {
				t.Errorf("%s shows\n%s\nbut the block before it prints\n%s", path, want, &printed)
			}
		case tag == "sql":
			printed.Reset()
			if err := reader.Read(path, strings.NewReader(b.text)); err != nil {
				t.Errorf("%v\n  (test/README.md says how to give a page tables, or to mark a block that cannot run)", err)
			}
		case len(b.tag) == 3 && strings.HasPrefix(tag, "sql error"):
			err := reader.Read(path, strings.NewReader(b.text))
			if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != b.tag[2] {
				t.Errorf("%s: want SQLSTATE %s, got %v", path, b.tag[2], err)
			}
		case strings.HasPrefix(tag, "sql") && tag != "sql syntax" && tag != "sql remote":
			t.Errorf("%s: unknown tag %q", path, tag)
		}
	}
}

// setUp makes what a page takes for granted.
func setUp(t *testing.T, reader *script.Reader, page string) {
	if page == "README" || page == "tutorial" {
		harness.Must(t, demo.Generate(reader, 1000))
	}
	if err := reader.ReadFile(filepath.Join("manual", page+".sql")); !errors.Is(err, fs.ErrNotExist) {
		harness.Must(t, err)
	}
}

func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s has a broken link: %v", path, err)
			}
		}
	})
}
