package schedule

import (
	"testing"
	"time"

	"mppd/internal/sql/schema"
)

const day = 24 * time.Hour

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func TestFirst(t *testing.T) {
	for _, c := range []struct {
		every time.Duration
		at    *time.Duration
		wait  time.Duration
	}{
		{day, nil, 0},
		{day, new(2 * time.Hour), 14 * time.Hour},
		{day, new(12 * time.Hour), 0},
		{7 * day, new(13 * time.Hour), time.Hour},
		{8 * time.Hour, new(time.Hour), 5 * time.Hour},
		{time.Hour, new(23*time.Hour + 15*time.Minute), 15 * time.Minute},
	} {
		if got := First(noon.In(time.FixedZone("", 3600)), c.every, c.at).Sub(noon); got != c.wait {
			t.Errorf("every %v starts after %v, want %v", c.every, got, c.wait)
		}
	}
}

func TestNext(t *testing.T) {
	daily := &schema.Schedule{First: noon, Every: day}
	for name, c := range map[string]struct {
		last Outcome
		want time.Duration
	}{
		"never run":                    {Outcome{}, 0},
		"run by hand before its time":  {Outcome{Started: noon.Add(-time.Hour)}, 0},
		"run on time":                  {Outcome{Started: noon}, day},
		"caught up after three days":   {Outcome{Started: noon.Add(3*day + time.Hour)}, 4 * day},
		"failed":                       {Outcome{Started: noon, Error: "full"}, retryAfter},
		"failed just before its next ": {Outcome{Started: noon.Add(day - time.Minute), Error: "full"}, day},
	} {
		if got := Next(daily, c.last).Sub(noon); got != c.want {
			t.Errorf("%s: due after %v, want %v", name, got, c.want)
		}
	}
}
