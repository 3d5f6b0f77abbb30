package console

import (
	"context"
	"net/http"
	"strings"
)

// A plan is a request with its steps.
type plan struct {
	request
	Steps []step
	// Slowest is nil if no operator was measured.
	Slowest *operator
	// WorkerTime sums that of all operators.
	WorkerTime int64
}

type step struct {
	Number                      int
	Where, Status, Move         string
	Milliseconds, Rows, Spilled int64

	Roots []*operator `db:"-"` // just one
}

type operator struct {
	Step, Index, Depth          int
	Text                        string
	ExpectedRows                int64
	Measured                    bool
	Rows, Microseconds, Spilled int64

	Inputs    []*operator `db:"-"`
	Percent   int64       `db:"-"` // of the plan's WorkerTime
	IsSlowest bool        `db:"-"`
}

// Source returns the number of the step whose rows the operator reads, if it reads one's.
func (o *operator) Source() string {
	if number, ok := strings.CutPrefix(o.Text, "Rows of step "); ok {
		return number
	}
	return ""
}

func readPlan(ctx context.Context, v *visit, r *http.Request) (p plan, err error) {
	if p.request, err = readRequest(ctx, v, r); err != nil {
		return p, err
	}
	p.Steps, err = query[step](ctx, v, `SELECT step_index + 1,
			CASE distribution_type WHEN 'AllDistributions' THEN 'each distribution' WHEN 'AllComputeNodes' THEN 'each node' ELSE 'the control node' END,
			status, COALESCE(move, operation_type), COALESCE(total_elapsed_time, 0), GREATEST(COALESCE(row_count, 0), 0), COALESCE(spilled_bytes, 0)
		FROM sys.dm_pdw_request_steps WHERE request_id = $1 ORDER BY step_index`, p.ID)
	if err != nil {
		return p, err
	}
	operators, err := query[operator](ctx, v, `SELECT step_index + 1, operator_index, depth, COALESCE(command, '(hidden, as the request has a secret)'),
			COALESCE(estimated_rows, 0), row_count IS NOT NULL, COALESCE(row_count, 0), COALESCE(worker_time_us, 0), COALESCE(spilled_bytes, 0)
		FROM sys.dm_pdw_request_operators WHERE request_id = $1 ORDER BY step_index, operator_index`, p.ID)
	p.attach(operators)
	p.weigh(operators)
	return p, err
}

// attach makes a tree for each step from operators that are listed each before its inputs.
func (p *plan) attach(operators []operator) {
	var path []*operator // from a root to the operator before
	for i := range operators {
		o := &operators[i]
		if o.Step > len(p.Steps) { // the request has started a plan since its steps were read
			return
		}
		siblings := &p.Steps[o.Step-1].Roots
		if o.Depth > 0 {
			siblings = &path[o.Depth-1].Inputs
		}
		*siblings, path = append(*siblings, o), append(path[:o.Depth], o)
	}
}

func (p *plan) weigh(operators []operator) {
	for i := range operators {
		o := &operators[i]
		p.WorkerTime += o.Microseconds
		if o.Microseconds > 0 && (p.Slowest == nil || o.Microseconds > p.Slowest.Microseconds) {
			p.Slowest = o
		}
	}
	if p.Slowest == nil {
		return
	}
	p.Slowest.IsSlowest = true
	for i := range operators {
		operators[i].Percent = 100 * operators[i].Microseconds / p.WorkerTime
	}
}
