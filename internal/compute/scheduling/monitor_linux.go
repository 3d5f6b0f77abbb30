package scheduling

import (
	"context"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// QuietMonitor keeps Go's monitor thread, sysmon, from preempting workers, until ctx ends.
//
// After a pause, that thread wakes fifty times in the first few milliseconds, which is all of a short query. With
// every processor busy, each time costs a worker two context switches. Under SCHED_BATCH it waits for its turn.
func QuietMonitor(ctx context.Context) {
	for tick := time.Tick(10 * time.Second); ; { // the threads that it starts inherit its policy
		setPolicies(threads())
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// threads lists those of the process, the oldest first, or none if /proc is hidden.
func threads() (ids []int) {
	folder, err := os.Open("/proc/self/task")
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }() // it was only read
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// setPolicies leaves alone a process that was started with a policy of its own. A failure costs only speed.
func setPolicies(threads []int) {
	const monitor = 1 // the runtime starts it before any other
	for i, id := range threads {
		attributes, err := unix.SchedGetAttr(id, 0)
		switch {
		case err != nil || i == 0 && attributes.Policy != unix.SCHED_NORMAL:
			return
		case i == monitor && attributes.Policy == unix.SCHED_NORMAL:
			attributes.Policy = unix.SCHED_BATCH
		case i > monitor && attributes.Policy == unix.SCHED_BATCH:
			attributes.Policy = unix.SCHED_NORMAL
		default:
			continue
		}
		_ = unix.SchedSetAttr(id, &unix.SchedAttr{Policy: attributes.Policy, Nice: attributes.Nice}, 0)
	}
}
