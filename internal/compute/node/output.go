package node

import (
	"context"
	"sync"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// An output is what a step leaves on one node. It is freed once its readers and the node's peers have had it.
type output struct {
	share  *compute.Share
	claims claims // of a stealable step
	// sent has the rows that the node's tasks moved, and pulled those that its later steps read, if some are from other nodes.
	sent, pulled *dms.Exchange
	sealed       chan struct{} // closed when sent is whole
	fetches      tally         // that have come, and not yet ended
	isReady      atomic.Bool   // for the node's later steps

	summary
	arena *vector.Arena // of the summary

	mu      sync.Mutex
	holds   int // of the share itself, of its readers, and of the exports that are running
	pullers int // that are yet to come
	isFreed bool
}

// expect gives the output to a share.
func (o *output) expect(share *compute.Share) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.share, o.holds, o.pullers = share, 1+share.Readers, share.Pullers
}

// drop ends one hold.
func (o *output) drop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.holds--
	if o.holds > 0 || o.pullers > 0 {
		return
	}
	o.freeRows()
	if o.share.Summary != compute.ReportedSummary { // or else control may still point into it
		o.freeSummary()
	}
}

func (o *output) freeRows() {
	o.isFreed = true
	for _, exchange := range [...]*dms.Exchange{o.pulled, o.sent} {
		if exchange != nil {
			exchange.Release()
		}
	}
}

func (o *output) freeSummary() {
	if o.arena != nil {
		o.arena.Release()
		o.arena = nil
	}
}

// awaitSeal returns once the node's own rows are whole.
func (o *output) awaitSeal(ctx context.Context) error { return awaitClose(ctx, o.sealed) }

// export sends a peer some partitions of those rows.
func (o *output) export(distributions kernel.Mask, send func(distribution int, chunk []byte) error) error {
	if !o.holdForPuller() {
		return compute.ErrGone
	}
	defer o.drop()
	return o.sent.Export(distributions, send)
}

// holdForPuller fails only if a peer has asked twice, over a link that broke.
func (o *output) holdForPuller() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isFreed {
		return false
	}
	o.holds++
	o.pullers--
	return true
}
