package tds

import (
	"sync/atomic"
	"time"

	"mppd/internal/wire/tds/packet"
)

// watchDelay spares a short request the goroutine that watches a long one.
const watchDelay = 5 * time.Millisecond

// A watcher cancels a request if the client sends an attention, or hangs up. It only peeks:
// the attention is read as the next request, so it has a response of its own, as drivers expect.
type watcher struct {
	timer *time.Timer
	// peeked gets a value when the watcher no longer uses the connection's reader.
	peeked       chan struct{}
	isStarted    bool
	sawAttention atomic.Bool
}

// start takes over the connection's reader, until stop.
func (w *watcher) start(c *conn) {
	w.isStarted = true
	if w.timer != nil {
		w.timer.Reset(watchDelay)
		return
	}
	w.peeked = make(chan struct{}, 1)
	w.timer = time.AfterFunc(watchDelay, func() {
		if kind, err := c.in.Peek(); err != nil || kind == packet.Attention {
			w.sawAttention.Store(true)
			c.Cancel()
		}
		w.peeked <- struct{}{}
	})
}

// stop may wait for the client's next message.
func (w *watcher) stop() {
	if w.isStarted && !w.timer.Stop() {
		<-w.peeked
	}
	w.isStarted = false
	w.sawAttention.Store(false)
}

// abandon is stop for a connection that is about to close, which ends any wait.
func (w *watcher) abandon() {
	if w.isStarted {
		w.timer.Stop()
	}
}

func (r *reply) acknowledgeAttention() error {
	r.complete(done{token: doneToken, status: doneAttention})
	return r.end()
}
