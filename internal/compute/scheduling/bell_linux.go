package scheduling

import (
	"encoding/binary"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A bell is an event that Go's network poller watches. It is edge-triggered there, so it need never be read.
type bell struct {
	file *os.File
	raw  syscall.RawConn
}

func newBell() (*bell, error) {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	b := &bell{file: os.NewFile(uintptr(fd), "bell")}
	b.raw, err = b.file.SyscallConn()
	return b, err
}

// ringAndWait returns once Go has run out of goroutines, and so has polled the network and heard the bell.
func (b *bell) ringAndWait() {
	hasRung := false
	_ = b.raw.Read(func(fd uintptr) (isDone bool) { // it fails only once the bell is closed
		if hasRung {
			return true
		}
		hasRung = true
		_, err := unix.Write(int(fd), binary.NativeEndian.AppendUint64(nil, 1))
		return err != nil
	})
}

func (b *bell) close() { _ = b.file.Close() } // it holds no data
