// Package rcfile reads and writes Hive's RCFiles.
//
//	file   = header, then any mix of sync and group
//	header = "RCF" 01, whether compressed, [codec], count, so many keys and values, marker
//	sync   = -1, the marker again
//	group  = record length, plain key length, stored key length, key, each column's cells
//	key    = rows, then for each column: stored length, plain length, size of lengths, lengths of the cells
//
// The key and each column are compressed apart. A file has neither names nor
// types, so the table's declarations say what its cells mean. Each group is a piece.
package rcfile

import (
	"bytes"
	"io"
	"strconv"

	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/codec"
	"mppd/internal/external/format"
	"mppd/internal/sql/schema"
)

const (
	magic, oldMagic = "RCF\x01", "SEQ\x06"
	columnCountKey  = "hive.io.rcfile.column.number"
	markerSize      = 16
	syncLength      = -1
)

// Format is the format.Format of RCFile.
type Format struct{}

type reader struct {
	*format.File
	request *format.Request
	codec   schema.Codec
	columns int
	marker  []byte

	at, rows int64
}

// Read implements format.Format.
func (Format) Read(f *format.File, q *format.Request) (vector.Stream, error) {
	r := &reader{File: f, request: q}
	r.readHeader()
	return r, q.CheckWidth(f, r.columns)
}

// Width returns how many columns a file has.
func Width(f *format.File) int {
	r := &reader{File: f}
	r.readHeader()
	return r.columns
}

func (r *reader) readHeader() {
	const longestHeader = 1 << 20
	start := r.Bytes(nil, 0, min(r.Size, longestHeader))
	c := &cursor{rest: start}
	kind := string(c.take(int64(len(magic))))
	format.Expect(!c.short && (kind == magic || kind == oldMagic), "it does not start with RCF")
	if kind == oldMagic {
		format.Expect(bytes.HasSuffix(c.text(), []byte("RCFile$KeyBuffer")), "it is a sequence file")
		c.text()
	}
	compressed := c.byte() != 0
	if kind == oldMagic {
		c.byte()
	}
	if compressed {
		r.codec = schema.Codec(c.text())
	}
	for n := c.int32(); n > 0 && !c.short; n-- {
		if key, value := c.text(), c.text(); string(key) == columnCountKey {
			r.columns, _ = strconv.Atoi(string(value))
		}
	}
	r.marker, r.at = bytes.Clone(c.take(markerSize)), int64(len(start)-len(c.rest))
	format.Expect(!c.short && r.columns > 0, "its header is not whole")
}

// next moves past the next bytes of the file, and returns them.
func (r *reader) next(size int64) *cursor {
	r.at += size
	return &cursor{rest: r.Bytes(nil, r.at-size, size)}
}

// A columnBlock is the cells of one column in one group.
type columnBlock struct {
	offset, stored, plain int64
	lengths               []byte
}

// Next implements vector.Stream.
func (r *reader) Next() (vector.Morsel, error) {
	for r.at < r.Size {
		if r.next(4).int32() != syncLength {
			return r.nextGroup(), nil
		}
		format.Expect(bytes.Equal(r.next(markerSize).rest, r.marker), "a sync marker is wrong")
	}
	return nil, nil
}

func (r *reader) nextGroup() vector.Morsel {
	sizes := r.next(8)
	plain, stored := sizes.int32(), sizes.int32()
	key := &cursor{rest: r.decompress(nil, r.next(stored).rest, plain)}
	g := format.Group{File: r.File, First: r.rows, Rows: key.vint()}
	blocks := make([]columnBlock, r.columns)
	for i := range blocks {
		blocks[i] = columnBlock{offset: r.at, stored: key.vint(), plain: key.vint(), lengths: key.take(key.vint())}
		r.at += r.Section(r.at, blocks[i].stored).Size()
	}
	format.Expect(key.isDone() && g.Rows == countCells(blocks[0].lengths), "the key of a group does not parse")
	r.rows += g.Rows
	return func(a *vector.Arena, emit func(*vector.Batch) error) error {
		g.Open = func(i int) (format.Decoder, types.Type) {
			column := r.request.Columns[i]
			format.Expect(g.Rows == countCells(blocks[column.Field].lengths), "a column does not have a cell for each row")
			return decoder(r.cells(a, blocks[column.Field]), r.request.Format.SerDe, column.Type)
		}
		return r.request.ReadGroup(a, g, emit)
	}
}

// decompress takes memory only as the data proves to have the bytes.
func (r *reader) decompress(a *vector.Arena, stored []byte, size int64) []byte {
	const step = 1 << 20
	format.Expect(0 <= size && size <= format.MaxBatchBytes, "a group is too large")
	plain := stored
	if r.codec != "" && len(stored) > 0 {
		in, err := codec.NewReader(r.codec, bytes.NewReader(stored))
		format.Check(err)
		for plain = nil; int64(len(plain)) < size; {
			var more []byte
			plain, more = vector.Extend(a, plain, min(step, int(size)-len(plain)))
			_, err := io.ReadFull(in, more)
			format.Check(err)
		}
		surplus, err := io.Copy(io.Discard, io.LimitReader(in, 1)) // which tests the checksum too
		format.Check(err)
		size -= surplus
	}
	format.Expect(int64(len(plain)) == size, "a group does not have the length that it gives")
	return plain
}

// cellLengths reads lengths, among which a negative number n repeats the last one ^n more times.
type cellLengths struct {
	cursor
	length, repeats int64
}

func (l *cellLengths) nextRun() {
	if n := l.vint(); n >= 0 {
		l.length, l.repeats = n, 1
	} else {
		l.repeats = ^n
	}
	format.Expect(!l.short && l.repeats < 1<<31, "the lengths of a column do not parse")
}

func countCells(lengths []byte) (cells int64) {
	for l := (cellLengths{cursor: cursor{rest: lengths}}); len(l.rest) > 0; cells += l.repeats {
		l.nextRun()
	}
	return cells
}

// cells returns a function that gives the next cells of a block.
func (r *reader) cells(lasting *vector.Arena, block columnBlock) func(a *vector.Arena, n int) *vector.Vector {
	data := r.decompress(lasting, r.Bytes(lasting, block.offset, block.stored), block.plain)
	l, at, ascii := cellLengths{cursor: cursor{rest: block.lengths}}, int64(0), collate.IsASCII(data)
	return func(a *vector.Arena, n int) *vector.Vector {
		offsets := vector.Make[uint32](a, n+1)
		offsets[0] = uint32(at)
		for i := range n {
			for l.repeats == 0 {
				l.nextRun()
			}
			format.Expect(l.length <= block.plain-at, "a cell lies past its column")
			at, l.repeats = at+l.length, l.repeats-1
			offsets[i+1] = uint32(at)
		}
		format.Expect(len(l.rest) > 0 || l.repeats > 0 || at == block.plain, "a column is longer than its cells")
		return vector.OfOffsets(a, offsets, data, ascii)
	}
}
