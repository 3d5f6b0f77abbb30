package dispatch

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/hashtable"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// A placement is the members that run a step, and so hold its rows.
type placement struct {
	members []*Member
	// isRepeated says that each of them makes all the rows, so that none need cross.
	isRepeated bool
}

// place chooses the members for a step, once those before it have been placed.
func (e *execution) place(s *step.Step) placement {
	r := e.roster
	switch {
	case s.Location == step.Distributions || r.isEmbedded():
		return placement{members: r.working}
	case s.Location == step.Control && e.belongsOnControl(s):
		return placement{members: []*Member{r.local}}
	case s.Location == step.Nodes && e.isRepeatable(s):
		return placement{r.working, true}
	}
	// A step that runs once is spread over the nodes query by query, so that control's work does not grow with their number.
	home := int(uint64(e.request.Query) % uint64(len(r.working)))
	return placement{members: r.working[home : home+1]}
}

// belongsOnControl reports whether a step reads only what control has, or only passes rows on to it.
func (e *execution) belongsOnControl(s *step.Step) bool {
	passesOn := s.Move == step.Return
	for node := range plan.All(s.Root) {
		switch node.(type) {
		case *plan.Stream:
			return true
		case *step.Receive, *plan.Compute:
		default:
			passesOn = false
		}
	}
	return passesOn || !slices.ContainsFunc(s.Receives, func(r *step.Receive) bool { return e.placed[r.From-1].members[0] != e.roster.local })
}

// isRepeatable reports whether every node would make the very same rows of a step over replicated tables.
func (e *execution) isRepeatable(s *step.Step) bool {
	if s.IsLast || s.Move != step.Keep && s.Move != step.Trim || s.Ranges != nil || plan.IsVolatile(s.Root) {
		return false
	}
	for node := range plan.All(s.Root) {
		switch n := node.(type) {
		case *plan.Filter, *plan.Compute, *plan.Join, *plan.Union:
		case *plan.Scan:
			if n.Files != nil {
				return false
			}
		case *step.Receive:
			if !e.placed[n.From-1].isRepeated {
				return false
			}
		default: // a limit, or a sum of floats, depends on the order of the rows
			return false
		}
	}
	return true
}

// remoteInputs lists the rows that a member must pull from others for the running step.
func (e *execution) remoteInputs(m *Member) (inputs []compute.RemoteInput) {
	for _, r := range e.request.Step.Receives {
		if slices.ContainsFunc(inputs, func(input compute.RemoteInput) bool { return input.Step == r.From }) {
			continue
		}
		if addresses := e.placed[r.From-1].sourcesFor(m); addresses != nil {
			inputs = append(inputs, compute.RemoteInput{Step: r.From, Columns: expr.ColumnTypes(e.plan.Steps[r.From-1].Columns), Addresses: addresses})
		}
	}
	return inputs
}

// sourcesFor returns the addresses that a reader pulls from. They start after its own, so that readers do not all ask one node first.
func (p placement) sourcesFor(reader *Member) (addresses []string) {
	own := slices.Index(p.members, reader)
	if p.isRepeated && own < 0 {
		return []string{p.members[0].Address}
	}
	for i := 1; i <= len(p.members) && !p.isRepeated; i++ {
		if m := p.members[(own+i)%len(p.members)]; m != reader {
			addresses = append(addresses, m.Address)
		}
	}
	return addresses
}

// filtersUsed returns the key filters without those that a step does not test, which need not be sent.
func filtersUsed(s *step.Step, all []*hashtable.KeySet) []*hashtable.KeySet {
	used := make([]*hashtable.KeySet, len(all))
	for node := range plan.All(s.Root) {
		for _, e := range node.Exprs() {
			(*e).Any(func(e *expr.Expr) bool {
				if e.Op == expr.OpKeyFilter {
					used[e.Index] = all[e.Index]
				}
				return false
			})
		}
	}
	return used
}
