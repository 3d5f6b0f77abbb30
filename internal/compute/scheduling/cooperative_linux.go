package scheduling

import "golang.org/x/sys/unix"

func yieldThread() { unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
