package orc

import (
	"math"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
)

// A stripe is some rows, open for one goroutine to read.
type stripe struct {
	*reader
	decompressor
	file      *format.File
	spans     map[streamKey]format.Extent
	encodings []message
	zone      string
}

type streamKey struct{ column, kind uint64 }

func (r *reader) openStripe(a *vector.Arena, f *format.File, group int) *stripe {
	about := r.stripes[group]
	at := about.size(stripeOffset)
	end := at + about.size(stripeIndexLength) + about.size(stripeDataLength)
	footer := parse(r.metadata(a, f, end, about.size(stripeFooterLength)))
	s := &stripe{
		reader: r, decompressor: decompressor{lasting: a}, file: f, spans: map[streamKey]format.Extent{},
		encodings: footer.messages(stripeFooterEncodings), zone: string(footer.last(stripeFooterZone).data),
	}
	for _, m := range footer.messages(stripeFooterStreams) {
		s.spans[streamKey{m.number(streamColumn), m.number(streamKind)}] = format.Extent{Offset: at, Size: m.size(streamLength)}
		at += m.size(streamLength)
		format.Expect(at <= end, "a stream lies past its stripe")
	}
	return s
}

// open returns a stream of a column. One that is left out is empty.
func (s *stripe) open(c *column, kind uint64) *stream {
	return s.stream(&s.decompressor, s.file, s.spans[streamKey{uint64(c.id), kind}])
}

func (s *stripe) encoding(c *column) uint64 {
	format.Expect(c.id < len(s.encodings), "a column has no encoding")
	kind := s.encodings[c.id].number(encodingKind)
	format.Expect(kind <= dictionaryV2, "a column has an unknown encoding")
	return kind
}

func (s *stripe) integers(c *column, kind uint64, signed bool) *runs {
	r := &runs{stream: s.open(c, kind), signed: signed, nextRun: (*runs).runV1}
	if s.encoding(c) >= directV2 {
		r.nextRun = (*runs).runV2
	}
	return r
}

func (r *runs) next(a *vector.Arena, n int) []int64 { return r.read(vector.Make[int64](a, n)) }

// decoder returns the values of a column, with its NULLs.
func (s *stripe) decoder(c *column) format.Decoder {
	values := s.values(c)
	if s.spans[streamKey{uint64(c.id), presentStream}].Size == 0 {
		return values
	}
	present := &runs{stream: s.open(c, presentStream), nextRun: (*runs).bitRun}
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		nulls, count := vector.Make[bool](a, n), 0
		for i, bit := range present.next(a, n) {
			nulls[i], count = bit == 0, count+int(bit)
		}
		return format.Spread(a, values(a, count, format.AmongPresent(nulls, reject)), c.sqlType, nulls)
	}
}

// values returns the values of a column that are present.
func (s *stripe) values(c *column) format.Decoder {
	switch c.kind {
	case booleanKind:
		return numbers(c, &runs{stream: s.open(c, dataStream), nextRun: (*runs).bitRun})
	case byteKind:
		return numbers(c, &runs{stream: s.open(c, dataStream), nextRun: (*runs).byteRun})
	case shortKind, intKind, longKind:
		return numbers(c, s.integers(c, dataStream, true))
	case floatKind:
		return floats[float32](s.open(c, dataStream))
	case doubleKind:
		return floats[float64](s.open(c, dataStream))
	case decimalKind:
		return s.decimals(c)
	case dateKind:
		return s.dates(c)
	case timestampKind, instantKind:
		return s.timestamps(c)
	case listKind, mapKind:
		return s.collections(c)
	case structKind:
		return s.structs(c)
	case unionKind:
		return s.unions(c)
	}
	return s.strings(c)
}

func numbers(c *column, data *runs) format.Decoder {
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		return format.Within(a, vector.OfInts(a, data.next(a, n)), c.sqlType, reject)
	}
}

func floats[T float32 | float64](data *stream) format.Decoder {
	return func(a *vector.Arena, n int, _ format.Rejecter) *vector.Vector {
		stored, v := vector.Make[T](a, n), vector.NewFloats(a, n)
		data.fill(kernel.Reinterpret[byte](stored))
		out := v.Floats()
		for i, x := range stored {
			out[i] = float64(x)
		}
		return v
	}
}

func (s *stripe) decimals(c *column) format.Decoder {
	data, scales := s.open(c, dataStream), s.integers(c, secondaryStream, true)
	return func(a *vector.Arena, n int, reject format.Rejecter) *vector.Vector {
		v := vector.NewWides(a, n)
		for row, scale := range scales.next(a, n) {
			digits, ok := data.wideVarint()
			if !ok {
				reject(row, sqlerr.New(sqlerr.OutOfRange, "the value has more than %d digits", wide.MaxDigits))
			}
			v.Wides[row] = format.Decimal(digits, scale, c.sqlType, row, reject)
		}
		return v.Narrowed(a)
	}
}

// wideVarint reads a zigzag number of any length. It returns false if that takes more than 128 bits.
func (s *stream) wideVarint() (x wide.Int, ok bool) {
	var hi, lo uint64
	ok = true
	for shift, more := uint(0), true; more; shift += 7 {
		b := uint64(s.byte())
		b, more = b&0x7f, b >= 0x80
		lo |= b << shift
		if shift < 64 {
			hi |= b >> (64 - shift)
		} else {
			hi |= b << (shift - 64)
		}
		ok = ok && (shift <= 121 || b>>(128-min(shift, 128)) == 0)
	}
	sign := -(lo & 1)
	return wide.Int{Hi: int64(hi>>1 ^ sign), Lo: (lo>>1 | hi<<63) ^ sign}, ok
}

func (s *stripe) strings(c *column) format.Decoder {
	lengths := s.integers(c, lengthStream, false)
	if encoding := s.encoding(c); encoding == direct || encoding == directV2 {
		data := s.open(c, dataStream)
		return func(a *vector.Arena, n int, _ format.Rejecter) *vector.Vector {
			return readStrings(a, n, lengths, data)
		}
	}
	size := s.encodings[c.id].size(encodingDictionarySize)
	format.Expect(size <= math.MaxInt32, "a dictionary is too large")
	entries, codes := readStrings(s.lasting, int(size), lengths, s.open(c, dictionaryStream)), s.integers(c, dataStream, false)
	return func(a *vector.Arena, n int, _ format.Rejecter) *vector.Vector {
		rows := vector.Make[int32](a, n)
		for i, code := range codes.next(a, n) {
			format.Expect(uint64(code) < uint64(size), "a code is not in its dictionary")
			rows[i] = int32(code)
		}
		return entries.Take(a, a.Pick(rows))
	}
}

// readStrings takes memory only as the streams prove to have the bytes.
func readStrings(a *vector.Arena, n int, lengths *runs, data *stream) *vector.Vector {
	offsets, total := vector.Zeroed[uint32](a, min(n, vector.BatchRows)+1)[:1], 0
	for buffer := vector.Make[int64](a, min(n, vector.BatchRows)); len(offsets) <= n; {
		part := lengths.read(buffer[:min(len(buffer), n+1-len(offsets))])
		offsets = vector.Reserve(a, offsets, len(part))
		for _, length := range part {
			format.Expect(uint64(length) <= uint64(format.MaxBatchBytes-total), "its strings are too long")
			total += int(length)
			offsets = append(offsets, uint32(total))
		}
	}
	text := vector.Make[byte](a, min(total, longestChunk))[:0]
	for len(text) < total {
		part := data.some(total - len(text))
		text = append(vector.Reserve(a, text, len(part)), part...)
	}
	return vector.OfOffsets(a, offsets, text, collate.IsASCII(text))
}
