package scheduling

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestYieldsPauseOnlyWhileAnotherProcessIsBusy(t *testing.T) {
	for took, want := range map[time.Duration]int{100 * time.Microsecond: 100, 4 * time.Millisecond: 1} {
		synctest.Test(t, func(t *testing.T) {
			var y yielder
			yields := 0
			for range 100 {
				y.yield(func() {
					yields++
					time.Sleep(took)
				})
				time.Sleep(time.Millisecond)
			}
			if yields != want {
				t.Errorf("there were %d yields of %v, not %d", yields, took, want)
			}
		})
	}
}
