package dispatch

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/sql/step"
)

// connect arranges for the runners of a step to get what it needs of earlier ones.
func (e *execution) connect(reader *placement) {
	for _, own := range reader.shares[:len(reader.runners)] {
		m := own.member
		for _, r := range reader.step.Receives {
			if source := &e.placed[r.From-1]; !source.hasAllOn(m) {
				source.pull(m, e.partitionsRead(r, own.Tasks))
			}
		}
		for _, number := range reader.step.Consults {
			e.placed[number-1].summarizeFor(m)
		}
	}
}

// countReads notes which shares the runners of a step wait for, once all the steps are connected.
func (e *execution) countReads(reader *placement) {
	for _, m := range reader.runners {
		for _, number := range reader.step.Needs {
			if s := e.placed[number-1].find(m); s != nil {
				s.Readers++
			}
		}
	}
}

// partitionsRead returns those of an earlier step that some tasks read.
func (e *execution) partitionsRead(r *step.Receive, tasks kernel.Mask) kernel.Mask {
	switch {
	case r.Shared:
		return onlyTask
	case r.InTurn:
		all := make(kernel.Mask, kernel.MaskWords(len(e.roster.owners)))
		all.Fill(len(e.roster.owners))
		return all
	}
	return tasks
}

// hasAllOn reports whether a member makes all of the step's rows itself.
func (p *placement) hasAllOn(m *Member) bool {
	return (p.isRepeated || len(p.runners) == 1) && slices.Contains(p.runners, m)
}

// canBeSummarizedFor reports whether the runners of a later step can make the summary that it consults, without control.
// The step that joins the rows needs only the keys that come to its own distributions.
func (p *placement) canBeSummarizedFor(later *placement) bool {
	joinsRows := p.step.Sampled == nil && slices.ContainsFunc(later.step.Receives, func(r *step.Receive) bool { return r.From == p.step.Number })
	return joinsRows || p.step.IsCollected() || list.Every(later.runners, p.hasAllOn)
}

func (p *placement) summarizeFor(m *Member) {
	if p.isBarrier {
		for i, runner := range p.runners {
			if p.counts(runner) {
				p.shares[i].Summary = compute.ReportedSummary
			}
		}
		return
	}
	p.shareOf(m).Summary = compute.OwnSummary
	if p.step.IsCollected() && !p.hasAllOn(m) {
		p.pull(m, onlyTask)
	}
}

// pull has a member get some partitions from the runners that may have rows for them.
// It starts after its own place, so that readers do not all ask one node first.
func (p *placement) pull(m *Member, partitions kernel.Mask) {
	reader, holders := p.shareOf(m), len(p.runners)
	reader.Wanted = reader.Wanted.Union(partitions)
	if p.isRepeated {
		holders = 1
	}
	own := slices.Index(p.runners, m)
	for i := 1; i <= holders; i++ {
		source := &p.shares[(own+i)%holders]
		if source != reader && source.mayHave(partitions) && !slices.Contains(reader.Sources, source.member.Peer) {
			reader.Sources = append(reader.Sources, source.member.Peer)
			source.Pullers++
		}
	}
}

func (s *share) mayHave(partitions kernel.Mask) bool {
	isDisjoint := s.Tasks.Union(partitions).Count() == s.Tasks.Count()+partitions.Count()
	return s.Step.Move != step.Keep || !isDisjoint
}
