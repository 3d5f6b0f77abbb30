package cache

import (
	"testing"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

// A disk has segments of two columns, and counts its reads.
type disk struct {
	vfs.FS
	t       *testing.T
	cache   *Cache
	columns []schema.Column
	numbers uint64
	reads   int
}

type countedFile struct {
	vfs.File
	reads *int
}

func (f countedFile) ReadAt(p []byte, offset int64) (int, error) {
	*f.reads++
	return f.File.ReadAt(p, offset)
}

func (d *disk) Open(name string, create bool) (vfs.File, error) {
	file, err := d.FS.Open(name, create)
	return countedFile{file, &d.reads}, err
}

func (d *disk) TakeNumbers(int) (uint64, error) {
	d.numbers++
	return d.numbers, nil
}

func (d *disk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func newDisk(t *testing.T, limit int64) *disk {
	d := &disk{FS: vfs.NewMemory(), t: t, columns: []schema.Column{{ID: 1, Type: types.BigInt}, {ID: 2, Type: types.BigInt}}}
	d.cache = New(blob.In(d), memory.NewPool(1<<30), limit)
	return d
}

// step makes values that take a MiB in each decoded segment, and a sixteenth of that on disk.
const step = 1 << 40

func (d *disk) write(count int) (segments []*segment.Segment) {
	a, out := vector.NewArena(memory.NewPool(1<<30)), d.cache.blobs.NewAppender(d)
	defer a.Release()
	values := vector.NewInts(a, segment.MaxRows)
	for i := range values.Ints {
		values.Ints[i] = int64(i*i%13) * step
	}
	table := &schema.Table{Columns: d.columns, Design: schema.Design{Storage: schema.Index{Kind: schema.Columnstore}}}
	for range count {
		seg, data, _ := segment.Encode(a, table, a.BatchOf(values.Len, values, values), segment.Loaded)
		extent, err := out.Append(data)
		d.must(err)
		seg.Place(extent)
		segments = append(segments, seg)
	}
	d.must(out.Finish(segments))
	return segments
}

// scan checks some segments, and returns how many reads that took, descriptions aside.
func (d *disk) scan(segments []*segment.Segment, keep Retention, prefetches bool) (reads int) {
	pool := memory.NewPool(1 << 30)
	scratch, work := vector.NewArena(pool), vector.NewArena(pool)
	defer scratch.Release()
	defer work.Release()
	r := d.cache.NewReader(work, keep)
	defer r.Close()
	for _, seg := range segments {
		description, err := d.cache.Describe(seg)
		d.must(err)
		from, loaded := Source{Segment: seg, Description: description}, make([]*segment.Column, len(d.columns))
		if prefetches {
			from.Ahead = r.Prefetch(seg, d.columns, func(*segment.Description) bool { return false })
			from.Ahead.Wait()
		}
		before := d.reads
		d.must(r.Load(scratch, from, d.columns, loaded))
		from.Ahead.Release()
		reads += d.reads - before
		if got := loaded[1].Vector.Flat(scratch).Ints[1003]; got != 4*step {
			d.t.Fatalf("a value is %d", got)
		}
		scratch.Rewind(vector.Mark{})
	}
	if d.cache.size > d.cache.limit {
		d.t.Errorf("the cache holds %d bytes", d.cache.size)
	}
	return reads
}

func TestLargeScanEvictsNothingHot(t *testing.T) {
	for _, keep := range []Retention{KeepDecoded, KeepCompressed, KeepNothing} {
		d := newDisk(t, 4<<20)
		hot, large := d.write(2), d.write(40)
		d.scan(hot, KeepDecoded, false)
		for round := range 4 {
			d.scan(large, keep, false)
			if reads := d.scan(hot, KeepDecoded, false); reads > 0 {
				t.Errorf("retention %d, round %d: the hot table took %d reads", keep, round, reads)
			}
		}
	}
}

func TestColdColumnsGiveWay(t *testing.T) {
	d := newDisk(t, 4<<20)
	cold, next := d.write(3), d.write(3)
	d.scan(cold, KeepDecoded, false)
	for range 4 {
		d.scan(next, KeepDecoded, false)
	}
	if reads := d.scan(next, KeepDecoded, false); reads > 0 {
		t.Errorf("a table in constant use took %d reads", reads)
	}
}

func TestLargeScanIsKeptCompressed(t *testing.T) {
	d := newDisk(t, 4<<20)
	segments := d.write(20)
	keep := d.cache.RetentionFor(20 << 20)
	if reads := d.scan(segments, keep, false); reads != len(segments) {
		t.Errorf("neighbouring columns of %d segments took %d reads", len(segments), reads)
	}
	for round := range 4 {
		if reads := d.scan(segments, keep, false); reads > 0 {
			t.Errorf("round %d took %d reads", round, reads)
		}
	}
}

func TestPrefetchLeavesNothingToRead(t *testing.T) {
	d := newDisk(t, 4<<20)
	if reads := d.scan(d.write(3), KeepNothing, true); reads > 0 {
		t.Errorf("the scan itself made %d reads", reads)
	}
}
