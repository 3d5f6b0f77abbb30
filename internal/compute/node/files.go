package node

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
)

// fileScans is the scans of external files that a step has started.
type fileScans struct {
	ctx      context.Context
	reader   compute.FileReader
	inputs   []*compute.FileInput
	progress func(compute.Work)

	mu      sync.Mutex
	started []compute.FileScan // by input
}

// OpenFiles implements operator.FileScans.
func (f *fileScans) OpenFiles(n *plan.Scan, demand compute.FileDemand) (_ compute.FileScan, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.started == nil {
		f.started = make([]compute.FileScan, len(f.inputs))
	}
	i := slices.IndexFunc(f.inputs, func(input *compute.FileInput) bool { return input.Scan == n })
	if f.started[i] == nil {
		demand.Progress = f.progress
		f.started[i], err = f.reader.Scan(f.ctx, f.inputs[i], demand)
	}
	return f.started[i], err
}

// fileWork estimates the cost of some scans, in rows of a table.
func fileWork(inputs []*compute.FileInput) (rows float64) {
	const bytesPerRow = 4
	for _, input := range inputs {
		for _, split := range input.Splits {
			rows += float64(split.Size) / bytesPerRow
		}
	}
	return rows
}

func (f *fileScans) close() (all []*sqlerr.Error, first error) {
	for _, scan := range f.started {
		if scan != nil {
			warnings, err := scan.Close()
			all, first = append(all, warnings...), cmp.Or(first, err)
		}
	}
	f.started = nil
	return all, first
}
