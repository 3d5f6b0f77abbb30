package calendar

import (
	"testing"
	"time"
)

func TestAgainstPackageTime(t *testing.T) {
	for days := FirstDay; days <= LastDay; days += 3 {
		want := time.Unix(days*86400, 0).UTC()
		y, m, d := Civil(days)
		if y != want.Year() || m != int(want.Month()) || d != want.Day() || Days(y, m, d) != days || Weekday(days) != int(want.Weekday()) {
			t.Fatalf("day %d is %s, not %d-%d-%d", days, want, y, m, d)
		}
	}
}
