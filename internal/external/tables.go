package external

import (
	"context"
	"fmt"
	"slices"

	"mppd/internal/compute"
	"mppd/internal/compute/eval"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/external/delta"
	"mppd/internal/external/filescan"
	"mppd/internal/external/format"
	"mppd/internal/external/iceberg"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/cache"
)

var tableFormats = map[schema.FileType]table.Format{schema.Delta: delta.Format{}, schema.Iceberg: iceberg.Format{}}

// listTable finds the version of a table afresh, but reads it only if it is not cached.
func (j *Job) listTable(ctx context.Context, place *location.Place, key listingKey) (_ *listing, err error) {
	defer sqlerr.Recover(&err)
	if place.HasWildcard() {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the location of a Delta or Iceberg table cannot hold a wildcard")
	}
	source := j.Source(ctx, &plan.Files{Locations: []plan.Location{key.where}, Format: schema.FileFormat{Type: key.table}})
	defer source.Close()
	folder := table.OpenFolder(ctx, place, source)
	defer folder.Close()
	version, err := tableFormats[key.table].Find(folder, key.asOf)
	if err != nil {
		return nil, err
	}
	l := &listing{pattern: location.PatternOf(place.Path), fingerprint: fingerprintOf(version.Entries)}
	cached := cache.Key{Source: filescan.Identity(key.where, folder.Name(), fmt.Sprint(l.fingerprint)), Part: fmt.Sprint(key.table, key.asOf)}
	if known, ok := j.Cache.Get(cached).(*table.Snapshot); ok {
		l.Snapshot = known
		return l, nil
	}
	if l.Snapshot, err = version.Read(); err == nil && l.fingerprint != (Fingerprint{}) {
		j.Cache.Put(cached, l.Snapshot)
	}
	return l, err
}

// pairWithTable returns the place in a table of each column that is not from a file's path, and -1 for those that are.
func pairWithTable(files *plan.Files, snapshot *table.Snapshot) ([]int, error) {
	wanted := *files
	wanted.Columns = slices.DeleteFunc(slices.Clone(files.Columns), func(c plan.FileColumn) bool { return c.Path != nil })
	q := &format.Request{Files: &wanted}
	fields := list.Map(snapshot.Columns, func(c table.Column) format.Field { return format.Field{Column: c.Column} })
	switch { // names come first, since a table's columns may have been added to or moved
	case q.HasNames(fields) && !plan.AnyNumbered(q.Columns):
		q.Match = plan.NamedFields
	case q.Match == plan.LeadingFields:
		q.Match = plan.AllFields
	}
	positions, err := q.Pair(&format.File{Name: files.Locations[0].String()}, fields)
	if err != nil {
		return nil, err
	}
	// Columns of the path come last.
	return append(positions, slices.Repeat([]int{-1}, len(files.Columns)-len(positions))...), nil
}

// tableOrigins says where the columns of a scan of a table come from, and has the data files read by their stored fields.
func (s *scanFiles) tableOrigins(ctx context.Context) error {
	l, err := s.list(ctx, s.files, s.files.Locations[0])
	if err != nil {
		return err
	}
	if s.inTable, err = pairWithTable(s.files, l.Snapshot); err != nil {
		return err
	}
	s.files.Format.Type, s.files.Match = schema.Parquet, plan.StoredFields
	for i, position := range s.inTable {
		if position < 0 {
			continue
		}
		c, from := &s.files.Columns[i], l.Columns[position]
		if l.IsPartitionedBy(position) {
			s.constants[i] = func(f listedFile) (types.Value, types.Type) { return f.Partition[position], from.Type }
			continue
		}
		c.Stored = from.Stored
		if c.Default, err = converted(from.Default, from.Type, c.Column); err != nil {
			return err
		}
	}
	return nil
}

// defaultsOf returns the partition values of a file for the columns that only some files are partitioned by.
func (s *scanFiles) defaultsOf(f listedFile, sources []compute.ColumnSource) (defaults map[int]types.Value, err error) {
	for i, position := range s.inTable {
		value, ok := f.Partition[position]
		if !ok || sources[i].IsConstant {
			continue
		}
		if defaults == nil {
			defaults = map[int]types.Value{}
		}
		if defaults[sources[i].Position], err = converted(value, f.of.Columns[position].Type, s.files.Columns[i].Column); err != nil {
			return nil, err
		}
	}
	return defaults, nil
}

// isOutside reports whether a table's statistics of a file lie outside some bounds.
func (s *scanFiles) isOutside(f listedFile, bounds []eval.Bounds) bool {
	for _, b := range bounds {
		for _, r := range f.Ranges {
			if r.Column == s.inTable[b.Column] && format.SameUnit(f.of.Columns[r.Column].Type, s.files.Columns[b.Column].Type) && b.Excludes(r.Min, r.Max) {
				return true
			}
		}
	}
	return false
}
