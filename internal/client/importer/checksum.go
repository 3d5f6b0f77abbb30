package importer

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"mppd/internal/external/pgcopy"
	"mppd/internal/sql/dialect"
)

// Format is the form of COPY in which a source gives its rows, and the dialect of its statements.
type Format struct {
	dialect dialect.Dialect
	name    string
	header  int // bytes
	// measure returns the size of the row at the start of data, or zero if that has no whole row.
	measure func(data []byte) int
}

var (
	textFormat   = Format{dialect.Synapse, "text", 0, func(data []byte) int { return bytes.IndexByte(data, '\n') + 1 }}
	binaryFormat = Format{dialect.Postgres, "binary", len(pgcopy.Header), pgcopy.RowSize}
)

// A checksum is the same for two tables with the same rows.
type checksum struct {
	rows int64
	sum  uint64
}

func (c checksum) String() string {
	return fmt.Sprintf("%s, checksum %016x", countOf(c.rows, "row"), c.sum)
}

// A summer takes the checksum of what is written to it, in pieces of any size.
type summer struct {
	checksum
	measure  func(data []byte) int
	skip     int
	rest     []byte // the start of a row
	progress *atomic.Int64
}

func (f Format) newSummer(progress *atomic.Int64) *summer {
	progress.Store(0)
	return &summer{measure: f.measure, skip: f.header, progress: progress}
}

func (s *summer) Write(piece []byte) (int, error) {
	skipped := min(s.skip, len(piece))
	data := piece[skipped:]
	s.skip -= skipped
	if len(s.rest) > 0 {
		s.rest = append(s.rest, data...)
		data = s.rest
	}
	for size := s.measure(data); size > 0; size = s.measure(data) {
		s.rows++
		s.sum += xxh3.Hash(data[:size])
		data = data[size:]
	}
	if len(data) != len(s.rest) {
		s.rest = append(s.rest[:0], data...)
	}
	s.progress.Store(s.rows)
	return len(piece), nil
}
