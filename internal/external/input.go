package external

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// scanFiles is the files of a scan, while their input is being made. Columns go by their place in the scan.
type scanFiles struct {
	*Job
	files *plan.Files // a copy, to be changed
	all   []listedFile
	// constants gives the value, and its type, of each column that has one for a whole file. It is nil for the others.
	constants []func(listedFile) (types.Value, types.Type)
	// inTable has the place of each column in a table format's table.
	inTable []int
}

// Input lists the files of a scan, without those that its filters rule out.
func (j *Job) Input(ctx context.Context, n *plan.Scan, c *eval.Context) (_ *compute.FileInput, err error) {
	files := *n.Files
	files.Columns = slices.Clone(files.Columns)
	if text := &files.Format.Text; files.Match != plan.AllFields && text.DatePattern == "" {
		text.DateOrder = cmp.Or(text.DateOrder, c.Env.DateOrder.String())
		text.Detect.DateOrder = text.Detect.DateOrder && !c.Env.DateOrderIsSet
	}
	s := &scanFiles{Job: j, files: &files, constants: make([]func(listedFile) (types.Value, types.Type), len(files.Columns))}
	if s.all, err = j.listAll(ctx, &files); err != nil {
		return nil, err
	}
	if !files.Format.Type.IsTable() {
		s.findFolderColumns(ctx)
	} else if err := s.tableOrigins(ctx); err != nil {
		return nil, err
	}
	input, stored := &compute.FileInput{Scan: n, Files: &files}, []plan.FileColumn(nil)
	for i, column := range files.Columns {
		if column.Path != nil {
			s.constants[i] = func(f listedFile) (types.Value, types.Type) { return f.pathValue(&files, column), types.Text }
		}
		if s.constants[i] != nil {
			input.Sources = append(input.Sources, compute.ColumnSource{IsConstant: true, Position: i - len(stored)})
		} else {
			input.Sources, stored = append(input.Sources, compute.ColumnSource{Position: len(stored)}), append(stored, column)
		}
	}
	if err := s.addSplits(input, c); err != nil {
		return nil, err
	}
	files.Columns = stored
	input.Splits = prune(input, c)
	return input, nil
}

// addSplits gives an input the files that statistics do not rule out, with their constants.
func (s *scanFiles) addSplits(input *compute.FileInput, c *eval.Context) (err error) {
	var bounds []eval.Bounds
	if s.inTable != nil {
		bounds = boundsOf(input.Scan, c)
	}
	for _, f := range s.all {
		if s.isOutside(f, bounds) {
			continue
		}
		split := f.split()
		if split.Values, err = s.valuesOf(f); err == nil {
			split.Defaults, err = s.defaultsOf(f, input.Sources)
		}
		if err != nil {
			failure := *sqlerr.From(err)
			failure.Message = fmt.Sprintf("file %q: %s", f.Name, failure.Message)
			return &failure
		}
		input.Splits = append(input.Splits, *split)
	}
	return nil
}

func (s *scanFiles) valuesOf(f listedFile) (values []types.Value, _ error) {
	for i, constant := range s.constants {
		if constant == nil {
			continue
		}
		value, from := constant(f)
		column := s.files.Columns[i].Column
		if value.Null && column.NotNull {
			return nil, column.NullError()
		}
		value, err := converted(value, from, column)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// converted makes a value one of a column, as a field of a file would be.
func converted(value types.Value, from types.Type, to schema.Column) (types.Value, error) {
	cast := convert.Cast{From: from, To: to.Type, Mode: convert.Store, Column: to.Name}
	if from.IsText() {
		cast.Mode = convert.Input
	}
	if value.Null {
		return value, nil
	}
	return cast.Value(value)
}

// NameRejects gives an input the name for its files of rejected rows.
func (j *Job) NameRejects(input *compute.FileInput) {
	if input.Files.RejectsTo.URL == "" {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	input.RejectsName = fmt.Sprintf("%s/%s_%d", j.Start.UTC().Format("20060102-150405"), j.ID, j.scans)
	j.scans++
}

// Share returns the part of an input that one of so many nodes reads. A file goes to the same node
// each time, which has it cached, and all the nodes share the row groups of a large one.
func Share(input *compute.FileInput, node, nodes int) *compute.FileInput {
	const large, fewFiles = 8 << 20, 4
	if nodes == 1 {
		return input
	}
	share := *input
	share.Splits = nil
	for i, split := range input.Splits {
		owner := int(xxh3.HashString(split.Path) % uint64(nodes))
		if len(input.Splits) <= fewFiles*nodes { // too few for a hash to spread evenly
			owner = i % nodes
		}
		if input.Files.IsColumnar() && split.Size >= large {
			split.Share, split.Shares = (node+nodes-owner)%nodes, nodes
		} else if owner != node {
			continue
		}
		share.Splits = append(share.Splits, split)
	}
	return &share
}
