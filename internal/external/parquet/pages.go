package parquet

import (
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/thrift/lib/go/thrift"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

// The IDs of the fields of a page's header, and of the struct within it for each kind of page, from parquet.thrift.
const (
	pageKind, pagePlainSize, pageStoredSize, pageChecksum = 1, 2, 3, 4
	pageV1, pageDictionary, pageV2                        = 5, 7, 8

	anyValues                                        = 1
	dictionaryEncoding                               = 2
	v1Encoding, v1DefinedEncoding, v1RepeatsEncoding = 2, 3, 4
	v2Encoding                                       = 4
	v2DefinedSize, v2RepeatsSize, v2IsCompressed     = 5, 6, 7
)

const longestPage = 256 << 20

type pageHeader struct{ outer, inner numbers }

func (h *pageHeader) kind() file.PageType { return file.PageType(h.outer.of[pageKind]) }
func (h *pageHeader) count() int64        { return int64(h.inner.of[anyValues]) }
func (h *pageHeader) storedSize() int     { return int(h.outer.of[pageStoredSize]) }
func (h *pageHeader) plainSize() int      { return int(h.outer.of[pagePlainSize]) }

func (h *pageHeader) encoding(id int) parquet.Encoding { return parquet.Encoding(h.inner.of[id]) }

func (h *pageHeader) hasLevels() bool {
	return h.kind() == file.PageTypeDataPage || h.kind() == file.PageTypeDataPageV2
}

// peekHeader returns the header of the next page, whose sizes it has checked.
func (c *chunk) peekHeader() *pageHeader {
	if c.next != nil {
		return c.next
	}
	h := &pageHeader{}
	c.headers.each(func(id int16, kind thrift.TType) bool {
		if kind == thrift.STRUCT && (id == pageV1 || id == pageDictionary || id == pageV2) {
			h.inner = c.headers.numbers()
			return true
		}
		return c.headers.number(&h.outer, id, kind)
	})
	isWhole := h.outer.has[pageKind] && h.outer.has[pagePlainSize] && h.outer.has[pageStoredSize]
	format.Expect(isWhole && slices.Min(h.inner.of[:]) >= 0, "the header of a page does not parse")
	stored, plain := h.storedSize(), h.plainSize()
	format.Expect(0 <= stored && int64(stored) <= c.in.Left(), "a page lies past its column")
	format.Expect(0 <= plain && plain <= stored*c.codec.mostGain, "a page is too short for the size that it gives")
	format.Expect(!h.hasLevels() || h.count() <= c.left, "a column has more values than it says")
	if max(stored, plain) > longestPage {
		panic(sqlerr.New(sqlerr.LimitExceeded, "file %q has a page that is longer than %d MiB", c.fileName, longestPage>>20))
	}
	c.next = h
	return h
}

// loadPage reads the next page, which may be one with no levels.
func (c *chunk) loadPage() {
	format.Expect(c.left > 0, "a column ends before its row group does")
	h := c.peekHeader()
	c.next = nil
	stored := c.in.Take(h.storedSize())
	if h.outer.has[pageChecksum] && crc32.ChecksumIEEE(stored) != uint32(h.outer.of[pageChecksum]) {
		format.Fail("a page of column %q does not match its checksum", c.column.Path())
	}
	switch h.kind() {
	case file.PageTypeDictionaryPage:
		encoding := h.encoding(dictionaryEncoding)
		isPlain := encoding == parquet.Encodings.Plain || encoding == parquet.Encodings.PlainDict
		format.Expect(c.dictionary == nil && isPlain, "a column has a second dictionary, or one that is not plain")
		c.dictionary = new(*c.plainValues(c.decompress(stored, h.plainSize()))(c.lasting, int(h.count())))
	case file.PageTypeDataPage:
		data := c.decompress(stored, h.plainSize())
		c.repeats, data = c.levelsV1(data, h.encoding(v1RepeatsEncoding), c.column.MaxRepetitionLevel(), int(h.count()))
		c.defined, data = c.levelsV1(data, h.encoding(v1DefinedEncoding), c.column.MaxDefinitionLevel(), int(h.count()))
		c.values, c.inPage = c.valuesOf(h.encoding(v1Encoding), data), h.count()
	case file.PageTypeDataPageV2:
		repeats := int(h.inner.of[v2RepeatsSize])
		levels := repeats + int(h.inner.of[v2DefinedSize])
		format.Expect(levels <= min(len(stored), h.plainSize()), "a page is shorter than its levels")
		c.repeats = hybrid{data: stored[:repeats], width: levelWidth(c.column.MaxRepetitionLevel())}
		c.defined = hybrid{data: stored[repeats:levels], width: levelWidth(c.column.MaxDefinitionLevel())}
		data := stored[levels:]
		if !h.inner.has[v2IsCompressed] || h.inner.of[v2IsCompressed] != 0 {
			data = c.decompress(data, h.plainSize()-levels)
		}
		c.values, c.inPage = c.valuesOf(h.encoding(v2Encoding), data), h.count()
	}
}

func (c *chunk) decompress(stored []byte, size int) []byte {
	plain := stored
	if c.codec.decode != nil && len(stored) > 0 {
		c.plain = format.Resize(c.lasting, c.plain, size)
		plain = must(c.codec.decode(c.plain[:size:size], stored))
	}
	format.Expect(len(plain) == size, "a page does not have the size that it gives")
	return plain
}

func levelWidth(highest int16) int { return bits.Len16(uint16(highest)) }

// levelsV1 returns one kind of levels in a page of version 1, and what follows them.
func (c *chunk) levelsV1(data []byte, encoding parquet.Encoding, highest int16, count int) (hybrid, []byte) {
	width := levelWidth(highest)
	switch {
	case highest == 0:
		return hybrid{}, data
	case encoding == parquet.Encodings.RLE:
		runs, rest := lengthPrefixed(data)
		return hybrid{data: runs, width: width}, rest
	}
	// The old BIT_PACKED goes from the high bit down.
	size := (count*width + 7) / 8
	format.Expect(encoding == parquet.Encodings.BitPacked && size <= len(data), "the levels of a page do not parse")
	packed := vector.Zeroed[byte](c.lasting, size)
	for from := range count * width {
		to := from - from%width + width - 1 - from%width
		packed[to/8] |= data[from/8] >> (7 - from%8) & 1 << (to % 8)
	}
	return hybrid{width: width, packed: packed, left: count}, data[size:]
}
