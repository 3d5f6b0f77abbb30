package node

import (
	"sync"

	"mppd/internal/compute"
	"mppd/internal/compute/scheduling"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
)

// An outbox delivers the rows that a step returns.
//
// A worker usually delivers its own batch, and so waits for the client with all that it holds. When memory is in
// demand, a copy is delivered on another goroutine instead. If the client then stalls while others are
// short, the workers go on without it and spool their rows to disk, so that the step can free its memory.
type outbox struct {
	output  compute.Output
	account *memory.Account
	columns []*expr.Column

	mu       sync.Mutex
	inFlight chan error // nil unless a copy is being delivered
	spooling bool       // the workers have stopped waiting for that
	disk     dms.File
	spooled  []dms.Chunk
}

// A parcel is a batch in an arena of its own, with its encoding.
type parcel struct {
	arena   *vector.Arena
	rows    *vector.Batch
	encoded []byte
}

func (o *outbox) send(scratch *vector.Arena, w scheduling.Worker, b *vector.Batch) (err error) {
	if o.account.IsReclaimable() {
		return o.sendCopy(scratch, w, b)
	}
	encoded := o.output.Encode(scratch, b)
	checkpoint := scratch.SetCheckpoint(nil) // a parked worker has no processor to yield
	defer func() { scratch.SetCheckpoint(checkpoint) }()
	w.Park(func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		err = o.catchUp(o.awaitDelivery)
		switch {
		case err != nil:
		case o.spooling:
			err = o.spool(b)
		default:
			o.account.AwaitClient(func() { err = o.output.Deliver(scratch, b, encoded) }, nil)
		}
	})
	return err
}

func (o *outbox) sendCopy(scratch *vector.Arena, w scheduling.Worker, b *vector.Batch) (err error) {
	p := parcel{arena: vector.NewArena(&o.account.Pool)}
	defer func() {
		if p.arena != nil {
			p.arena.Release()
		}
	}()
	rows := vector.NewTable(p.arena, expr.ColumnTypes(o.columns), vector.Capacity{Rows: b.Len}).KeepingCodes()
	rows.Append(scratch, b)
	p.rows = rows.Batch(p.arena)
	p.encoded = o.output.Encode(p.arena, p.rows)
	w.Park(func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		err = o.catchUp(o.awaitDelivery)
		switch {
		case err != nil:
		case o.spooling:
			err = o.spool(p.rows)
		default:
			o.start(p)
			p = parcel{}
			err = o.awaitDelivery()
		}
	})
	return err
}

// spool runs on no worker's processor, so it uses an arena that has no checkpoint.
func (o *outbox) spool(rows *vector.Batch) error {
	scratch := vector.NewArena(&o.account.Pool)
	defer scratch.Release()
	chunk, err := o.disk.WriteBatch(scratch, expr.ColumnTypes(o.columns), rows)
	if err == nil {
		o.spooled = append(o.spooled, chunk)
	}
	return err
}

// start takes over a parcel, and delivers it.
func (o *outbox) start(p parcel) {
	done := make(chan error, 1)
	o.inFlight = done
	go func() {
		var err error
		defer func() {
			p.arena.Release()
			done <- err
		}()
		defer sqlerr.Recover(&err)
		err = o.output.Deliver(p.arena, p.rows, p.encoded)
	}()
}

// awaitDelivery returns when the parcel in flight has been delivered, or else once the outbox is spooling.
func (o *outbox) awaitDelivery() (err error) {
	if o.spooling && len(o.inFlight) == 0 {
		return nil
	}
	reclaimed := make(chan struct{})
	o.account.AwaitClient(func() {
		select {
		case err = <-o.inFlight:
			o.inFlight, o.spooling = nil, false
		case <-reclaimed:
			o.spooling = true
		}
	}, func() { close(reclaimed) })
	return err
}

// isBehind reports whether some rows have yet to be delivered.
func (o *outbox) isBehind() bool { return o.inFlight != nil || len(o.spooled) > 0 }

// catchUp delivers those rows, for as long as await sees each parcel delivered.
func (o *outbox) catchUp(await func() error) error {
	for o.isBehind() {
		err := o.startSpooled()
		if err == nil {
			err = await()
		}
		if err != nil {
			o.spooled = nil
			return err
		}
		if o.spooling {
			return nil
		}
	}
	return nil
}

// startSpooled starts on the next chunk from disk, unless a parcel is in flight.
func (o *outbox) startSpooled() (err error) {
	if o.inFlight != nil {
		return nil
	}
	p := parcel{arena: vector.NewArena(&o.account.Pool)}
	defer func() {
		if err != nil {
			p.arena.Release()
		}
	}()
	defer sqlerr.Recover(&err)
	if p.rows, err = o.spooled[0].Load(p.arena); err != nil {
		return err
	}
	o.spooled = o.spooled[1:]
	p.encoded = o.output.Encode(p.arena, p.rows)
	o.start(p)
	return nil
}

// finish delivers what is left after the workers have ended, however long the client takes.
func (o *outbox) finish() error {
	return o.catchUp(func() error {
		err := <-o.inFlight
		o.inFlight, o.spooling = nil, false
		return err
	})
}
