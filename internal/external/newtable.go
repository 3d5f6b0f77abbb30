package external

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/schema"
)

// A newTable is what an export in a table format keeps beside its Parquet files.
type newTable struct {
	table.Format
	given, stored []schema.Column
	files         []*table.NewFile
}

// startTable also returns the layout of the table's data files.
func startTable(kind table.Format, given format.Layout) (*newTable, format.Layout) {
	t := &newTable{Format: kind, given: given.Columns, stored: slices.Clone(given.Columns)}
	for i, c := range t.given {
		t.stored[i].Type = kind.StoredType(c.Type)
	}
	parquet := schema.FileFormat{Type: schema.Parquet, Codec: cmp.Or(given.Format.Codec, schema.Snappy)}
	return t, format.Layout{Format: parquet, Columns: t.stored, HasFieldIDs: true}
}

func (t *newTable) add(file *table.NewFile) {
	file.Name = t.DataFolder() + file.Name
	file.Columns = slices.Repeat([]table.Statistics{{Min: math.MaxInt64, Max: math.MinInt64}}, len(t.stored))
	t.files = append(t.files, file)
}

// prepare gives some flat columns their stored types, in place, and adds them to the statistics of a file.
func (t *newTable) prepare(a *vector.Arena, file *table.NewFile, columns []*vector.Vector) error {
	file.Rows += int64(columns[0].Len)
	for i, v := range columns {
		given, stored, about := t.given[i], t.stored[i].Type, &file.Columns[i]
		if stored.IsText() && !given.Type.IsText() {
			columns[i] = format.Print(a, v, given.Type)
		}
		present := format.Present(a, v)
		about.Nulls += int64(v.Len - present.Len)
		if !stored.AlwaysInt() {
			continue
		}
		hasClock := stored.IsTimestamp() || stored.Kind == types.KindTime
		for _, x := range present.Flat(a).Ints {
			about.Min, about.Max = min(about.Min, x), max(about.Max, x)
			if hasClock && x%calendar.Microsecond != 0 {
				return sqlerr.New(sqlerr.DatetimeOverflow, "column %q has a time finer than a microsecond, which the table format cannot hold", given.Name).
					Hint("Cast it to datetime2(6) or time(6).")
			}
		}
	}
	return nil
}

// commitTable writes the metadata, after which other engines see the table.
func (e *Export) commitTable() error {
	url := e.place.Name(strings.TrimSuffix(e.place.Beneath(""), "/"))
	if e.place.Service == location.Local {
		url = "file://" + url
	}
	metadata, err := e.table.Create(&table.New{
		URL: strings.TrimSuffix(url, "/"), Columns: e.table.stored, Created: e.job.Start,
		Files: list.Map(e.table.files, func(f *table.NewFile) table.NewFile { return *f }),
	})
	if err != nil {
		return err
	}
	for _, m := range metadata {
		file, err := e.create(m.Name)
		if err != nil {
			return err
		}
		if _, err = file.Write(m.Data); err != nil {
			e.abort() // so that closing discards it
		}
		if err := cmp.Or(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
