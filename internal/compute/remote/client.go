package remote

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
	"mppd/internal/store/manifest"
)

// Client is the compute.Node at the far end of a transport.
type Client struct{ Transport Transport }

// Run implements compute.Node.
func (c Client) Run(ctx context.Context, request *compute.Request, control compute.Control) (*compute.Report, error) {
	call := runCall{Request: *request, Manifest: excerpt(request)}
	call.Request.Manifest = nil
	output, scratch := control.Output(), memory.NewPool(math.MaxInt64)
	deliver := func(chunk []byte) error {
		a := vector.NewArena(scratch)
		defer a.Release()
		rows, err := dms.Decode(a, chunk)
		if err != nil {
			return err
		}
		return compute.Send(output, a, rows)
	}
	r, err := c.call(ctx, call, &caller{control: control, step: request.Step, memory: scratch, receive: deliver})
	return r.Report, err
}

// excerpt returns the part of the manifest that a request's tasks read.
func excerpt(request *compute.Request) (changes []manifest.Change) {
	sent := map[schema.ID]bool{}
	for node := range plan.All(request.Step.Root) {
		if scan, ok := node.(*plan.Scan); ok && !sent[scan.Table.ID] {
			sent[scan.Table.ID] = true
			changes = append(changes, request.Manifest.Table(scan.Table.ID).Share(scan.Table.ID)...)
		}
	}
	for i := range changes {
		changes[i].Totals = nil // which only planning needs
	}
	return slices.DeleteFunc(changes, func(c manifest.Change) bool {
		return c.Distribution >= request.Tasks.Room() || !request.Tasks.Has(c.Distribution)
	})
}

// Fetch implements compute.Node.
func (c Client) Fetch(ctx context.Context, partition compute.Partition, receive func(chunk []byte) error) error {
	_, err := c.call(ctx, fetchCall{partition}, &caller{receive: receive})
	return err
}

// Release implements compute.Node.
func (c Client) Release(query compute.QueryID) {
	_, _ = c.call(context.Background(), releaseCall{query}, &caller{}) // a node that cannot be reached holds nothing of use
}

func (c Client) call(ctx context.Context, message call, from *caller) (reply, error) {
	data, err := marshal.Encode(codec, message)
	if err == nil {
		data, err = c.Transport.Call(ctx, data, from.callback)
	}
	if err != nil {
		return reply{}, err
	}
	r, err := decodeReply(data)
	if err != nil {
		return reply{}, cmp.Or(from.failure, err)
	}
	return r, nil
}

// A caller answers the callbacks of one call.
type caller struct {
	control compute.Control
	step    *step.Step
	memory  *memory.Pool
	receive func(chunk []byte) error

	streamsMu sync.Mutex
	streams   map[int]vector.Stream

	mu sync.Mutex
	// failure is the first that a callback had. The caller gets it back as it was, not as it looks after crossing twice.
	failure error
}

func (c *caller) callback(data []byte) []byte {
	var r reply
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		message, err := marshal.Decode[callback](codec, data)
		if err == nil {
			r = message.answer(c)
		}
		return err
	}()
	if err != nil {
		r = c.fail(err)
	}
	return encodeReply(r)
}

// fail returns the reply to a callback that ended with err, which may be nil.
func (c *caller) fail(err error) reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = cmp.Or(c.failure, err)
	return reply{Err: failure(err)}
}
