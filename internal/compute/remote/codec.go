package remote

import (
	"errors"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/marshal"
	"mppd/internal/sql/step"
	"mppd/internal/store/segment"
)

var codec = &marshal.Codec{}

func init() {
	step.Teach(codec)

	marshal.Register[runCall](codec)
	marshal.Register[fetchCall](codec)
	marshal.Register[stealCall](codec)
	marshal.Register[releaseCall](codec)
	marshal.Register[rewriteCall](codec)
	marshal.Register[emptyCacheCall](codec)
	marshal.Register[pingCall](codec)

	marshal.Register[functionCallback](codec)
	marshal.Register[identitiesCallback](codec)
	marshal.Register[numbersCallback](codec)
	marshal.Register[tableCallback](codec)
	marshal.Register[eventsCallback](codec)

	marshal.Substitute(codec, (*segment.Segment).Entry, segment.FromEntry)
	marshal.Substitute(codec, describeTime, instant.time)
	marshal.Substitute(codec, describeZone, zone.location)
	marshal.Substitute(codec, withoutZeros, sparseBitmap.bitmap)
}

// A sparseBitmap leaves out the words that are zero, as most of a key filter's are.
type sparseBitmap struct {
	Min, Max int64
	Length   int
	Present  kernel.Mask
	Words    []uint64
}

func withoutZeros(b kernel.Bitmap) sparseBitmap {
	words, present := kernel.Whole(kernel.Reinterpret[int64](b.Bits)), make(kernel.Mask, kernel.MaskWords(len(b.Bits)))
	kernel.InRange(present, words, 0, 0)
	present.Not(len(b.Bits))
	rows, kept := make([]int32, present.Count()), make([]uint64, present.Count())
	present.Rows(rows)
	kernel.Select(kernel.Reinterpret[int64](kept), words, rows, present)
	return sparseBitmap{b.Min, b.Max, len(b.Bits), present, kept}
}

func (s sparseBitmap) bitmap() (kernel.Bitmap, error) {
	b := kernel.Bitmap{Min: s.Min, Max: s.Max}
	if s.Length == 0 {
		return b, nil
	}
	isWhole := s.Length > 0 && len(s.Present) == kernel.MaskWords(s.Length) && s.Present.Count() == len(s.Words)
	if !isWhole || s.Present.Next(s.Length, s.Present.Room()) >= 0 || uint64(s.Max-s.Min)/64 >= uint64(s.Length) {
		return b, errors.New("a key filter is malformed")
	}
	rows := make([]int32, len(s.Words))
	s.Present.Rows(rows)
	b.Bits = make(kernel.Mask, s.Length)
	kernel.Scatter(b.Bits, s.Words, rows)
	return b, nil
}

// An instant reaches further back than nanoseconds alone would, as far as the zero time.
type instant struct {
	Seconds     int64
	Nanoseconds int
}

func describeTime(t time.Time) instant { return instant{t.Unix(), t.Nanosecond()} }

func (i instant) time() (time.Time, error) { return time.Unix(i.Seconds, int64(i.Nanoseconds)), nil }

// A zone is one that has a name in the time zone database, or else a fixed offset.
type zone struct {
	Name   string
	Offset int
}

func describeZone(l *time.Location) zone {
	_, offset := time.Unix(0, 0).In(l).Zone()
	return zone{l.String(), offset}
}

func (z zone) location() (*time.Location, error) {
	if l, ok := calendar.LookupZone(z.Name); ok {
		return l, nil
	}
	return time.FixedZone(z.Name, z.Offset), nil
}
