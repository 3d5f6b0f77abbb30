package dml

import (
	"bufio"

	"mppd/internal/compute"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/parquet"
	"mppd/internal/sql/schema"
)

// copyOutParquet sends the rows of a plan as the bytes of one file.
func copyOutParquet(r statement.Request, p *planner.Plan, client compute.Output) (statement.Completion, error) {
	const messageBytes = 256 << 10
	// What has been sent cannot be written again, so times are fine from the start.
	layout := format.Layout{Format: schema.FileFormat{Type: schema.Parquet, Codec: schema.Snappy}, FineTimes: true}
	for _, f := range p.Fields {
		layout.Columns = append(layout.Columns, schema.Column{Name: f.Name, Type: f.Column.Type})
	}
	buffer := bufio.NewWriterSize(copyData{client}, messageBytes)
	file, err := parquet.Format{}.NewWriter(buffer, layout)
	if err != nil {
		return statement.None, err
	}
	done, err := statement.RunCounted(r, statement.Copy, p, dispatch.IO{Output: fileOutput{file, len(p.Fields)}})
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return statement.None, err
	}
	return done, buffer.Flush()
}

// copyData writes to the output of a format that is a File.
type copyData struct{ client compute.Output }

func (c copyData) Write(data []byte) (int, error) { return len(data), c.client.Deliver(nil, nil, data) }

type fileOutput struct {
	file    format.Writer
	columns int
}

func (fileOutput) Encode(*vector.Arena, *vector.Batch) []byte { return nil }

func (o fileOutput) Deliver(scratch *vector.Arena, rows *vector.Batch, _ []byte) error {
	columns := make([]*vector.Vector, o.columns)
	for i := range columns {
		columns[i] = rows.Flat(scratch, i)
	}
	return o.file.Write(scratch, columns)
}
