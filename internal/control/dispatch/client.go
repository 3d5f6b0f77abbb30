package dispatch

import (
	"context"

	"mppd/internal/compute"
	"mppd/internal/control/workload"
	"mppd/internal/data/vector"
)

// A client is the ends of a run. It tells the workload queue of each wait at them, so that a stalled client blocks no other.
type client struct {
	compute.Output
	input vector.Stream

	ticket *workload.Ticket // nil if the run needs no admission
	ctx    context.Context
}

// attach puts c between a run and its ends.
func (c *client) attach(io *IO) {
	if io.Output != nil && !io.Exports {
		c.Output, io.Output = io.Output, c
	}
	if io.Input != nil {
		c.input, io.Input = io.Input, c
	}
}

// Deliver implements compute.Output.
func (c *client) Deliver(scratch *vector.Arena, rows *vector.Batch, encoded []byte) error {
	return c.await(func() error { return c.Output.Deliver(scratch, rows, encoded) })
}

// Next implements vector.Stream.
func (c *client) Next() (morsel vector.Morsel, err error) {
	err = c.await(func() (err error) {
		morsel, err = c.input.Next()
		return err
	})
	if morsel != nil {
		return morsel, nil // it must be run even if the request was cancelled, which its worker then notices
	}
	return nil, err
}

func (c *client) await(transfer func() error) error {
	if c.ticket == nil {
		return transfer()
	}
	c.ticket.BeginClientWait()
	if err := transfer(); err != nil {
		return err // a run that has failed needs no place
	}
	return c.ticket.EndClientWait(c.ctx)
}
