package cache

import "testing"

func TestWarmedColumnsTakeNoReads(t *testing.T) {
	d := newDisk(t, 5<<20)
	segments := d.write(4)
	for i, seg := range segments {
		if !d.cache.IsRoomy() {
			t.Errorf("%d segments left no room", i)
		}
		for columns := range len(d.columns) + 1 {
			d.must(d.cache.Warm(Wanted{seg, d.columns[:columns]}, func(wait func()) { wait() }))
			if hasAll := HasAll(seg.Described.Load(), d.columns); hasAll != (columns == len(d.columns)) {
				t.Errorf("with %d columns warmed, HasAll is %t", columns, hasAll)
			}
		}
	}
	if reads := d.scan(segments, KeepDecoded, false); reads > 0 || d.cache.IsRoomy() {
		t.Errorf("the scan took %d reads, and the cache holds %d bytes", reads, d.cache.size)
	}
}
