package planner

import (
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/vector"
	"mppd/internal/external"
	"mppd/internal/external/filescan"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// fileVersions is the files that a plan rests on, each as it was then.
type fileVersions map[*plan.Files][]external.Fingerprint

func (v fileVersions) note(h Host, files *plan.Files) {
	v[files] = h.FileJob().Fingerprints(h.Context(), files)
}

func (v fileVersions) areCurrent(h Host) bool {
	for files, then := range v {
		if then == nil || !slices.Equal(then, h.FileJob().Fingerprints(h.Context(), files)) {
			return false
		}
	}
	return true
}

// A fileWatcher notes the files whose columns the binder reads.
type fileWatcher struct {
	Host
	versions fileVersions
}

func (w fileWatcher) FileColumns(files *plan.Files) ([]plan.FileColumn, error) {
	w.versions.note(w.Host, files)
	return w.FileJob().Columns(w.Context(), files)
}

// ListFiles implements estimate.Statistics. An error is left for the query to meet.
func (o *tableStatistics) ListFiles(scan *plan.Scan) {
	const mostReplicated = 1 << 17 // rows, which one worker can as well read alone
	p, table := o.planner, *scan.Table
	if o.files == nil {
		o.files, o.versions = map[*schema.Table]*filescan.Sample{}, fileVersions{}
	}
	o.versions.note(p.Host, scan.Files)
	input, err := p.FileJob().Input(p.Context(), scan, &o.Context)
	if err != nil {
		input = &compute.FileInput{Scan: scan, Files: scan.Files}
	}
	sample := p.FileJob().Sample(p.Context(), input)
	table.Distribution = schema.Distribution{Method: schema.RoundRobin}
	if sample.RowGroups <= 1 && sample.Rows <= mostReplicated && (scan.Files.IsColumnar() || sample.Rows <= vector.BatchRows) {
		table.Distribution.Method = schema.Replicate
	}
	scan.Table, o.files[&table] = &table, sample
}

// sampleFiles is sample for a scan of external files.
func (o *sampler) sampleFiles(scan *plan.Scan, columns []*expr.Column) *vector.Batch {
	rows := o.Scratch.Batch(0, len(columns))
	for i, position := range eval.Positions(scan.Columns, columns...) {
		values := o.files[scan.Table].Column(position).Values
		if values == nil {
			return o.Scratch.Batch(0, 0)
		}
		rows.Len, rows.Columns[i] = values.Len, vector.Column{Vector: values}
	}
	return rows
}
