package test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/data/memory"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

// BenchmarkSegments measures what must not grow with the number of segments, and what may grow only slowly.
func BenchmarkSegments(b *testing.B) {
	for _, segments := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(segments), func(b *testing.B) {
			folder, config := tinySegments(b, segments)
			before, began := liveHeap(), time.Now()
			c := harness.StartIn(b, folder, config).Connect(b)
			startUp, heap := time.Since(began), liveHeap()-before
			c.Expect("SELECT SUM([rows]) FROM sys.partitions", fmt.Sprint(segments))
			time.Sleep(3 * time.Second) // for the mover's first look
			var committing, planning time.Duration
			for i := 0; b.Loop(); i++ {
				began := time.Now()
				c.Run(fmt.Sprintf("INSERT t VALUES (%d, %d)", i, i%1000))
				committed := time.Now()
				c.Run(fmt.Sprintf("EXPLAIN SELECT day, COUNT(*) FROM t WHERE id %% 7 = %d GROUP BY day", i))
				committing, planning = committing+committed.Sub(began), planning+time.Since(committed)
			}
			b.ReportMetric(startUp.Seconds(), "start-s")
			b.ReportMetric(float64(heap)/(1<<20), "heap-MiB")
			b.ReportMetric(float64(committing.Microseconds())/float64(b.N), "commit-µs")
			b.ReportMetric(float64(planning.Microseconds())/float64(b.N), "plan-µs")
		})
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// tinySegments makes a table whose segments have one row each. Each partition of each distribution has at most one, so none are merged.
func tinySegments(b *testing.B, segments int) (vfs.FS, control.Config) {
	const distributions, partitions = 100, 10_000
	folder, config := vfs.Dir(b.TempDir()), control.Config{Distributions: distributions}
	server := harness.StartIn(b, folder, config)
	c := server.Connect(b)
	bounds := c.Run(fmt.Sprintf("SELECT STRING_AGG(CAST(value AS varchar(max)), ',') WITHIN GROUP (ORDER BY value) FROM generate_series(1, %d)", partitions-1))
	c.Run("CREATE TABLE t (id int, day int) WITH (DISTRIBUTION = HASH(id), PARTITION (day RANGE RIGHT FOR VALUES (" + bounds + ")))")
	c.Run(fmt.Sprintf("INSERT t SELECT 0, value FROM generate_series(0, %d)", segments/distributions-1))
	server.Stop()

	s, err := store.Open(folder, store.Options{Budget: 1 << 30, Memory: memory.NewPool(1 << 30), Log: zap.NewNop()})
	harness.Must(b, err)
	for id, table := range s.Latest().Tables() {
		for d := range distributions {
			if len(table.Parts(d)) == 0 {
				harness.Must(b, s.Commit(copiesIn(b, s, d, table.Share(id))))
			}
		}
	}
	harness.Must(b, s.Checkpoint())
	harness.Must(b, s.Close())
	return folder, config
}

// copiesIn writes a copy of some segments, for another distribution. Their rows do not hash to it, which no query here minds.
func copiesIn(b *testing.B, s *store.Store, distribution int, changes []manifest.Change) []manifest.Change {
	out := s.Blobs().NewAppender(s)
	var copies []*segment.Segment
	for i := range changes {
		c := &changes[i]
		data, err := s.Blobs().Read(nil, c.Segment, 0, c.Segment.Size)
		harness.Must(b, err)
		extent, err := out.Append(data)
		harness.Must(b, err)
		c.Kind, c.Distribution, c.Segment = manifest.AddSegment, distribution, c.Segment.Moved(extent)
		c.Segment.ID, err = s.TakeNumbers(1)
		harness.Must(b, err)
		copies = append(copies, c.Segment)
	}
	harness.Must(b, out.Finish(copies))
	return changes
}
