package harness

import (
	"cmp"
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
	line   int
	onlyIf string // a protocol
	words  []string
	sql    string
	want   []string
}

func parseRecords(text string) (records []record) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		if lines[i] == "" || lines[i][0] == '#' {
			continue
		}
		var r record
		if protocol, ok := strings.CutPrefix(lines[i], "onlyif "); ok {
			r.onlyIf = protocol
			i++
		}
		r.line, r.words = i+1, strings.Fields(lines[i])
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

// An account is what a connection starts with. Its dialect is empty for the usual one.
type account struct{ user, password, database, dialect string }

// A client runs records over one protocol.
type client interface {
	execute(ctx context.Context, batch string) outcome
	isClosed() bool
	close()
	// disconnect returns once the server has ended the session.
	disconnect(t *testing.T)
}

// RunFile runs an .slt file in a database of its own. Each pair of
// replacements is some text of the file, and what to put in its place.
func (s *Server) RunFile(t *testing.T, path string, replacements ...string) {
	t.Helper()
	s.runFile(t, "postgres", path, replacements)
}

// RunFileOverTDS is RunFile with SQL Server's protocol.
func (s *Server) RunFileOverTDS(t *testing.T, path string, replacements ...string) {
	t.Helper()
	s.runFile(t, "tds", path, replacements)
}

func (s *Server) runFile(t *testing.T, protocol, path string, replacements []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	Must(t, err)
	database := fmt.Sprint("slt", databases.Add(1))
	s.Connect(t).Run("CREATE DATABASE " + database)
	open, accounts, current, dialect := map[string]client{}, map[string]account{}, "main", ""
	defer func() {
		for _, c := range open {
			c.close()
		}
	}()
	for _, r := range parseRecords(strings.NewReplacer(append(replacements, "${DB}", database)...).Replace(string(text))) {
		switch {
		case r.onlyIf != "" && r.onlyIf != protocol:
		case r.words[0] == "dialect": // of the connections that are opened from here on
			dialect = r.words[1]
		case r.words[0] == "connection":
			current = r.words[1]
			if len(r.words) == 4 {
				accounts[current] = account{user: r.words[2], password: r.words[3]}
			}
		case r.words[0] == "disconnect":
			open[r.words[1]].disconnect(t)
			if current == r.words[1] {
				current = "main"
			}
		default:
			if open[current] == nil || open[current].isClosed() {
				as := cmp.Or(accounts[current], account{user: control.Admin, password: Password})
				as.database, as.dialect = database, dialect
				open[current] = s.connect(t, protocol, as)
			}
			if err := r.check(open[current].execute(t.Context(), r.sql)); err != nil {
				t.Errorf("%s:%d: %s\n  %v", path, r.line, r.sql, err)
			}
		}
	}
}

func (s *Server) connect(t *testing.T, protocol string, as account) client {
	t.Helper()
	url := s.URL(as.user, as.password, as.database)
	switch {
	case as.dialect == "auto": // as any of PostgreSQL's drivers, which no other client can be
		url += " application_name=driver"
	case protocol == "tds":
		return s.connectTDS(t, as)
	case as.dialect != "":
		url += " dialect=" + as.dialect
	}
	conn, err := pgconn.Connect(t.Context(), url)
	Must(t, err)
	return postgresClient{conn}
}

type postgresClient struct{ conn *pgconn.PgConn }

func (c postgresClient) execute(ctx context.Context, batch string) outcome {
	return execute(ctx, c.conn, batch)
}
func (c postgresClient) isClosed() bool { return c.conn.IsClosed() }
func (c postgresClient) close()         { _ = c.conn.Close(context.Background()) }

// disconnect waits for the socket to close, which the server leaves until last.
func (c postgresClient) disconnect(t *testing.T) {
	t.Helper()
	const terminate = "X\x00\x00\x00\x04"
	if _, err := c.conn.Conn().Write([]byte(terminate)); err == nil {
		for err == nil {
			_, err = c.conn.ReceiveMessage(t.Context())
		}
	}
	c.close()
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
