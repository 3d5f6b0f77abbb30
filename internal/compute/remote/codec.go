package remote

import (
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/marshal"
	"mppd/internal/sql/step"
	"mppd/internal/store/segment"
)

var codec = &marshal.Codec{}

func init() {
	step.Teach(codec)

	marshal.Register[runCall](codec)
	marshal.Register[fetchCall](codec)
	marshal.Register[releaseCall](codec)
	marshal.Register[rewriteCall](codec)
	marshal.Register[emptyCacheCall](codec)
	marshal.Register[pingCall](codec)

	marshal.Register[functionCallback](codec)
	marshal.Register[identitiesCallback](codec)
	marshal.Register[numbersCallback](codec)
	marshal.Register[tableCallback](codec)
	marshal.Register[progressCallback](codec)

	marshal.Substitute(codec, (*segment.Segment).Entry, segment.FromEntry)
	marshal.Substitute(codec, describeTime, instant.time)
	marshal.Substitute(codec, describeZone, zone.location)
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
