package dispatch

import (
	"errors"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/data/vector"
)

// A keeper is an output that takes its rows in Encode, as an export does.
type keeper struct {
	compute.Output
	rows int
}

func (k *keeper) Encode(_ *vector.Arena, rows *vector.Batch) []byte {
	k.rows += rows.Len
	return nil
}

func TestNoAttemptIsAbandonedWithRowsInTheOutput(t *testing.T) {
	kept, c := &keeper{Output: compute.Discard}, &control{}
	output, batch := &sharedOutput{Output: kept, control: c}, &vector.Batch{Len: 1}
	c.commitment.abandon()
	if err := compute.Send(output, nil, batch); !errors.Is(err, errAbandoned) || kept.rows != 0 || !c.commitment.reopen() {
		t.Errorf("an abandoned attempt left %d rows, and got %v", kept.rows, err)
	}
	output.Encode(nil, batch)
	if c.commitment.abandon() || c.commitment.isOpen() || kept.rows != 1 {
		t.Errorf("the run could start again after %d rows", kept.rows)
	}
}
