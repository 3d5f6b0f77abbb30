package client

import (
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"mppd/internal/client/render"
	"mppd/internal/client/script"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// Progress keeps a line on a terminal about a batch that takes long. A nil one shows nothing.
type Progress struct {
	Terminal io.Writer

	statements, rows atomic.Int64

	mu      sync.Mutex
	shown   bool
	midLine bool // other output has not ended its line, so drawing would wipe it
}

func (p *Progress) addRow() {
	if p != nil {
		p.rows.Add(1)
	}
}

func (p *Progress) addStatement() {
	if p != nil {
		p.statements.Add(1)
		p.rows.Store(0)
	}
}

func (p *Progress) start(batch script.Place) (stop func()) {
	if p == nil {
		return func() {}
	}
	p.statements.Store(0)
	p.rows.Store(0)
	started, done := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-done:
				return
			case <-time.After(wait):
				p.draw(batch, time.Since(started))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		p.erase()
	}
}

func (p *Progress) draw(batch script.Place, elapsed time.Duration) {
	// The name is cut short because a line that wraps cannot be erased.
	line := fmt.Sprintf("%.30s:%d, statement %d: %.1f s",
		render.Printable(filepath.Base(batch.File)), batch.Line, p.statements.Load()+1, elapsed.Seconds())
	if rows := p.rows.Load(); rows > 0 {
		line += ", " + humanize.Comma(rows) + " rows"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.midLine {
		_, _ = io.WriteString(p.Terminal, eraseLine+line)
		p.shown = true
	}
}

func (p *Progress) erase() {
	if p.shown {
		_, _ = io.WriteString(p.Terminal, eraseLine)
		p.shown = false
	}
}

// Share returns a writer for other output to the same terminal.
func (p *Progress) Share(w io.Writer) io.Writer { return sharer{p, w} }

type sharer struct {
	progress *Progress
	io.Writer
}

func (s sharer) Write(data []byte) (int, error) {
	s.progress.mu.Lock()
	defer s.progress.mu.Unlock()
	s.progress.erase()
	s.progress.midLine = len(data) > 0 && data[len(data)-1] != '\n'
	return s.Writer.Write(data)
}
