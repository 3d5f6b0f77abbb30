package orc

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// A compressed stream is chunks. Each starts with three bytes, little-endian: twice its length, plus one if it is stored plain.
const (
	chunkHeader  = 3
	longestChunk = 1 << 23
	plainChunk   = 64 << 10 // how much of an uncompressed stream is read at a time
	longestWhole = 1 << 28  // of a footer
)

// A stream gives the plain bytes of a part of the file. To read past its end is to find the file damaged.
type stream struct {
	*decompressor
	compression uint64
	in          *format.Cursor
	chunk, rest []byte
}

// A decompressor is shared by the streams that one goroutine reads.
type decompressor struct {
	lasting *vector.Arena // for buffers and dictionaries
	plain   []byte
	inflate io.ReadCloser
}

func (r *reader) stream(d *decompressor, f *format.File, e format.Extent) *stream {
	return &stream{decompressor: d, compression: r.compression, in: f.Cursor(d.lasting, e)}
}

func (s *stream) nextChunk() {
	format.Expect(s.in.Left() > 0, "a stream ends too soon")
	if s.compression == uncompressed {
		s.rest = s.in.Take(int(min(s.in.Left(), plainChunk)))
		return
	}
	header := s.in.Take(chunkHeader)
	isPlain := header[0]&1 == 1
	s.rest = s.in.Take(chunkLength(header))
	if !isPlain { // a chunk does not give its plain length, so one buffer that all streams share finds it
		s.plain = s.decompress(s.plain[:0], s.rest)
		s.chunk = append(vector.Reserve(s.lasting, s.chunk[:0], len(s.plain)), s.plain...)
		s.rest = s.chunk
	}
}

func chunkLength(header []byte) int {
	return int(header[0])>>1 | int(header[1])<<7 | int(header[2])<<15
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(longestChunk))
})

func (s *stream) decompress(dst, stored []byte) (plain []byte) {
	var err error
	switch s.compression {
	case zlib:
		plain, err = s.inflated(dst, stored)
	case snappyBlocks:
		size, _ := snappy.DecodedLen(stored)
		format.Expect(size <= longestChunk, "a chunk is too long")
		plain, err = snappy.Decode(dst[:cap(dst)], stored)
	case lz4Blocks:
		// A block does not give its plain length.
		for room := max(cap(dst), plainChunk); plain == nil || err != nil && room <= 2*longestChunk; room *= 2 {
			var size int
			dst = slices.Grow(dst, room)
			size, err = lz4.UncompressBlock(stored, dst[:room])
			plain = dst[:size]
		}
	default:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			plain, err = decoder.DecodeAll(stored, dst)
		}
	}
	format.Check(err)
	format.Expect(len(plain) <= longestChunk, "a chunk is too long")
	return plain
}

func (d *decompressor) inflated(dst, stored []byte) ([]byte, error) {
	if resetter, ok := d.inflate.(flate.Resetter); ok {
		format.Check(resetter.Reset(bytes.NewReader(stored), nil))
	} else {
		d.inflate = flate.NewReader(bytes.NewReader(stored))
	}
	plain := bytes.NewBuffer(dst)
	_, err := plain.ReadFrom(io.LimitReader(d.inflate, longestChunk+1))
	return plain.Bytes(), err
}

func (s *stream) byte() byte {
	for len(s.rest) == 0 {
		s.nextChunk()
	}
	b := s.rest[0]
	s.rest = s.rest[1:]
	return b
}

// some returns the next bytes: at least one, and at most so many.
func (s *stream) some(most int) []byte {
	for len(s.rest) == 0 {
		s.nextChunk()
	}
	part := s.rest[:min(most, len(s.rest))]
	s.rest = s.rest[len(part):]
	return part
}

func (s *stream) fill(dst []byte) {
	for len(dst) > 0 {
		dst = dst[copy(dst, s.some(len(dst))):]
	}
}

func (s *stream) varint() (x uint64) {
	for shift := 0; ; shift += 7 {
		b := s.byte()
		format.Expect(shift < 64, "a number is too long")
		x |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return x
		}
	}
}

func (s *stream) all() (data []byte) {
	for s.in.Left() > 0 {
		s.nextChunk()
		data = append(vector.Reserve(s.lasting, data, len(s.rest)), s.rest...)
		format.Expect(len(data) <= longestWhole, "a footer is too long")
	}
	return data
}
