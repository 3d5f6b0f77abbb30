package operator

import (
	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/store/segment"
)

// FileScans has the scans of external files in a step, which all its pipelines share.
type FileScans interface {
	// OpenFiles starts a scan, or returns the one that has started.
	OpenFiles(n *plan.Scan, demand compute.FileDemand) (compute.FileScan, error)
}

// A fileScan is a scan whose segments come from external files. Their rows
// belong to no distribution, so each task takes any that no other has taken.
type fileScan struct {
	scan
	demand compute.FileDemand
}

func (pl *Pipeline) scanFiles(n *plan.Scan, need []*expr.Column, out Consumer) producer {
	s := &fileScan{scan: scan{Pipeline: pl, node: n, filtered: expr.Uses(n.Filters...), need: need, out: out}}
	s.predicate = pl.CompilePredicate(n.Filters, s.filtered)
	s.demand = compute.FileDemand{Filtered: eval.Positions(n.Columns, s.filtered...), Late: eval.Positions(n.Columns, need...)}
	s.demand.Zone = pl.Env.Zone
	return s.run
}

func (s *fileScan) run() error {
	s.demand.Bounds = s.Bounds()
	files, err := s.step.Files.OpenFiles(s.node, s.demand)
	for mark := s.Scratch.Mark(); err == nil; s.Scratch.Rewind(mark) {
		var morsel compute.FileMorsel
		if err = s.Checkpoint(); err == nil {
			s.Park(func() { morsel, err = files.Next() })
		}
		if morsel == nil {
			break
		}
		err = morsel(s.Scratch, s)
	}
	return err
}

func (s *fileScan) Park(wait func()) { s.worker.Park(wait) }

func (s *fileScan) Bounds() []eval.Bounds {
	return s.predicate.BoundsOn(s.demand.Filtered)
}

func (s *fileScan) Consume(part compute.FileSegment) error {
	if err := s.Checkpoint(); err != nil {
		return err
	}
	mask := part.LiveRows(s.Scratch)
	if len(s.node.Filters) > 0 && mask.Count() > 0 {
		if err := s.filterFile(part, mask); err != nil {
			return err
		}
	}
	if mask.Count() == 0 {
		return nil
	}
	rows, _, err := s.load(part, s.demand.Late)
	if err != nil {
		return err
	}
	return s.send(rows, mask)
}

func (s *fileScan) load(part compute.FileSegment, positions []int) (*vector.Batch, []*segment.Column, error) {
	rows, columns := s.Scratch.Batch(part.Rows(), len(positions)), make([]*segment.Column, len(positions))
	for i, position := range positions {
		var err error
		if columns[i], err = part.Column(s.Scratch, position); err != nil {
			return nil, nil, err
		}
		rows.Columns[i] = vector.Column{Vector: columns[i].Vector}
	}
	return rows, columns, nil
}

func (s *fileScan) filterFile(part compute.FileSegment, mask kernel.Mask) error {
	_, columns, err := s.load(part, s.demand.Filtered)
	if err != nil {
		return err
	}
	s.bounds = s.predicate.AppendBounds(s.bounds[:0])
	return s.filter(part.Rows(), columns, mask)
}
