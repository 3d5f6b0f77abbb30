package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"mppd/internal/client/render"
)

// Display writes a line for each table as it ends, and then a summary.
type Display struct {
	Report io.Writer
	// Terminal, if set, shows a bar for each table that is under way.
	Terminal io.Writer

	mu          sync.Mutex
	bars        []*bar
	drawn       int // lines
	done, total int
	started     time.Time
}

type phase int32

const (
	reading phase = iota
	checking
	indexing
)

var phaseNames = [...]string{reading: "reading", checking: "checking", indexing: "indexing"}

// A bar is the progress of a table.
type bar struct {
	name        string
	rows, total atomic.Int64
	phase       atomic.Int32
}

func (b *bar) enter(p phase) { b.phase.Store(int32(p)) }

// String fits 80 columns, since a line that wraps cannot be erased.
func (b *bar) String() string {
	const width = 20
	rows := b.rows.Load()
	filled := int(width * rows / max(b.total.Load(), rows, 1))
	return fmt.Sprintf("%-24.24s [%-*s] %-8s %s", b.name, width, strings.Repeat("=", filled), phaseNames[b.phase.Load()], countOf(rows, "row"))
}

func countOf(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func (d *Display) start(tables int) (stop func()) {
	const interval = 100 * time.Millisecond
	d.total, d.started = tables, time.Now()
	if d.Terminal == nil {
		return func() {}
	}
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				d.draw()
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		d.erase()
	}
}

func (d *Display) draw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	for _, b := range d.bars {
		_, _ = fmt.Fprintln(d.Terminal, b)
	}
	_, _ = fmt.Fprintf(d.Terminal, "%d of %d tables, %.0f s\n", d.done, d.total, time.Since(d.started).Seconds())
	d.drawn = len(d.bars) + 1
}

func (d *Display) erase() {
	if d.drawn > 0 {
		_, _ = fmt.Fprintf(d.Terminal, "\x1b[%dF\x1b[J", d.drawn)
		d.drawn = 0
	}
}

func (d *Display) add(t *Table) *bar {
	b := &bar{name: render.Printable(t.String())}
	b.total.Store(t.Rows)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bars = append(d.bars, b)
	return b
}

func (d *Display) finish(b *bar, r result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bars = slices.DeleteFunc(d.bars, func(other *bar) bool { return other == b })
	d.done++
	d.erase()
	switch {
	case r.err != nil:
		d.line("failed  %s", r.table)
	case r.isCopied:
		d.line("copied  %s: %s", r.table, r.checksum)
	default:
		d.line("same    %s: %s", r.table, r.checksum)
	}
}

// line keeps what a source has named from steering the terminal.
func (d *Display) line(format string, args ...any) {
	_, _ = fmt.Fprintln(d.Report, render.Printable(fmt.Sprintf(format, args...)))
}

func (d *Display) list(heading string, omissions []Omission) {
	if len(omissions) == 0 {
		return
	}
	slices.SortStableFunc(omissions, func(a, b Omission) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	_, _ = fmt.Fprintf(d.Report, "\n%s:\n", heading)
	for _, o := range omissions {
		d.line("  %s %s: %s", o.Kind, o.Name, o.Reason)
	}
}

func (d *Display) summarize(results []result, omissions []Omission) error {
	var failures []Omission
	var rows int64
	for _, r := range results {
		if r.err != nil {
			failures = append(failures, Omission{"table", r.table.String(), explain(r.err)})
		} else {
			rows, omissions = rows+r.checksum.rows, append(omissions, r.omissions...)
		}
	}
	d.list("Left out or changed", omissions)
	d.list("Failed", failures)
	_, _ = fmt.Fprintf(d.Report, "\nCounts and checksums match the source's for %d of %s, with %s, after %.1f s.\n",
		len(results)-len(failures), countOf(int64(len(results)), "table"), countOf(rows, "row"), time.Since(d.started).Seconds())
	if failures != nil {
		return fmt.Errorf("%d of the tables failed", len(failures))
	}
	return nil
}
