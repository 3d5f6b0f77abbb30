package filescan

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/store/cache"
	"mppd/internal/store/segment"
)

// The size of a sample.
const (
	sampledFiles    = 16
	sampledSegments = 8
	sampledRows     = 2048
)

// Sample is what the planner knows of a scan's files, from their footers and from a few evenly spaced
// segments. It reads only the columns that are asked about, which the query will then find cached.
type Sample struct {
	Rows      float64
	RowGroups int // at least so many

	input  *input
	key    string // empty if nothing may be cached
	files  []*columnarFile
	groups []*rowGroup // of those files
}

// Summary describes one column.
type Summary struct {
	Distinct float64
	Range    segment.Range // of integers; Min is above Max if it is not known
	// Values is from the same rows for each column. It is nil if the files have none, or cannot be read.
	Values *vector.Vector
}

// Size implements cache.Item.
func (s *Summary) Size() int { return s.Values.Size() + 256 }

// Sample returns one of an input, which must be closed. It passes over a file that it cannot read, which is for the scan to report.
func (r *Reader) Sample(ctx context.Context, from *compute.FileInput) *Sample {
	const guessedRowBytes = 100
	s := &Sample{input: r.newInput(ctx, from)}
	if from.Files.IsColumnar() {
		s.openFiles()
	}
	var bytes, openedBytes, openedRows float64
	for _, split := range from.Splits {
		bytes += float64(split.Size)
	}
	for _, f := range s.files {
		openedBytes += float64(f.Size)
		for _, number := range f.groupsInOrder() {
			g := f.rowGroup(number)
			s.groups, openedRows = append(s.groups, g), openedRows+float64(g.Rows)
		}
	}
	s.Rows, s.RowGroups = bytes/guessedRowBytes, max(len(s.groups), len(from.Splits))
	if openedBytes > 0 {
		s.Rows = openedRows * (bytes / openedBytes)
	}
	s.key = keyOf(from)
	return s
}

func keyOf(from *compute.FileInput) string {
	hash := xxh3.New()
	for _, split := range from.Splits {
		if split.Version == "" {
			return ""
		}
		_, _ = hash.WriteString(Identity(from.Files.Locations[split.Location], split.Name, split.Version)) // which cannot fail
	}
	return fmt.Sprint(hash.Sum128())
}

func evenlySpaced[T any](items []T, count int) (picked []T) {
	count = min(count, len(items))
	for i := range count {
		picked = append(picked, items[(2*i+1)*len(items)/(2*count)])
	}
	return picked
}

func (s *Sample) openFiles() {
	splits := evenlySpaced(s.input.Splits, sampledFiles)
	s.files = make([]*columnarFile, len(splits))
	var readers sync.WaitGroup
	for i := range splits {
		readers.Go(func() {
			f := s.input.open(&splits[i])
			if paired, err := s.input.pair(f); err == nil {
				s.files[i] = paired
			} else {
				f.release()
			}
		})
	}
	readers.Wait()
	s.files = slices.DeleteFunc(s.files, func(f *columnarFile) bool { return f == nil })
}

// Close lets go of the files.
func (s *Sample) Close() {
	for _, f := range s.files {
		f.release()
	}
	s.input.Close()
}

// Column describes one of the scan's.
func (s *Sample) Column(column int) *Summary {
	if len(s.groups) == 0 || s.input.streams() {
		return &Summary{Range: segment.Range{Min: 1}}
	}
	wanted := s.input.Scan.Files.Columns[column]
	key := cache.Key{Source: s.key, Part: fmt.Sprint(column, wanted.Column, wanted.Field, wanted.Path)}
	if known, ok := s.input.Cache.Get(key).(*Summary); ok {
		return known
	}
	summary := s.summarize(column)
	if s.key != "" && summary.Values != nil {
		s.input.Cache.Put(key, summary)
	}
	return summary
}

// A segmentSample is what one segment has of a column.
type segmentSample struct {
	rows   int
	sketch segment.Sketch
	values *vector.Vector
}

func (s *Sample) summarize(column int) *Summary {
	summary, groups := &Summary{Range: s.rangeOf(column)}, evenlySpaced(s.groups, sampledSegments)
	samples := make([]segmentSample, len(groups))
	var readers errgroup.Group
	readers.SetLimit(s.input.Concurrency(len(groups)))
	for i, g := range groups {
		readers.Go(func() (err error) {
			samples[i], err = sampleOf(g.rowGroup(g.number), column, sampledRows/len(groups))
			return err
		})
	}
	if readers.Wait() != nil {
		return summary
	}
	values := vector.NewBuilder(nil, samples[0].values.Class, sampledRows)
	for _, sample := range samples {
		values.Append(nil, vector.Column{Vector: sample.values})
	}
	summary.Values, summary.Distinct = values.Vector(), min(distinct(samples, s.Rows), s.Rows)
	if r := summary.Range; r.Min <= r.Max && len(s.files) == len(s.input.Splits) {
		summary.Distinct = min(summary.Distinct, float64(r.Max)-float64(r.Min)+1)
	}
	return summary
}

func (s *Sample) rangeOf(column int) segment.Range {
	all := segment.Range{Min: math.MaxInt64, Max: math.MinInt64}
	for _, g := range s.groups {
		if values, ok := g.columnRange(g.number, column); ok {
			all = segment.Range{Min: min(all.Min, values.Min), Max: max(all.Max, values.Max)}
		}
	}
	return all
}

func sampleOf(g *rowGroup, column, rows int) (_ segmentSample, err error) {
	defer sqlerr.Recover(&err)
	a, part := vector.NewArena(g.Memory), g.segmentAt(0)
	defer a.Release()
	defer g.release()
	loaded, err := part.Column(a, column)
	if err != nil {
		return segmentSample{}, err
	}
	v := loaded.Vector
	values := vector.NewBuilder(nil, v.Class, rows)
	values.Append(a, vector.Column{Vector: v, Selection: a.Pick(a.EvenlySpaced(rows, v.Len))})
	if v.Dict != nil {
		v = v.Dict
	}
	return segmentSample{part.rows, segment.SketchOf(a, v.Flat(a), g.Scan.Columns[column].Type), values.Vector()}, nil
}

// distinct estimates the values in so many rows. It takes each segment to draw its values from one
// domain, and finds the size of that from how much the sampled segments overlap.
func distinct(samples []segmentSample, rows float64) float64 {
	var all segment.Counter
	var each, sampled float64
	count := float64(len(samples))
	for _, sample := range samples {
		var own segment.Counter
		own.Add(sample.sketch)
		all.Add(sample.sketch)
		each, sampled = each+own.Estimate()/count, sampled+float64(sample.rows)
	}
	union, segments := all.Estimate(), rows/sampled*count
	const nearlyAll = 0.93 // within the error of the sketches
	switch {
	case sampled >= rows:
		return union
	case count == 1:
		return each * math.Pow(segments, each/sampled)
	case union > nearlyAll*each*count:
		return each * segments
	}
	seen := func(domain, draws float64) float64 { return domain * (1 - math.Pow(1-min(each/domain, 1), draws)) }
	domain := union
	for seen(domain, count) < union*0.99 && domain < rows {
		domain *= 1.02
	}
	return max(seen(domain, segments), union)
}
