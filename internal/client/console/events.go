package console

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"mppd/internal/client/render"
)

// What a browser is given of one run. The script still runs to its end, and the rest is only counted.
const (
	mostRows    = 10_000  // of each result
	mostBytes   = 8 << 20 // of all values
	mostOutputs = 500     // results and messages
)

// An event is one line of the answer to a run. One field is set.
type event struct {
	// Session comes first, so that the page can cancel.
	Session string `json:"session,omitempty"`
	// Result starts a result, and Rows and Count go on with it.
	Result  *resultHead `json:"result,omitempty"`
	Rows    *rowBlock   `json:"rows,omitempty"`
	Count   *rowCount   `json:"count,omitempty"`
	Message string      `json:"message,omitempty"`
	Error   *failure    `json:"error,omitempty"`
	End     *ending     `json:"end,omitempty"`
}

type resultHead struct {
	Names   []string `json:"names"`
	Numeric []bool   `json:"numeric"`
	CSV     string   `json:"csv"`
}

type rowBlock struct {
	Values [][]*string `json:"values"` // nil for NULL
	CSV    string      `json:"csv"`
}

type rowCount struct {
	Rows int64 `json:"rows"`
	// State is running, whole, or broken by an error.
	State string `json:"state"`
}

type failure struct {
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Notes   []string `json:"notes"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
}

type ending struct {
	InTransaction bool   `json:"inTransaction"`
	Dialect       string `json:"dialect"`
	Request       string `json:"request"`
}

// An eventStream is a render.Format that writes to a browser, and not to the buffer that it is given.
type eventStream struct {
	w              http.ResponseWriter
	outputs, bytes int

	// These are of the current result.
	listed, cut bool
	rows        int64
	csv         render.CSV
	csvText     bytes.Buffer
	pending     [][]*string
	reported    time.Time
}

func newEventStream(w http.ResponseWriter) *eventStream {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return &eventStream{w: w}
}

// send ignores a failure to write: the script of a browser that has left is cancelled anyway.
func (s *eventStream) send(e event) {
	if json.NewEncoder(s.w).Encode(e) == nil {
		_ = http.NewResponseController(s.w).Flush()
	}
}

// admit reports whether there is room for one more result or message, and says so once when there is not.
func (s *eventStream) admit() bool {
	s.outputs++
	if s.outputs == mostOutputs+1 {
		s.send(event{Message: "Further results and messages are not shown. The script goes on."})
	}
	return s.outputs <= mostOutputs
}

func (s *eventStream) takeCSV() string {
	defer s.csvText.Reset()
	return s.csvText.String()
}

func (s *eventStream) Start(_ *bytes.Buffer, columns []render.Column) {
	s.listed, s.cut, s.rows, s.csv, s.reported = s.admit(), false, 0, render.CSV{}, time.Now()
	if !s.listed {
		return
	}
	s.csv.Start(&s.csvText, columns)
	head := &resultHead{Names: []string{}, CSV: s.takeCSV()}
	for _, c := range columns {
		head.Names, head.Numeric = append(head.Names, c.Name), append(head.Numeric, c.Kind == render.Number)
	}
	s.send(event{Result: head})
}

func (s *eventStream) Row(_ *bytes.Buffer, values [][]byte) {
	const rowsPerBlock, reportInterval = 1000, 250 * time.Millisecond
	if !s.listed {
		return
	}
	s.rows++
	if !s.cut {
		s.keep(values)
	}
	if s.rows%rowsPerBlock == 0 && (s.pending != nil || time.Since(s.reported) > reportInterval) {
		s.report("running")
	}
}

func (s *eventStream) keep(values [][]byte) {
	size := len(values)
	for _, value := range values {
		size += len(value)
	}
	s.cut = s.rows > mostRows || s.bytes+size > mostBytes
	if s.cut {
		return
	}
	row := make([]*string, len(values))
	for i, value := range values {
		if value != nil {
			row[i] = new(string(value))
		}
	}
	s.pending, s.bytes = append(s.pending, row), s.bytes+size
	s.csv.Row(&s.csvText, values)
}

func (s *eventStream) report(state string) {
	if !s.listed {
		return
	}
	if s.pending != nil {
		s.send(event{Rows: &rowBlock{s.pending, s.takeCSV()}})
	}
	s.pending, s.reported = nil, time.Now()
	s.send(event{Count: &rowCount{s.rows, state}})
}

func (s *eventStream) End(*bytes.Buffer) { s.report("whole") }

func (s *eventStream) Break(*bytes.Buffer) { s.report("broken") }

func (s *eventStream) Done(_ *bytes.Buffer, tag string) { s.message(tag) }

func (s *eventStream) message(text string) {
	const longest = 16 << 10
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	if text != "" && s.admit() {
		s.send(event{Message: text})
	}
}

// A messageWriter turns each write into a message.
type messageWriter func(text string)

func (show messageWriter) Write(text []byte) (int, error) {
	show(strings.TrimSuffix(string(text), "\n"))
	return len(text), nil
}

func (s *eventStream) notices() io.Writer { return messageWriter(s.message) }

// copyOutput takes what COPY TO STDOUT writes, and shows its start.
func (s *eventStream) copyOutput() io.Writer {
	shown := false
	return messageWriter(func(text string) {
		if !shown {
			s.message(text)
			s.message("Only the start of what COPY writes is shown. Save it all with mppd sql.")
		}
		shown = true
	})
}
