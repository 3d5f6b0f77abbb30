package remote

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/dms/transport"
	"mppd/internal/store/blob"
	"mppd/internal/store/writer"
)

// Client is the compute.Node at an address.
type Client struct {
	peer    compute.Peer
	service transport.Service
	tables  sentTables
}

// NewClient returns the client of a server.
func NewClient(peer compute.Peer, service transport.Service) *Client {
	return &Client{peer: peer, service: service}
}

// inFlight is the memory of the few batches that are crossing at any time.
var inFlight = memory.NewPool(math.MaxInt64)

// Run implements compute.Node.
func (c *Client) Run(ctx context.Context, request *compute.Request, control compute.Control) error {
	shares, steps, err := detachSteps(request.Shares)
	if err != nil {
		return err
	}
	call := runCall{Term: c.peer.Term, Request: *request, Steps: steps, Tables: c.tables.name(request)}
	call.Request.Shares, call.Request.Manifest = shares, nil
	from := &caller{control: control, numbers: control, request: request, tables: &c.tables}
	var returned compute.Transfer
	from.receive = func(_ int, chunk []byte) error {
		a := vector.NewArena(inFlight)
		defer a.Release()
		rows, err := dms.Decode(a, chunk)
		if err != nil {
			return err
		}
		returned.Rows, returned.Bytes = returned.Rows+int64(rows.Len), returned.Bytes+int64(len(chunk))
		return compute.Send(control.Output(), a, rows)
	}
	r, err := c.call(ctx, call, from)
	eventsCallback{r.Events}.answer(from)
	if err != nil {
		return err
	}
	if len(from.reports) != len(request.Shares) {
		return errors.New("a node did not report on each of its steps")
	}
	last := from.reports[len(from.reports)-1]
	last.Returned, last.MessageBytes = returned, from.messageBytes.Load()
	return nil
}

// Fetch implements compute.Node.
func (c *Client) Fetch(ctx context.Context, wanted compute.Partitions, receive func(distribution int, chunk []byte) error) error {
	_, err := c.callPeer(ctx, fetchCall{c.peer.Term, wanted}, func(bundle []byte) error { return unbundle(bundle, receive) })
	return err
}

// Steal implements compute.Node.
func (c *Client) Steal(ctx context.Context, wanted compute.Tasks) (int, error) {
	r, err := c.callPeer(ctx, stealCall{c.peer.Term, wanted}, nil)
	if r.Number < 0 || r.Number > int64(len(wanted.Distributions)) {
		return 0, errors.New("a node gave tasks that were not asked for")
	}
	return int(r.Number), err
}

// callPeer asks once more if nothing came: a connection that lay idle while a link was down fails at its next use, though the node is well.
func (c *Client) callPeer(ctx context.Context, message call, receive func(bundle []byte) error) (reply, error) {
	hasBegun := false
	from := &caller{receive: func(_ int, bundle []byte) error {
		hasBegun = true
		return receive(bundle)
	}}
	r, err := c.call(ctx, message, from)
	if _, isLost := errors.AsType[*compute.LostError](err); isLost && !hasBegun {
		return c.call(ctx, message, from)
	}
	return r, err
}

// Rewrite implements compute.Node.
func (c *Client) Rewrite(ctx context.Context, job *compute.Rewrite, numbers blob.Numbers) (writer.Result, error) {
	r, err := c.call(ctx, rewriteCall{c.peer.Term, *job}, &caller{numbers: numbers})
	return r.Written, err
}

// Release implements compute.Node.
func (c *Client) Release(query compute.QueryID) {
	_, _ = c.call(context.Background(), releaseCall{query}, &caller{}) // a node that cannot be reached frees everything
}

// EmptyCache implements compute.Node.
func (c *Client) EmptyCache(ctx context.Context) error {
	_, err := c.call(ctx, emptyCacheCall{}, &caller{})
	return err
}

// Ping fails unless the node can be reached, and is in a cluster.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.call(ctx, pingCall{c.peer.Term}, &caller{})
	if lost, ok := errors.AsType[*compute.LostError](err); ok {
		return lost.Cause
	}
	return err
}

func (c *Client) call(ctx context.Context, message call, from *caller) (r reply, err error) {
	data, err := marshal.Encode(codec, message)
	if err != nil {
		return r, err
	}
	from.messageBytes.Add(int64(len(data)))
	data, err = c.service.Call(ctx, data, from)
	from.messageBytes.Add(int64(len(data)))
	isLost := err != nil
	if err == nil {
		r, err = decodeReply(data)
		isLost = errors.Is(err, compute.ErrGone)
	}
	switch {
	case from.failure != nil:
		return r, from.failure
	case err != nil && ctx.Err() != nil:
		return r, ctx.Err()
	case isLost:
		return r, &compute.LostError{Address: c.peer.Address, Cause: err}
	}
	return r, err
}

// A caller takes the chunks and answers the callbacks of one call. It implements transport.Caller.
type caller struct {
	control compute.Control
	numbers blob.Numbers
	request *compute.Request
	tables  *sentTables
	receive func(distribution int, chunk []byte) error

	reports      []*compute.Report // so far
	messageBytes atomic.Int64

	mu sync.Mutex
	// failure is the first that a callback had. The caller gets it back as it was, not as it looks after crossing twice.
	failure error
}

func (c *caller) Tell(distribution int, chunk []byte) (err error) {
	defer func() { c.fail(err) }()
	defer sqlerr.Recover(&err)
	return c.receive(distribution, chunk)
}

func (c *caller) Ask(data []byte) ([]byte, error) {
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
	answer := encodeReply(r)
	c.messageBytes.Add(int64(len(data) + len(answer)))
	return answer, nil
}

// fail returns the reply to a callback that ended with err, which may be nil.
func (c *caller) fail(err error) reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = cmp.Or(c.failure, err)
	return failed(err)
}
