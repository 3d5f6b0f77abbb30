package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

const (
	reserveFile  = "reserve"
	reserveBytes = 1 << 20
	// slack is what a write may take beyond its bytes, as a disk gives out whole blocks.
	slack = 16 << 10
	// mostHeadroom is the room that the largest writers leave free, or on a small disk an eighth of it.
	mostHeadroom = 64 << 20
)

var errNoRoom = fmt.Errorf("the disk of the data directory is full: %w", syscall.ENOSPC)

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// space keeps a disk that fills up usable, in two ways.
//
// Large writes leave headroom: the more a statement has written, the sooner it
// is refused, so a runaway fails while others still have room to commit.
//
// And whoever fills the disk, the reserve file shrinks to make room for a
// commit that frees space. No other commit is taken until the file is whole again.
type space struct {
	fs      vfs.FS
	writing atomic.Int64 // bytes that have been admitted, and that the disk may not count yet

	mu       sync.Mutex
	reserved int64 // the size of the reserve file
}

func headroom(disk vfs.Space) int64 { return min(disk.Total/8, mostHeadroom) }

// floor is the part of the headroom that only the log and checkpoints may use.
func floor(disk vfs.Space) int64 { return headroom(disk) / 4 }

// isShort reports whether the disk has no room for data files.
func (s *space) isShort() bool {
	disk := s.fs.Space()
	return disk.Free < floor(disk)+wal.Growth
}

// boundedFS is for data and spill files, which leave headroom.
type boundedFS struct {
	vfs.FS
	space *space
}

func (b boundedFS) Open(name string, create bool) (vfs.File, error) {
	file, err := b.FS.Open(name, create)
	if err != nil || !create {
		return file, err
	}
	return boundedFile{file, b.space}, nil
}

type boundedFile struct {
	vfs.File
	space *space
}

// WriteAt leaves free, above the floor, as much as the file then holds.
func (f boundedFile) WriteAt(p []byte, offset int64) (int, error) {
	size := int64(len(p))
	writing := f.space.writing.Add(size)
	defer f.space.writing.Add(-size)
	if disk := f.space.fs.Space(); disk.Free-writing < min(floor(disk)+offset+size, headroom(disk)) {
		return 0, errNoRoom
	}
	return f.File.WriteAt(p, offset)
}

// appendToLog writes the record of some changes, if there is room for their kind.
func (s *space) appendToLog(log *wal.Log, record []byte, changes []manifest.Change) error {
	if freesSpace(changes) {
		err := log.Append(record)
		if isDiskFull(err) {
			err = log.AppendUnpadded(record)
		}
		for isDiskFull(err) && s.release(int64(len(record))+slack, 0) == nil { // a checkpoint may take what is released
			err = log.AppendUnpadded(record)
		}
		return err
	}
	if err := s.reserve(); err != nil {
		return err
	}
	if size := int64(len(record)); size > wal.Growth {
		if disk := s.fs.Space(); disk.Free-size < min(size, headroom(disk)) {
			return errNoRoom
		}
	}
	return log.Append(record)
}

// freesSpace reports whether changes drop or empty something, and add no rows.
func freesSpace(changes []manifest.Change) bool {
	adds := func(c manifest.Change) bool { return c.Kind == manifest.AddSegment || c.Kind == manifest.ShareSegment }
	removes := func(c manifest.Change) bool {
		return c.Kind == manifest.ClearTable || c.Kind == manifest.ClearPartition || c.Kind == manifest.Define && c.Entry == nil
	}
	return !slices.ContainsFunc(changes, adds) && slices.ContainsFunc(changes, removes)
}

// makeRoom is for a checkpoint, which may use half of the reserve, since it replaces older files.
func (s *space) makeRoom(size int64) error {
	if lacking := size + slack - s.fs.Space().Free; lacking > 0 {
		return s.release(lacking, reserveBytes/2)
	}
	return nil
}

// findReserve takes over the reserve file of an earlier run.
func (s *space) findReserve() {
	if file, err := s.fs.Open(reserveFile, false); err == nil {
		s.reserved, _ = file.Size()
		_ = file.Close() // nothing was written
	}
}

// reserve makes the reserve file whole.
func (s *space) reserve() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reserved >= reserveBytes {
		return nil
	}
	if s.fs.Space().Free < reserveBytes+2*wal.Growth {
		return errNoRoom
	}
	file, err := s.fs.Open(reserveFile, true)
	if err != nil {
		return err
	}
	s.reserved = 0
	_, err = file.WriteAt(incompressible(reserveBytes), 0)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, s.fs.Remove(reserveFile))
	}
	s.reserved = reserveBytes
	return nil
}

// incompressible returns bytes that take their room on any file system.
func incompressible(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

// release frees some bytes of the reserve file, if that keeps so many. It frees
// no more than is asked, since what filled the disk may take the rest too.
func (s *space) release(bytes, keep int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	rest := max(s.reserved-bytes, 0)
	if s.reserved == 0 || rest < keep {
		return errNoRoom
	}
	file, err := s.fs.Open(reserveFile, false)
	if err != nil {
		return err
	}
	s.reserved = rest
	return errors.Join(file.Truncate(rest), file.Sync(), file.Close())
}
