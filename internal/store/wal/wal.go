// Package wal is a file of checksummed records, each durable before the next is written.
//
//	record  length:u32 check:u32 checksum:u64 payload
//
// check is a hash of the rest of the header, and checksum of the payload. The
// file grows by stretches of zeros, so most appends change no file metadata
// and need only their own blocks synced.
//
// A crash can tear only the last record. A bad record with a good one after
// it is therefore damage, and is reported instead of being cut off.
package wal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"mppd/internal/store/vfs"
)

const (
	headerSize = 16
	growth     = 256 << 10
)

// ErrDamaged is the error for a bad record that no crash explains.
var ErrDamaged = errors.New("a record is damaged")

// AppendRecord frames a payload.
func AppendRecord(dst, payload []byte) []byte {
	var header [headerSize]byte
	binary.LittleEndian.PutUint32(header[0:], uint32(len(payload)))
	binary.LittleEndian.PutUint64(header[8:], xxh3.Hash(payload))
	binary.LittleEndian.PutUint32(header[4:], headerCheck(header))
	return append(append(dst, header[:]...), payload...)
}

func headerCheck(header [headerSize]byte) uint32 {
	clear(header[4:8])
	return uint32(xxh3.Hash(header[:]))
}

// recordAt reads the record that data starts with. If only its header is good, it returns just the size.
func recordAt(data []byte) (payload []byte, size int, ok bool) {
	if len(data) < headerSize || binary.LittleEndian.Uint32(data[4:]) != headerCheck([headerSize]byte(data)) {
		return nil, 0, false
	}
	size = headerSize + int(binary.LittleEndian.Uint32(data))
	if size > len(data) || xxh3.Hash(data[headerSize:size]) != binary.LittleEndian.Uint64(data[8:]) {
		return nil, size, false
	}
	return data[headerSize:size], size, true
}

// Records passes each whole record of data to apply, and returns the offset after the last.
func Records(data []byte, apply func(payload []byte) error) (end int, err error) {
	for {
		payload, size, ok := recordAt(data[end:])
		if !ok {
			for at, used := end+size, len(bytes.TrimRight(data, "\x00")); at < used; at++ {
				if _, _, ok := recordAt(data[at:]); ok {
					return end, fmt.Errorf("%w at offset %d", ErrDamaged, end)
				}
			}
			return end, nil
		}
		if err := apply(payload); err != nil {
			return end, err
		}
		end += size
	}
}

// Log is a file that is open for appending.
type Log struct {
	file           vfs.File
	end, allocated int64
	// dirty says that bytes past end may be on disk, and must go before anything else is written.
	dirty bool
}

// Create starts an empty log.
func Create(fs vfs.FS, name string) (*Log, error) {
	file, err := fs.Open(name, true)
	if err != nil {
		return nil, err
	}
	if err := fs.Sync(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Log{file: file}, nil
}

// Size returns the length of the records.
func (l *Log) Size() int64 { return l.end }

// Append adds a record durably. If it fails, the record is not in the log.
// Only if the disk also refuses to take it back may a crash bring it to light.
func (l *Log) Append(payload []byte) error {
	if len(payload) > math.MaxInt32 {
		return errors.New("a commit is larger than 2 GiB")
	}
	if err := l.Clean(); err != nil {
		return err
	}
	record := AppendRecord(nil, payload)
	end, allocated := l.end+int64(len(record)), l.allocated
	if end > allocated {
		record, allocated = append(record, make([]byte, growth)...), end+growth
	}
	_, err := l.file.WriteAt(record, l.end)
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		l.dirty = true
		return errors.Join(err, l.Clean())
	}
	l.end, l.allocated = end, allocated
	return nil
}

// Clean removes what a failed Append may have left.
func (l *Log) Clean() error {
	if l.dirty {
		if err := errors.Join(l.file.Truncate(l.end), l.file.Sync()); err != nil {
			return err
		}
		l.allocated, l.dirty = l.end, false
	}
	return nil
}

// Close closes the file.
func (l *Log) Close() error { return errors.Join(l.Clean(), l.file.Close()) }
