package external

import (
	"cmp"
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/sql/plan"
)

// Input lists the files of a scan.
func (j *Job) Input(ctx context.Context, n *plan.Scan, c *eval.Context) (*compute.FileInput, error) {
	splits, err := j.splits(ctx, n.Files)
	if err != nil {
		return nil, err
	}
	files := *n.Files
	if text := &files.Format.Text; files.Match != plan.AllFields && text.DatePattern == "" {
		text.DateOrder = cmp.Or(text.DateOrder, c.Env.Session.DateOrder.String())
	}
	input := &compute.FileInput{Scan: n, Files: &files, Splits: splits}
	for i := range files.Columns {
		input.Sources = append(input.Sources, compute.ColumnSource{Position: i})
	}
	return input, nil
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
