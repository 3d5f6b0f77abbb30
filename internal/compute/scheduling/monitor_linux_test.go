package scheduling

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestOnlyTheMonitorStaysABatchThread(t *testing.T) {
	ids := threads()
	heir, err := unix.SchedGetAttr(ids[len(ids)-1], 0)
	if err != nil || heir.Policy != unix.SCHED_NORMAL {
		t.Skipf("the process does not have the usual policy: %v", err)
	}
	if err := unix.SchedSetAttr(ids[len(ids)-1], &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: heir.Nice}, 0); err != nil {
		t.Skipf("a thread's policy may not be set: %v", err)
	}
	setPolicies(ids)
	for i, id := range ids {
		if got, err := unix.SchedGetAttr(id, 0); err != nil || (got.Policy == unix.SCHED_BATCH) != (i == 1) {
			t.Errorf("thread %d of %d has %+v: %v", i, len(ids), got, err)
		}
	}
}
