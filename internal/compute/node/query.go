package node

import (
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/memory"
	"mppd/internal/dms"
	"mppd/internal/sql/step"
)

// A query is what the node holds from one step to the next.
type query struct {
	account *memory.Account // nil until the first request
	quota   dms.Quota
	space   dms.Space
	// inputs has, by step, the rows that later steps on this node read, once they are all here.
	inputs []*dms.Exchange

	mu      sync.Mutex
	outputs map[int]*output // by step
}

// open gives the query its memory, unless an earlier request has.
func (q *query) open(n *Node, grant compute.Grant) {
	if q.account != nil {
		return
	}
	var bytes int64
	if !grant.Borrows {
		bytes = int64(float64(n.Memory.Limit()) * grant.Memory)
	}
	q.account, q.quota = n.Memory.Open(bytes), dms.Quota{Disk: n.Blobs, Limit: grant.Spill}
	q.space = dms.Space{Memory: &q.account.Pool, TempFile: q.quota.TempFile}
}

// output returns that of a step, which may be yet to run.
func (q *query) output(number int) *output {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.outputs == nil {
		q.outputs = map[int]*output{}
	}
	if q.outputs[number] == nil {
		q.outputs[number] = &output{sealed: make(chan struct{})}
	}
	return q.outputs[number]
}

// needed returns the outputs that a step waits for. They leave out those of the steps that it knows only through control.
func (q *query) needed(s *step.Step) (outputs []*output) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, number := range s.Needs {
		if o := q.outputs[number]; o != nil {
			outputs = append(outputs, o)
		}
	}
	return outputs
}

func (q *query) release() {
	for _, o := range q.outputs {
		o.freeRows()
		o.freeSummary()
	}
	if q.account != nil {
		q.account.Close()
	}
}
