package remote

import (
	"errors"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// A controlProxy is the compute.Control of a node that a server runs. Each method is followed by its callback.
type controlProxy struct {
	callbacks
	eventQueue
	shares []compute.Share

	mu           sync.Mutex
	next, leased uint64 // of the numbers for segments and files
}

func newControlProxy(back callbacks, shares []compute.Share) *controlProxy {
	return &controlProxy{callbacks: back, eventQueue: eventQueue{back: back}, shares: shares}
}

func (p *controlProxy) Answer(function string, calls [][]types.Value) ([]types.Value, error) {
	r, err := p.ask(functionCallback{function, calls})
	if err == nil && len(r.Values) != len(calls) {
		return nil, errors.New("control did not answer each call of a function")
	}
	return r.Values, err
}

type functionCallback struct {
	Function string
	Calls    [][]types.Value
}

func (m functionCallback) answer(c *caller) reply {
	values, err := c.control.Answer(m.Function, m.Calls)
	r := c.fail(err)
	r.Values = values
	return r
}

func (p *controlProxy) TakeIdentities(rows int) (int64, error) {
	r, err := p.ask(identitiesCallback{rows})
	return r.Number, err
}

type identitiesCallback struct{ Rows int }

func (m identitiesCallback) answer(c *caller) reply {
	first, err := c.control.TakeIdentities(m.Rows)
	r := c.fail(err)
	r.Number = first
	return r
}

// TakeNumbers leases a range at a time.
func (p *controlProxy) TakeNumbers(count int) (uint64, error) {
	const lease = 64
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next+uint64(count) > p.leased {
		r, err := p.ask(numbersCallback{max(count, lease)})
		if err != nil {
			return 0, err
		}
		p.next, p.leased = uint64(r.Number), uint64(r.Number)+uint64(max(count, lease))
	}
	p.next += uint64(count)
	return p.next - uint64(count), nil
}

type numbersCallback struct{ Count int }

func (m numbersCallback) answer(c *caller) reply {
	first, err := c.numbers.TakeNumbers(m.Count)
	r := c.fail(err)
	r.Number = int64(first)
	return r
}

// Open always fails, since control runs the steps that read streams itself.
func (p *controlProxy) Open(*plan.Stream, expr.Set, []plan.WantedValues) (vector.Stream, error) {
	return nil, errors.New("a stream cannot be read on a compute node")
}

func (p *controlProxy) Output() compute.Output { return p }

func (p *controlProxy) Encode(scratch *vector.Arena, rows *vector.Batch) []byte {
	return dms.Encode(scratch, expr.ColumnTypes(p.shares[len(p.shares)-1].Step.Returned()), rows)
}

func (p *controlProxy) Deliver(_ *vector.Arena, _ *vector.Batch, encoded []byte) error {
	return p.Tell(0, encoded)
}
