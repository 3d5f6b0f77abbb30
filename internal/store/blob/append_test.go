package blob

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
	"mppd/test/model"
)

type counter uint64

func (c *counter) TakeNumbers(count int) (uint64, error) {
	*c += counter(count)
	return uint64(*c) - uint64(count) + 1, nil
}

func TestAppendedBytesComeBack(t *testing.T) {
	model.Seeds(t, 40, func(t *testing.T, r *rand.Rand) {
		disk := vfs.NewMemory()
		a, total := In(disk).NewAppender(new(counter)), 0
		a.fileBytes = 2 * inlineBytes
		var segments []*segment.Segment
		var want [][]byte
		for range 1 + r.IntN(1<<r.IntN(7)) {
			data := bytes.Repeat([]byte{byte(len(want))}, 1+r.IntN(inlineSegmentBytes))
			extent, err := a.Append(data)
			if err != nil || extent.Offset >= a.fileBytes {
				t.Fatalf("got %+v, %v", extent, err)
			}
			s := &segment.Segment{Size: len(data)}
			s.Place(extent)
			segments, want, total = append(segments, s), append(want, data), total+len(data)
		}
		if err := a.Finish(segments); err != nil {
			t.Fatal(err)
		}
		after := In(disk.AfterPowerCut(r))
		for i, s := range segments {
			if got, err := after.Read(nil, s, 0, s.Size); err != nil || !bytes.Equal(got, want[i]) || s.IsInline() != (total <= inlineBytes) {
				t.Fatalf("segment %d of %d bytes in all is wrong: %v", i, total, err)
			}
		}
		a.Abort()
		if names, _ := disk.List(); names != nil {
			t.Errorf("an abort leaves %v", names)
		}
	})
}
