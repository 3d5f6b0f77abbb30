package scheduling

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

func newTestPoller(t *testing.T) *Poller {
	p, err := NewPoller()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestPollLetsAReaderRunOnTheOnlyProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p := newTestPoller(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	var heard atomic.Int32
	ended := make(chan error)
	go func() {
		for message := make([]byte, 1); ; heard.Add(1) {
			if _, err := reader.Read(message); err != nil {
				ended <- reader.Close()
				return
			}
		}
	}()
	const messages = 100
	for sent := int32(1); sent <= messages; sent++ {
		if _, err := writer.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		p.poll(true)
		p.poll(true) // in case Go took the first from its global queue out of turn
		if heard.Load() != sent {
			t.Fatalf("%d messages of %d have been heard", heard.Load(), sent)
		}
	}
	if err := errors.Join(writer.Close(), <-ended); err != nil {
		t.Error(err)
	}
}

func TestWorkersGoOnPastAClosedPoller(t *testing.T) {
	p := newTestPoller(t)
	p.Close()
	err := New(1, 1, p).Run(t.Context(), 1, 1, func(_ context.Context, _ int, w Worker) error {
		for p.last.Load() == 0 {
			w.Yield()
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
