package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
	"mppd/internal/external/table"
	"mppd/internal/sql/schema"
)

// StoredType implements table.Format. Delta has no time of day and no UUID, so they become text.
func (Format) StoredType(t types.Type) types.Type {
	if t.Kind == types.KindTime {
		return types.Text
	}
	return format.HiveType(t)
}

// DataFolder implements table.Format.
func (Format) DataFolder() string { return "" }

func typeName(t types.Type) string {
	switch {
	case t.Kind == types.KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.IsBinary():
		return "binary"
	}
	return cmp.Or(map[types.Kind]string{
		types.KindBit: "boolean", types.KindSmallInt: "short", types.KindInt: "integer", types.KindBigInt: "long",
		types.KindReal: "float", types.KindFloat: "double", types.KindDate: "date", types.KindDateTime2: "timestamp_ntz",
	}[t.Kind], "string")
}

// Create implements table.Format. It asks for the oldest protocol that has the table's types.
func (Format) Create(t *table.New) ([]table.Metadata, error) {
	needs, root := &protocol{MinReaderVersion: 1, MinWriterVersion: 2}, dataType{Type: "struct"}
	for _, c := range t.Columns {
		root.Fields = append(root.Fields, field{Name: c.Name, Type: dataType{Type: typeName(c.Type)}, Nullable: true})
		if c.Type.IsTimestamp() {
			needs = &protocol{MinReaderVersion: 3, MinWriterVersion: 7, ReaderFeatures: []string{timestampNtz}, WriterFeatures: []string{timestampNtz}}
		}
	}
	schemaString, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	now, none := t.Created.UnixMilli(), map[string]string{}
	actions := []action{
		{CommitInfo: &commitInfo{Timestamp: now, Operation: "CREATE TABLE AS SELECT", EngineInfo: "mppd"}},
		{Protocol: needs},
		{MetaData: &metaData{
			ID: uuid.NewString(), Format: dataFormat{Provider: "parquet", Options: none}, SchemaString: string(schemaString),
			PartitionColumns: []string{}, Configuration: none, CreatedTime: now,
		}},
	}
	for _, f := range t.Files {
		stats, err := json.Marshal(statisticsOf(f, t.Columns))
		if err != nil {
			return nil, err
		}
		actions = append(actions, action{Add: &dataFile{
			Path: f.Name, PartitionValues: none, Size: f.Size, ModificationTime: now, DataChange: true, Stats: string(stats),
		}})
	}
	var commit bytes.Buffer
	for _, a := range actions {
		if err := json.NewEncoder(&commit).Encode(a); err != nil {
			return nil, err
		}
	}
	return []table.Metadata{{Name: fmt.Sprintf("%s/%020d.json", logFolder, 0), Data: commit.Bytes()}}, nil
}

func statisticsOf(f table.NewFile, columns []schema.Column) statistics {
	type values = map[string]json.RawMessage
	stats := statistics{NumRecords: f.Rows, MinValues: values{}, MaxValues: values{}, NullCount: values{}}
	for i, c := range columns {
		s := f.Columns[i]
		stats.NullCount[c.Name] = strconv.AppendInt(nil, s.Nulls, 10)
		if s.Min <= s.Max && c.Type.Kind != types.KindBit {
			stats.MinValues[c.Name], stats.MaxValues[c.Name] = boundJSON(c.Type, s.Min), boundJSON(c.Type, s.Max)
		}
	}
	return stats
}

func boundJSON(t types.Type, x int64) []byte {
	switch {
	case t.IsTimestamp():
		return time.Unix(format.SplitTicks(x)).UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000"`)
	case t.Kind == types.KindDate:
		return time.Unix(x*format.SecondsPerDay, 0).UTC().AppendFormat(nil, `"2006-01-02"`)
	}
	return wide.From(x).Append(nil, t.Scale)
}
