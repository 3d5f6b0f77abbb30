package postgres

import (
	"bytes"

	"mppd/internal/dms"
	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
)

// spoolMemory is how much of a spool stays in memory.
const spoolMemory = 256 << 10

// A spool queues the rows that a statement gave past its portal's row limit. All are added before any is taken.
type spool struct {
	chunks []chunk
	size   int64    // of all that were added
	file   vfs.File // nil until memory is full
}

// A chunk is some DataRow messages. Without data, they are in the file.
type chunk struct {
	data       []byte
	rows, size int
	offset     int64
}

func (s *spool) add(data []byte, rows int, disk *blob.Folder) (err error) {
	c := chunk{rows: rows, size: len(data), offset: s.size}
	s.size += int64(len(data))
	if s.size > spoolMemory && s.file == nil {
		s.file, err = (&dms.Quota{Disk: disk}).TempFile()
		if err != nil {
			return err
		}
	}
	if s.file == nil {
		c.data = bytes.Clone(data)
	} else {
		_, err = s.file.WriteAt(data, c.offset)
	}
	s.chunks = append(s.chunks, c)
	return err
}

// drain offers each chunk to send, which returns what it leaves. It stops at the first that is not sent whole.
func (s *spool) drain(send func(data []byte, rows int) ([]byte, int, error)) (err error) {
	for len(s.chunks) > 0 {
		c := &s.chunks[0]
		if c.data == nil {
			c.data = make([]byte, c.size)
			if _, err := s.file.ReadAt(c.data, c.offset); err != nil {
				return err
			}
		}
		c.data, c.rows, err = send(c.data, c.rows)
		if err != nil || c.rows > 0 {
			return err
		}
		c.data, s.chunks = nil, s.chunks[1:]
	}
	return nil
}

func (s *spool) isEmpty() bool { return len(s.chunks) == 0 }

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
	*s = spool{}
}
