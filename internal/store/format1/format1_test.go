package format1_test

import (
	"encoding/binary"
	"errors"
	"reflect"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/store/encoding"
	"mppd/internal/store/format1"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/wal"
)

// added spells, as the package comment draws it, a record that adds a segment of three rows and one column.
func added(file uint64, inline string) []byte {
	const lastID, lastNumber, table, distribution, partition = 20, 30, 7, 2, 1
	const id, rows, offset, origin, column, size, checksum = 11, 3, 100, 0, 1, 4, 99
	record := encoding.AppendUints(nil, lastID, lastNumber, uint64(manifest.AddSegment), table, distribution, partition)
	record = encoding.AppendUints(record, id, rows, file, offset, origin)
	record = encoding.AppendUints(record, 1, column, uint64(types.ClassInt), size, checksum)
	record = binary.AppendVarint(binary.AppendVarint(record, -5), 9)
	record = encoding.AppendUints(record, 0, 0, 0) // no sketch, pages or indexes
	return encoding.AppendBytes(record, []byte(inline))
}

func TestASegmentKeepsItsBytesAndGainsADescription(t *testing.T) {
	for _, c := range []struct {
		record []byte
		want   segment.Extent
	}{
		{added(5, ""), segment.Extent{File: 5, Offset: 100, Size: 4}},
		{added(0, "data"), segment.InlineExtent([]byte("data"))},
	} {
		last, changes, err := format1.ReadRecord(c.record)
		if err != nil || last != (manifest.Counters{ID: 20, Number: 30}) || len(changes) != 1 {
			t.Fatalf("got %+v and %+v (%v)", last, changes, err)
		}
		s := changes[0].Segment
		if got := s.Locate(nil, 0, 4); !reflect.DeepEqual(got, []segment.Extent{c.want}) {
			t.Errorf("the column is at %+v, want %+v", got, c.want)
		}
		place := s.DescriptionChunk()
		d, err := s.DecodeDescription(s.Locate(nil, place.Start, place.End())[0].Inline)
		if err != nil || d.Rows != 3 || d.Chunk(1).Checksum != 99 || d.Chunk(1).Range != (segment.Range{Min: -5, Max: 9}) {
			t.Errorf("the description is %+v (%v)", d, err)
		}
	}
}

func TestOnlyASegmentOfTheSameRecordCanBeShared(t *testing.T) {
	shared := func(id uint64) []byte {
		return encoding.AppendUints(added(5, ""), uint64(manifest.ShareSegment), 8, 2, 0, id)
	}
	_, changes, err := format1.ReadRecord(shared(11))
	if err != nil || changes[1].Table != 8 || changes[1].Segment != changes[0].Segment {
		t.Errorf("got %+v (%v)", changes, err)
	}
	if _, _, err := format1.ReadRecord(shared(12)); !errors.Is(err, encoding.ErrCorrupt) {
		t.Errorf("sharing an unknown segment gave %v", err)
	}
}

func TestAChangeThatIsCutShortIsAnError(t *testing.T) {
	const counters = 2
	record := added(0, "data")
	for size := counters + 1; size < len(record); size++ {
		if _, _, err := format1.ReadRecord(record[:size]); !errors.Is(err, encoding.ErrCorrupt) {
			t.Errorf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestACheckpointIsOneCheckedRecord(t *testing.T) {
	data := wal.AppendRecord(nil, added(5, ""))
	snapshot, _, err := format1.ReadCheckpoint(data)
	if err != nil || snapshot.Table(7).Rows() != 3 || len(snapshot.Table(7).Parts(2)) != 1 {
		t.Fatalf("got %+v (%v)", snapshot, err)
	}
	data[len(data)/2]++
	if _, _, err := format1.ReadCheckpoint(data); err == nil {
		t.Error("a damaged checkpoint was read")
	}
}
