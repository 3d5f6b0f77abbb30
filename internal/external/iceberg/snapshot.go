package iceberg

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"mppd/internal/compute"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// pathFieldID is that of the column in which a position delete file names data files.
const pathFieldID = 2147483546

// A reader reads one snapshot.
type reader struct {
	*table.Folder
	*metadata
	root    string           // the path of the table, which need not be where it was written
	names   map[int][]string // by field ID; nil if the table has no name mapping
	fields  []iceberg.NestedField
	columns []table.Column
}

// An entry is a data file or a delete file of the snapshot.
type entry struct {
	iceberg.DataFile
	sequence, snapshot int64
	spec               *iceberg.PartitionSpec
	deletes            compute.Deletes
}

// A scope is what a delete file applies to: one data file, one partition or, if it is zero, the whole table.
type scope struct{ path, partition string }

func (e *entry) partition() string { return fmt.Sprintf("%d %#v", e.spec.ID(), e.Partition()) }

func (r *reader) read(asOf schema.AsOf) (*table.Snapshot, error) {
	chosen, schemaID, err := r.choose(asOf)
	if err = cmp.Or(err, r.readNameMapping()); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(r.Schemas, func(s *iceberg.Schema) bool { return s != nil && s.ID == schemaID })
	if i < 0 || r.Schemas[i].NumFields() == 0 {
		return nil, r.Damaged("it lacks its schema %d", schemaID)
	}
	r.fields = r.Schemas[i].Fields()
	if r.columns, err = r.columnsOf(r.fields); err != nil || chosen == nil {
		return &table.Snapshot{Columns: r.columns}, err
	}
	entries, err := r.entriesOf(chosen)
	if err != nil {
		return nil, err
	}
	data, deletes := list.Partition(entries, func(e *entry) bool { return e.ContentType() == iceberg.EntryContentData })
	byScope, err := r.indexDeletes(deletes)
	if err != nil {
		return nil, err
	}
	s := &table.Snapshot{Columns: r.columns, Files: make([]table.File, len(data))}
	for i, e := range data {
		if s.Files[i], err = r.fileOf(e); err != nil {
			return nil, err
		}
		s.Files[i].Deletes = deletesFor(e, byScope)
	}
	slices.SortFunc(s.Files, func(a, b table.File) int { return strings.Compare(a.Path, b.Path) })
	return s, nil
}

// pathOf follows a table that has been moved or copied: a file under its old location is under the new one.
func (r *reader) pathOf(url string) (string, error) {
	within, ok := strings.CutPrefix(url, strings.TrimSuffix(r.Location, "/")+"/")
	if ok && !slices.Contains(strings.Split(within, "/"), "..") {
		return path.Join(r.root, within), nil
	}
	return r.Resolve(url)
}

func (r *reader) manifestsOf(s *snapshot) (manifests []iceberg.ManifestFile, _ error) {
	switch {
	case s.KeyID != "":
		return nil, r.Unsupported("encryption")
	case s.ManifestList == "":
		return nil, r.Unsupported("a snapshot with no manifest list")
	}
	at, err := r.pathOf(s.ManifestList)
	if err != nil {
		return nil, err
	}
	file, err := r.Stat(at)
	if err != nil {
		return nil, err
	}
	err = r.Read(file, func(data []byte) (err error) {
		manifests, err = iceberg.ReadManifestList(bytes.NewReader(data))
		return err
	})
	return manifests, err
}

func (r *reader) entriesOf(s *snapshot) ([]*entry, error) {
	manifests, err := r.manifestsOf(s)
	if err != nil {
		return nil, err
	}
	files := make([]location.Entry, len(manifests))
	for i, m := range manifests {
		if len(m.KeyMetadata()) > 0 {
			return nil, r.Unsupported("encryption")
		}
		files[i].Size = m.Length()
		if files[i].Path, err = r.pathOf(m.FilePath()); err != nil {
			return nil, err
		}
	}
	lists, err := table.ReadEach(r.Folder, files, func(i int, data []byte) (entries []*entry, _ error) {
		spec := slices.IndexFunc(r.PartitionSpecs, func(s iceberg.PartitionSpec) bool { return s.ID() == int(manifests[i].PartitionSpecID()) })
		if spec < 0 {
			return nil, r.Damaged("it lacks its partition spec %d", manifests[i].PartitionSpecID())
		}
		live, err := iceberg.ReadManifest(manifests[i], bytes.NewReader(data), true)
		for _, e := range live {
			entries = append(entries, &entry{DataFile: e.DataFile(), sequence: e.SequenceNum(), snapshot: e.SnapshotID(), spec: &r.PartitionSpecs[spec]})
		}
		return entries, err
	})
	return slices.Concat(lists...), err
}

func (r *reader) splitOf(e *entry) (compute.Split, error) {
	isVector := e.FileFormat() == iceberg.PuffinFile && e.ContentType() == iceberg.EntryContentPosDeletes
	switch {
	case len(e.KeyMetadata()) > 0:
		return compute.Split{}, r.Unsupported("encryption")
	case !strings.EqualFold(string(e.FileFormat()), string(iceberg.ParquetFile)) && !isVector:
		return compute.Split{}, r.Unsupported("the file format %s", e.FileFormat())
	}
	at, err := r.pathOf(e.FilePath())
	return r.Split(at, e.FileSizeBytes(), e.snapshot), err
}

func (r *reader) fileOf(e *entry) (file table.File, err error) {
	if file.Split, err = r.splitOf(e); err != nil {
		return file, err
	}
	lower, upper, partition := e.LowerBoundValues(), e.UpperBoundValues(), e.Partition()
	file.Partition = map[int]types.Value{}
	for i, f := range r.fields {
		lo, hasMin := boundOf(f.Type, lower[f.ID])
		hi, hasMax := boundOf(f.Type, upper[f.ID])
		if hasMin && hasMax {
			file.Ranges = append(file.Ranges, table.Range{Column: i, Min: lo, Max: hi})
		}
		for _, p := range e.spec.FieldsBySourceID(f.ID) {
			stored, isGiven := partition[p.FieldID]
			value, ok := partitionValue(r.columns[i].Type, stored)
			if _, isIdentity := p.Transform.(iceberg.IdentityTransform); isIdentity && isGiven && ok {
				file.Partition[i] = value
			}
		}
	}
	return file, nil
}

func (r *reader) indexDeletes(entries []*entry) (map[scope][]*entry, error) {
	byScope := map[scope][]*entry{}
	for _, e := range entries {
		where, err := r.describeDeletes(e)
		if err != nil {
			return nil, err
		}
		byScope[where] = append(byScope[where], e)
	}
	return byScope, nil
}

func (r *reader) describeDeletes(e *entry) (_ scope, err error) {
	d := &e.deletes
	if d.File, err = r.splitOf(e); err != nil {
		return scope{}, err
	}
	lowest, highest := e.LowerBoundValues()[pathFieldID], e.UpperBoundValues()[pathFieldID]
	switch {
	case e.ContentType() == iceberg.EntryContentEqDeletes:
		d.Kind = compute.EqualityDeletes
		if d.Columns, err = r.equalityColumns(e.EqualityFieldIDs()); e.spec.IsUnpartitioned() {
			return scope{}, err
		}
	case e.FileFormat() == iceberg.PuffinFile:
		if e.ReferencedDataFile() == nil || e.ContentOffset() == nil {
			return scope{}, r.Damaged("a deletion vector has no data file or no offset")
		}
		d.Kind, d.Offset = compute.DeletionVector, *e.ContentOffset()
		return scope{path: *e.ReferencedDataFile()}, nil
	default:
		d.Kind = compute.PositionDeletes
		if only := e.ReferencedDataFile(); only != nil {
			return scope{path: *only}, nil
		}
		if bytes.Equal(lowest, highest) && bytes.HasSuffix(lowest, []byte(".parquet")) {
			return scope{path: string(lowest)}, nil
		}
	}
	return scope{partition: e.partition()}, err
}

// equalityColumns looks in the latest schema that has each, since deletes still apply after their column is dropped.
func (r *reader) equalityColumns(ids []int) (columns []plan.FileColumn, _ error) {
	all := slices.Clone(r.fields)
	for _, s := range slices.Backward(r.Schemas) {
		all = append(all, s.Fields()...)
	}
	for _, id := range ids {
		i := slices.IndexFunc(all, func(f iceberg.NestedField) bool { return f.ID == id })
		if i < 0 {
			return nil, r.Unsupported("an equality delete on a nested field")
		}
		found, err := r.columnsOf(all[i : i+1])
		if err != nil {
			return nil, err
		}
		columns = append(columns, plan.FileColumn{Column: found[0].Column, Stored: found[0].Stored, Default: found[0].Default})
	}
	if columns == nil {
		return nil, r.Damaged("an equality delete file has no columns")
	}
	return columns, nil
}

// deletesFor returns those that apply to a data file. Positions may be deleted by the commit that adds them, but values only by a later one.
func deletesFor(data *entry, byScope map[scope][]*entry) (deletes []compute.Deletes) {
	if len(byScope) == 0 {
		return nil
	}
	for _, e := range slices.Concat(byScope[scope{path: data.FilePath()}], byScope[scope{partition: data.partition()}], byScope[scope{}]) {
		if e.sequence > data.sequence || e.sequence == data.sequence && e.deletes.Kind != compute.EqualityDeletes {
			deletes = append(deletes, e.deletes)
			deletes[len(deletes)-1].DataFile = data.FilePath()
		}
	}
	return deletes
}
