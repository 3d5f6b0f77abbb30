package iceberg

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/external/format"
	"mppd/internal/external/table"
)

// A new table has format version 2, which every engine reads, and one commit.
const newFormatVersion, firstSequence = 2, 1

// StoredType implements table.Format.
func (Format) StoredType(t types.Type) types.Type {
	switch t.Kind {
	case types.KindTinyInt, types.KindSmallInt:
		return types.Int
	case types.KindTime, types.KindUUID:
		return t
	}
	return format.HiveType(t)
}

// DataFolder implements table.Format.
func (Format) DataFolder() string { return "data/" }

func icebergType(t types.Type) iceberg.Type {
	p := iceberg.PrimitiveTypes
	switch {
	case t.Kind == types.KindDecimal:
		return iceberg.DecimalTypeOf(t.Precision, t.Scale)
	case t.IsBinary():
		return p.Binary
	case t.IsText():
		return p.String
	}
	return map[types.Kind]iceberg.Type{
		types.KindBit: p.Bool, types.KindInt: p.Int32, types.KindBigInt: p.Int64, types.KindReal: p.Float32, types.KindFloat: p.Float64,
		types.KindDate: p.Date, types.KindTime: p.Time, types.KindDateTime2: p.Timestamp, types.KindUUID: p.UUID,
	}[t.Kind]
}

// Create implements table.Format. It names the metadata as a Hadoop catalog does, so that the table can be opened by its path.
func (Format) Create(t *table.New) ([]table.Metadata, error) {
	var fields []iceberg.NestedField
	for i, c := range t.Columns {
		fields = append(fields, iceberg.NestedField{ID: i + 1, Name: c.Name, Type: icebergType(c.Type)})
	}
	columns, id, snapshotID, sequence := iceberg.NewSchema(0, fields...), uuid.NewString(), rand.Int64(), int64(firstSequence)
	entries, rows, err := newEntries(t, snapshotID)
	if err != nil {
		return nil, err
	}
	manifestName, listName := fmt.Sprintf("%s/%s-m0.avro", metadataFolder, id), fmt.Sprintf("%s/snap-%d-%s.avro", metadataFolder, snapshotID, id)
	var manifest, manifestList bytes.Buffer
	var manifests []iceberg.ManifestFile
	var first []table.Metadata
	if entries != nil { // a manifest cannot be empty
		written, err := iceberg.WriteManifest(t.URL+"/"+manifestName, &manifest, newFormatVersion, *iceberg.UnpartitionedSpec, columns, snapshotID, entries)
		if err != nil {
			return nil, err
		}
		manifests, first = append(manifests, written), append(first, table.Metadata{Name: manifestName, Data: manifest.Bytes()})
	}
	if err := iceberg.WriteManifestList(newFormatVersion, &manifestList, snapshotID, nil, &sequence, 0, manifests); err != nil {
		return nil, err
	}
	now, files, records := t.Created.UnixMilli(), strconv.Itoa(len(t.Files)), strconv.FormatInt(rows, 10)
	current, err := json.Marshal(&metadata{
		FormatVersion: newFormatVersion, TableUUID: id, Location: t.URL, LastSequenceNumber: sequence, LastUpdatedMS: now,
		LastColumnID: len(fields), Schemas: []*iceberg.Schema{columns},
		PartitionSpecs: []iceberg.PartitionSpec{*iceberg.UnpartitionedSpec}, LastPartitionID: iceberg.PartitionDataIDStart - 1,
		SortOrders: json.RawMessage(`[{"order-id":0,"fields":[]}]`), Properties: map[string]string{},
		CurrentSnapshotID: &snapshotID, Refs: map[string]reference{"main": {SnapshotID: snapshotID, Type: "branch"}},
		SnapshotLog: []logEntry{{TimestampMS: now, SnapshotID: snapshotID}}, MetadataLog: []logEntry{},
		Snapshots: []snapshot{{
			SnapshotID: snapshotID, SequenceNumber: sequence, TimestampMS: now, ManifestList: t.URL + "/" + listName, SchemaID: &columns.ID,
			Summary: map[string]string{"operation": "append", "added-data-files": files, "total-data-files": files, "added-records": records, "total-records": records},
		}},
	})
	return append(first, []table.Metadata{
		{Name: listName, Data: manifestList.Bytes()},
		{Name: metadataFolder + "/v1.metadata.json", Data: current},
		{Name: metadataFolder + "/version-hint.text", Data: []byte("1")},
	}...), err
}

func newEntries(t *table.New, snapshotID int64) (entries []iceberg.ManifestEntry, rows int64, _ error) {
	for _, f := range t.Files {
		builder, err := iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, iceberg.EntryContentData, t.URL+"/"+f.Name, iceberg.ParquetFile,
			nil, nil, nil, f.Rows, f.Size)
		if err != nil {
			return nil, 0, err
		}
		values, nulls, lower, upper := map[int]int64{}, map[int]int64{}, map[int][]byte{}, map[int][]byte{}
		for i, s := range f.Columns {
			values[i+1], nulls[i+1] = f.Rows, s.Nulls
			if s.Min <= s.Max {
				lower[i+1], upper[i+1] = boundBytes(t.Columns[i].Type, s.Min), boundBytes(t.Columns[i].Type, s.Max)
			}
		}
		file := builder.ValueCounts(values).NullValueCounts(nulls).LowerBoundValues(lower).UpperBoundValues(upper).Build()
		entries, rows = append(entries, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &snapshotID, nil, nil, file)), rows+f.Rows
	}
	return entries, rows, nil
}

// boundBytes is the inverse of boundOf.
func boundBytes(t types.Type, x int64) []byte {
	switch t.Kind {
	case types.KindBit:
		return []byte{byte(x)}
	case types.KindInt, types.KindDate:
		return binary.LittleEndian.AppendUint32(nil, uint32(x))
	case types.KindDecimal: // in as few bytes as hold it and its sign
		return binary.BigEndian.AppendUint64(nil, uint64(x))[7-bits.Len64(uint64(x^x>>63))/8:]
	case types.KindTime, types.KindDateTime2:
		x /= calendar.Microsecond
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(x))
}
