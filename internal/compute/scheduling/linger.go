package scheduling

import (
	"sync/atomic"
	"time"
)

// Waking a sleeping thread takes about as long as a small step runs, so a goroutine that expects work soon polls for it first.
const pollingTime = 100 * time.Microsecond

func pollUntil(isReady func() bool) bool {
	for start := time.Now(); !isReady(); {
		if time.Since(start) > pollingTime {
			return false
		}
	}
	return true
}

// Poll waits a moment, without sleeping, for a channel to be closed, and reports whether it was.
func Poll(closed <-chan struct{}) bool {
	return pollUntil(func() bool {
		select {
		case <-closed:
			return true
		default:
			return false
		}
	})
}

// helpers is the goroutines that have done their share of one step, and linger for the next.
type helpers struct {
	lingering atomic.Int32 // and not yet promised a share
	shares    chan func() (mayLinger bool)
}

// start runs a share on a lingering goroutine, or else on a new one.
func (h *helpers) start(share func() (mayLinger bool)) {
	if h.claim() {
		h.shares <- share
		return
	}
	go func() {
		for share != nil && share() {
			share = h.next()
		}
	}()
}

func (h *helpers) claim() bool {
	for n := h.lingering.Load(); n > 0; n = h.lingering.Load() {
		if h.lingering.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// next returns nil if no share comes in time.
func (h *helpers) next() (share func() bool) {
	h.lingering.Add(1)
	pollUntil(func() bool {
		select {
		case share = <-h.shares:
		default:
		}
		return share != nil
	})
	if share == nil && !h.claim() { // one is on its way
		share = <-h.shares
	}
	return share
}
