package delta

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"mppd/internal/compute"
	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/external/table"
)

const (
	highestReaderVersion = 3
	timestampNtz         = "timestampNtz"
)

// readerFeatures is those that can be read. The ones for variants need nothing unless a column has that type.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", timestampNtz, "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

func (s *state) checkProtocol() error {
	switch {
	case s.protocol == nil || s.metaData == nil:
		return s.Damaged("its log gives no protocol or no schema")
	case s.protocol.MinReaderVersion > highestReaderVersion:
		return s.Unsupported("Delta's reader version %d", s.protocol.MinReaderVersion)
	case s.metaData.Format.Provider != "parquet":
		return s.Unsupported("the data format %q", s.metaData.Format.Provider)
	}
	for _, feature := range s.protocol.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return s.Unsupported("the Delta feature %s", feature)
		}
	}
	return nil
}

func (s *state) snapshot() (*table.Snapshot, error) {
	if err := s.checkProtocol(); err != nil {
		return nil, err
	}
	columns, err := s.columns()
	if err != nil {
		return nil, err
	}
	var partitions []int
	for _, name := range s.metaData.PartitionColumns {
		i := slices.IndexFunc(columns, func(c table.Column) bool { return strings.EqualFold(c.Name, name) })
		switch {
		case i < 0:
			return nil, s.Damaged("it lacks its partition column %q", name)
		case columns[i].Type.IsBinary():
			return nil, s.Unsupported("a binary partition column")
		}
		partitions = append(partitions, i)
	}
	snapshot := &table.Snapshot{Columns: columns}
	for _, add := range s.files {
		file, err := s.fileOf(add, columns, partitions)
		if err != nil {
			return nil, err
		}
		snapshot.Files = append(snapshot.Files, file)
	}
	slices.SortFunc(snapshot.Files, func(a, b table.File) int { return strings.Compare(a.Path, b.Path) })
	return snapshot, nil
}

func (s *state) fileOf(add *dataFile, columns []table.Column, partitions []int) (table.File, error) {
	at, err := s.pathOf(add.Path, "")
	if err != nil {
		return table.File{}, err
	}
	file := table.File{Split: s.Split(at, add.Size, add.ModificationTime), Partition: map[int]types.Value{}, Ranges: s.rangesOf(add, columns)}
	for _, i := range partitions {
		file.Partition[i] = types.Null
		text := partitionValue(add, columns[i].Stored.Names[0])
		if text == "" {
			continue
		}
		if file.Partition[i], err = table.ParseValue(s.Scratch, columns[i].Type, text); err != nil {
			return file, s.Damaged("%q is not a value of its partition column %q", text, columns[i].Name)
		}
	}
	if add.DeletionVector != nil {
		deletes, err := s.deletesOf(add.DeletionVector)
		file.Deletes = []compute.Deletes{deletes}
		return file, err
	}
	return file, nil
}

func partitionValue(add *dataFile, column string) string {
	for name, value := range add.PartitionValues {
		if strings.EqualFold(name, column) {
			return value
		}
	}
	return ""
}

// rangesOf reads the statistics of a file. They are optional, so any that do not parse are left out.
func (s *state) rangesOf(add *dataFile, columns []table.Column) (ranges []table.Range) {
	var stats statistics
	if json.Unmarshal([]byte(cmp.Or(add.Stats, string(add.StatsParsed))), &stats) != nil {
		return nil
	}
	for i, c := range columns {
		const exactInFloat = 15 // digits: some writers give the bounds of a decimal as floats
		if !c.Type.AlwaysInt() || c.Type.Kind == types.KindDecimal && c.Type.Precision > exactInFloat {
			continue
		}
		lo, hasMin := s.bound(c.Type, stats.MinValues[c.Stored.Names[0]])
		hi, hasMax := s.bound(c.Type, stats.MaxValues[c.Stored.Names[0]])
		if c.Type.IsTimestamp() { // which writers cut to milliseconds
			lo, hi = lo-calendar.Millisecond, hi+calendar.Millisecond
		}
		if hasMin && hasMax {
			ranges = append(ranges, table.Range{Column: i, Min: lo, Max: hi})
		}
	}
	return ranges
}

func (s *state) bound(t types.Type, raw json.RawMessage) (int64, bool) {
	if raw == nil || t.IsExact() && bytes.ContainsAny(raw, "eE") {
		return 0, false
	}
	value, err := table.ParseValue(s.Scratch, t, strings.Trim(string(raw), `"`))
	return value.Int(), err == nil
}

func (s *state) deletesOf(v *deletionVector) (d compute.Deletes, err error) {
	const uuidDigits = 20
	d = compute.Deletes{Kind: compute.DeletionVector, Offset: v.Offset}
	text := v.PathOrInlineDv
	var at string
	switch v.StorageType {
	case "i":
		d.Inline = decodeZ85(text)
		if v.SizeInBytes <= 0 || int64(len(d.Inline)) < v.SizeInBytes {
			return d, s.Damaged("an inline deletion vector does not parse")
		}
		d.Inline = d.Inline[:v.SizeInBytes]
		return d, nil
	case "p":
		at, err = s.pathOf(text, "")
	case "u":
		prefix := text[:max(len(text)-uuidDigits, 0)]
		id, parseErr := uuid.FromBytes(decodeZ85(text[len(prefix):]))
		if parseErr != nil {
			return d, s.Damaged("it names the deletion vector %q", text)
		}
		at, err = s.pathOf(path.Join(url.PathEscape(prefix), "deletion_vector_"+id.String()+".bin"), "")
	default:
		return d, s.Unsupported("the storage type %q for deletion vectors", v.StorageType)
	}
	d.File = s.Split(at, compute.UnknownSize, v.SizeInBytes)
	return d, err
}

// decodeZ85 returns nil for text that is not in that encoding, which spells four bytes as five digits of base 85.
func decodeZ85(text string) (data []byte) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for group := range slices.Chunk([]byte(text), 5) {
		var word uint32
		for _, c := range group {
			digit := strings.IndexByte(digits, c)
			if digit < 0 || len(group) < 5 {
				return nil
			}
			word = word*85 + uint32(digit)
		}
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return data
}
