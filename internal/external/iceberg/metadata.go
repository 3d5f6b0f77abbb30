// Package iceberg reads and writes the metadata of Apache Iceberg tables, with no catalog.
//
//	metadata file   the schemas, partition specs and snapshots, as JSON
//	manifest list   the manifests of one snapshot
//	manifest        data files or delete files, with their partitions and statistics
//
// iceberg-go reads and writes schemas, specs and both kinds of manifest. Its package for the metadata file
// comes with a query engine, so the few fields of that file which a reader needs are declared here.
package iceberg

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/klauspost/compress/gzip"

	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/schema"
)

// Format is the table.Format of Iceberg.
type Format struct{}

const (
	metadataFolder       = "metadata"
	highestFormatVersion = 3
)

type metadata struct {
	FormatVersion      int                     `json:"format-version"`
	TableUUID          string                  `json:"table-uuid"`
	Location           string                  `json:"location"`
	LastSequenceNumber int64                   `json:"last-sequence-number"`
	LastUpdatedMS      int64                   `json:"last-updated-ms"`
	LastColumnID       int                     `json:"last-column-id"`
	Schemas            []*iceberg.Schema       `json:"schemas"`
	CurrentSchemaID    int                     `json:"current-schema-id"`
	PartitionSpecs     []iceberg.PartitionSpec `json:"partition-specs"`
	DefaultSpecID      int                     `json:"default-spec-id"`
	LastPartitionID    int                     `json:"last-partition-id"`
	SortOrders         json.RawMessage         `json:"sort-orders"`
	DefaultSortOrderID int                     `json:"default-sort-order-id"`
	Properties         map[string]string       `json:"properties"`
	CurrentSnapshotID  *int64                  `json:"current-snapshot-id"`
	Snapshots          []snapshot              `json:"snapshots"`
	SnapshotLog        []logEntry              `json:"snapshot-log"`
	MetadataLog        []logEntry              `json:"metadata-log"`
	Refs               map[string]reference    `json:"refs"`

	// These stand for the lists in early files of version 1.
	Schema        *iceberg.Schema          `json:"schema,omitempty"`
	PartitionSpec []iceberg.PartitionField `json:"partition-spec,omitempty"`
}

type snapshot struct {
	SnapshotID     int64             `json:"snapshot-id"`
	SequenceNumber int64             `json:"sequence-number"`
	TimestampMS    int64             `json:"timestamp-ms"`
	ManifestList   string            `json:"manifest-list"`
	Summary        map[string]string `json:"summary"`
	SchemaID       *int              `json:"schema-id"`
	KeyID          string            `json:"key-id,omitempty"`
}

type logEntry struct {
	TimestampMS  int64  `json:"timestamp-ms"`
	SnapshotID   int64  `json:"snapshot-id"`
	MetadataFile string `json:"metadata-file,omitempty"`
}

type reference struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

// Catalogs number the metadata files in one of two ways: v7.metadata.json, or 00007-UUID.metadata.json.
var metadataName = regexp.MustCompile(`^(v?)(\d+)(?:-[^.]+)?(?:\.gz)?\.metadata\.json(?:\.gz)?$`)

// Find implements table.Format.
func (Format) Find(folder *table.Folder, asOf schema.AsOf) (*table.Version, error) {
	root := folder.Path
	var candidates []location.Entry
	var err error
	if strings.HasSuffix(strings.TrimSuffix(root, ".gz"), ".metadata.json") {
		var named location.Entry
		named, err = folder.Stat(root)
		root, candidates = path.Dir(path.Dir(root)), []location.Entry{named}
	} else {
		candidates, err = latestMetadata(folder)
	}
	if err != nil {
		return nil, err
	}
	return &table.Version{Entries: candidates, Read: func() (*table.Snapshot, error) {
		m, err := readCurrent(folder, candidates)
		if err != nil {
			return nil, err
		}
		return (&reader{Folder: folder, metadata: m, root: root}).read(asOf)
	}}, nil
}

// latestMetadata returns the files with the highest number in each way of numbering.
func latestMetadata(folder *table.Folder) ([]location.Entry, error) {
	entries, err := folder.List(metadataFolder)
	if err != nil {
		return nil, err
	}
	highest, latest, firsts := map[string]int{}, map[string][]location.Entry{}, 0
	for _, e := range entries {
		name := metadataName.FindStringSubmatch(path.Base(e.Path))
		if name == nil {
			continue
		}
		number, _ := strconv.Atoi(name[2]) // one that is too long counts as the highest
		firsts += kernel.Bit(number == 0)
		if style := name[1]; number > highest[style] {
			highest[style], latest[style] = number, []location.Entry{e}
		} else if number == highest[style] {
			latest[style] = append(latest[style], e)
		}
	}
	switch {
	case len(latest) == 0:
		return nil, sqlerr.New(sqlerr.UndefinedFile, "there is no Iceberg table at %q", folder.Name()).
			Hint("Name the folder that holds %s/, or a file in that whose name ends with .metadata.json.", metadataFolder)
	case firsts > 1: // a table was dropped, and another made in its place
		return nil, ambiguous(folder)
	}
	return slices.Concat(latest["v"], latest[""]), nil
}

func ambiguous(folder *table.Folder) error {
	return sqlerr.New(sqlerr.InvalidParameter, "more than one metadata file at %q may be the current one", folder.Name()).
		Hint("Name the file that the table's catalog points to.")
}

// readCurrent returns the candidate that follows from all the others.
func readCurrent(folder *table.Folder, candidates []location.Entry) (*metadata, error) {
	parsed, err := table.ReadEach(folder, candidates, func(_ int, data []byte) (*metadata, error) { return parseMetadata(folder, data) })
	if err != nil {
		return nil, err
	}
	for i, m := range parsed {
		follows := func(e location.Entry) bool {
			return e == candidates[i] || slices.ContainsFunc(m.MetadataLog, func(l logEntry) bool { return path.Base(l.MetadataFile) == path.Base(e.Path) })
		}
		if list.Every(candidates, follows) {
			return m, nil
		}
	}
	return nil, ambiguous(folder)
}

func parseMetadata(folder *table.Folder, data []byte) (*metadata, error) {
	const longest = 256 << 20
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		plain, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(plain, longest))
		}
		if err != nil {
			return nil, err
		}
	}
	m := &metadata{}
	err := json.Unmarshal(data, m)
	if m.FormatVersion > highestFormatVersion {
		return nil, folder.Unsupported("Iceberg's format version %d", m.FormatVersion)
	}
	if m.Schemas == nil && m.Schema != nil {
		m.Schemas, m.CurrentSchemaID = []*iceberg.Schema{m.Schema}, m.Schema.ID
	}
	if m.PartitionSpecs == nil {
		m.PartitionSpecs = []iceberg.PartitionSpec{iceberg.NewPartitionSpec(m.PartitionSpec...)}
	}
	return m, err
}

// choose returns the snapshot that a statement asks for, which is nil in an empty table, and the schema to read it by.
func (r *reader) choose(asOf schema.AsOf) (_ *snapshot, schemaID int, err error) {
	id, isPast := int64(-1), asOf != schema.AsOf{}
	switch ref, isRef := r.Refs[asOf.Version]; {
	case isRef:
		id, isPast = ref.SnapshotID, ref.Type != "branch"
	case asOf.Version != "":
		id, _ = strconv.ParseInt(asOf.Version, 10, 64) // no snapshot is found for what does not parse
	case asOf.Timestamp != "":
		id, err = r.snapshotAt(asOf)
	case r.CurrentSnapshotID == nil || *r.CurrentSnapshotID == -1:
		return nil, r.CurrentSchemaID, nil
	default:
		id = *r.CurrentSnapshotID
	}
	i := slices.IndexFunc(r.Snapshots, func(s snapshot) bool { return s.SnapshotID == id })
	switch {
	case err != nil:
		return nil, 0, err
	case i < 0:
		return nil, 0, sqlerr.New(sqlerr.InvalidParameter, "the table at %q has no snapshot %s", r.Name(), cmp.Or(asOf.Version, strconv.FormatInt(id, 10))).
			Hint("VERSION_AS_OF takes the ID of a snapshot, or the name of a branch or tag.")
	case isPast && r.Snapshots[i].SchemaID != nil:
		return &r.Snapshots[i], *r.Snapshots[i].SchemaID, nil
	}
	return &r.Snapshots[i], r.CurrentSchemaID, nil
}

func (r *reader) snapshotAt(asOf schema.AsOf) (int64, error) {
	moment, err := table.Time(asOf)
	if err != nil {
		return 0, err
	}
	for _, entry := range slices.Backward(r.SnapshotLog) {
		if entry.TimestampMS <= moment.UnixMilli() {
			return entry.SnapshotID, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidParameter, "the table at %q has no snapshot as old as %s", r.Name(), asOf.Timestamp)
}
