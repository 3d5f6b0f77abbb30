package filescan

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/sql/schema"
)

func isRemote(p *location.Place) bool { return p.Service != location.Local }

// tally is the format.Tally of a scan.
type tally struct {
	limit schema.RejectLimit
	log   *rejectLog // nil unless rejected rows are kept

	mu              sync.Mutex
	tried, rejected int64
	first, last     format.Reject
	topics          map[string]bool
	warnings        []*sqlerr.Error
}

func newTally(limit schema.RejectLimit) *tally {
	return &tally{limit: limit, topics: map[string]bool{}}
}

// openRejectLog prepares to keep the rejected rows, if the statement asks for them.
func (in *input) openRejectLog(ctx context.Context) error {
	to := in.Files.RejectsTo
	if to.URL == "" {
		return nil
	}
	if in.Files.RejectsBeside {
		source, err := in.place(0)
		if err != nil {
			return err
		}
		to.URL = besideSource(source, to.URL)
	}
	place, err := in.Places.Open(ctx, to)
	if err != nil {
		return err
	}
	if !isRemote(place) && place.Root == "" { // better to say so now than at the first bad row
		return location.OutOfReach(place.Path)
	}
	in.tally.log = &rejectLog{ctx: ctx, name: in.RejectsName, place: place}
	return nil
}

// besideSource returns the location of a path from the container of a source. An absolute local path stays as it is.
func besideSource(source *location.Place, name string) string {
	switch {
	case isRemote(source):
		return source.Name(name)
	case path.IsAbs(name):
		return name
	}
	return path.Join(source.Root, name)
}

func (t *tally) Count(tried int, rejects []format.Reject) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.tried
	for _, reject := range rejects {
		if err := t.advance(before + int64(reject.Row)); err != nil {
			return err
		}
		t.rejected++
		if t.rejected == 1 {
			t.first = reject
		}
		t.last = reject
		if err := cmp.Or(t.log.add(reject), t.advance(t.tried+1)); err != nil {
			return err
		}
		if t.limit.Sample == 0 && float64(t.rejected) > t.limit.Value {
			return t.exceeded()
		}
	}
	return t.advance(before + int64(tried))
}

// advance counts rows as tried. The share of rejects is tested at the first sample that they complete, where it is highest.
func (t *tally) advance(tried int64) error {
	if sample := t.limit.Sample; sample > 0 && tried/sample > t.tried/sample {
		t.tried = (t.tried/sample + 1) * sample
		if err := t.checkShare(); err != nil {
			return err
		}
	}
	t.tried = tried
	return nil
}

func (t *tally) checkShare() error {
	if t.limit.Sample > 0 && 100*float64(t.rejected) > t.limit.Value*float64(t.tried) {
		return t.exceeded()
	}
	return nil
}

func (t *tally) exceeded() error {
	limit := fmt.Sprintf("%.0f rows", t.limit.Value)
	if t.limit.Sample > 0 {
		limit = fmt.Sprintf("%g percent", t.limit.Value)
	}
	err := *t.last.Cause
	if !strings.HasPrefix(string(err.Code), "22") {
		err.Code = sqlerr.NullNotAllowed
	}
	err.Message = fmt.Sprintf("%s; the reject threshold of %s is exceeded, with %d rejected of %d read", reason(t.last), limit, t.rejected, t.tried)
	return &err
}

func reason(r format.Reject) string {
	if r.Column != "" && !strings.Contains(r.Cause.Message, `"`+r.Column+`"`) {
		return fmt.Sprintf("%s, column %q: %s", r.Place, r.Column, r.Cause.Message)
	}
	return r.Place + ": " + r.Cause.Message
}

func (t *tally) Warn(topic string, warning *sqlerr.Error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.topics[topic] {
		t.topics[topic], t.warnings = true, append(t.warnings, warning)
	}
}

// finish saves the rejected rows, which are most wanted when there were too many.
func (t *tally) finish(readAll bool) (warnings []*sqlerr.Error, err error) {
	if err = t.log.close(); err == nil && readAll {
		err = t.checkShare()
	}
	if t.rejected > 0 {
		notice := sqlerr.New(sqlerr.BadCopyFormat, "%d of %d rows were rejected", t.rejected, t.tried)
		t.warnings = append(t.warnings, notice.Detail("The first was in %s.", reason(t.first)))
	}
	return t.warnings, err
}

const rejectsFolder = "_rejectedrows"

// A rejectLog writes rejected rows to one file and their reasons to another, line for line.
type rejectLog struct {
	ctx   context.Context
	name  string
	place *location.Place

	files   []io.WriteCloser
	writers []*bufio.Writer
}

// oneLine keeps the two files in step.
var oneLine = strings.NewReplacer("\r", `\r`, "\n", `\n`)

func (l *rejectLog) add(r format.Reject) error {
	if l == nil {
		return nil
	}
	if l.files == nil {
		if err := l.create(); err != nil {
			return err
		}
	}
	for i, w := range l.writers {
		line := oneLine.Replace([]string{string(r.Text), reason(r)}[i])
		if _, err := w.WriteString(strings.ToValidUTF8(line, "\ufffd") + "\n"); err != nil {
			return err
		}
	}
	return nil
}

func (l *rejectLog) create() error {
	name := rejectsFolder + "/" + l.name
	for _, extension := range []string{".Row.Txt", ".Error.Txt"} {
		file, err := l.place.Create(l.ctx, l.place.Beneath(name+extension))
		if err != nil {
			return err
		}
		l.files, l.writers = append(l.files, file), append(l.writers, bufio.NewWriter(file))
	}
	return nil
}

func (l *rejectLog) close() (err error) {
	if l == nil {
		return nil
	}
	for i, file := range l.files {
		err = cmp.Or(err, l.writers[i].Flush(), file.Close())
	}
	return cmp.Or(err, l.place.Close())
}
