package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/control"
)

// A record is one paragraph of an .slt file. test/README.md gives the format.
type record struct {
	line  int
	words []string
	sql   string
	want  []string
}

func parseRecords(text string) (records []record) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		if lines[i] == "" || lines[i][0] == '#' {
			continue
		}
		r := record{line: i + 1, words: strings.Fields(lines[i])}
		body := lines[i+1:]
		if end := slices.Index(body, ""); end >= 0 {
			body = body[:end]
		}
		i += len(body)
		if rule := slices.Index(body, "----"); rule >= 0 {
			body, r.want = body[:rule], body[rule+1:]
		}
		r.sql = strings.Join(body, "\n")
		records = append(records, r)
	}
	return records
}

var databases atomic.Int64

// RunFile runs an .slt file in a database of its own. Each pair of
// replacements is some text of the file, and what to put in its place.
func (s *Server) RunFile(t *testing.T, path string, replacements ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	database := fmt.Sprint("slt", databases.Add(1))
	s.Connect(t).Run("CREATE DATABASE " + database)
	open, urls, current := map[string]*pgconn.PgConn{}, map[string]string{}, "main"
	options := ""
	defer func() {
		for _, conn := range open {
			_ = conn.Close(context.Background())
		}
	}()
	for _, r := range parseRecords(strings.NewReplacer(append(replacements, "${DB}", database)...).Replace(string(text))) {
		switch r.words[0] {
		case "dialect": // of the connections that are opened from here on
			options = dialectOptions(r.words[1])
			continue
		case "connection":
			current = r.words[1]
			if len(r.words) == 4 {
				urls[current] = s.URL(r.words[2], r.words[3], database)
			}
			continue
		case "disconnect":
			disconnect(t, open[r.words[1]])
			if current == r.words[1] {
				current = "main"
			}
			continue
		}
		if urls[current] == "" {
			urls[current] = s.URL(control.Admin, Password, database)
		}
		if open[current] == nil || open[current].IsClosed() {
			open[current], err = pgconn.Connect(t.Context(), urls[current]+options)
			Must(t, err)
		}
		if err := r.check(execute(t.Context(), open[current], r.sql)); err != nil {
			t.Errorf("%s:%d: %s\n  %v", path, r.line, r.sql, err)
		}
	}
}

// dialectOptions returns what to add to a URL to start in a dialect. With "auto", the client is like any driver.
func dialectOptions(name string) string {
	if name == "auto" {
		return " application_name=driver"
	}
	return " dialect=" + name
}

// disconnect returns once the server has ended the session, which it does before it closes the socket.
func disconnect(t *testing.T, conn *pgconn.PgConn) {
	t.Helper()
	const terminate = "X\x00\x00\x00\x04"
	if _, err := conn.Conn().Write([]byte(terminate)); err == nil {
		for err == nil {
			_, err = conn.ReceiveMessage(t.Context())
		}
	}
	_ = conn.Close(t.Context())
}

func (r record) check(got outcome) error {
	has := func(word string) bool { return slices.Contains(r.words, word) }
	switch isStatement := r.words[0] == "statement"; {
	case isStatement && r.words[1] == "error":
		return checkError(got.err, r.words[2], r.words[3:])
	case got.err != nil:
		return got.err
	case isStatement && r.words[1] == "count" && strconv.FormatInt(got.tag.RowsAffected(), 10) != r.words[2]:
		return fmt.Errorf("got tag %q, want %s rows", got.tag, r.words[2])
	case isStatement:
		return nil
	case got.fields == nil:
		return fmt.Errorf("got no result, but tag %q", got.tag)
	case has("contains"):
		for _, want := range r.want {
			if strings.Contains(got.text(), want[2:]) != (want[0] == '+') {
				return fmt.Errorf("want %q, got\n%s", want, got.text())
			}
		}
		return nil
	}
	want, sorted := slices.Clone(r.want), 0
	if has("header") {
		var names []string
		for _, f := range got.fields {
			names = append(names, f.Name)
		}
		got.rows, sorted = slices.Insert(got.rows, 0, strings.Join(names, "|")), 1
	}
	if has("rowsort") {
		slices.Sort(got.rows[sorted:])
		slices.Sort(want[sorted:])
	}
	if !slices.EqualFunc(got.rows, want, func(g, w string) bool { return sameRow(g, w, got.fields) }) {
		return fmt.Errorf("got\n%s\n  want\n%s", got.text(), strings.Join(want, "\n"))
	}
	return nil
}
