package datatype

import (
	"encoding/binary"

	"mppd/internal/data/collate"
	"mppd/internal/wire/tds/packet"
)

// A collation is five bytes: a Windows locale in 20 bits, flags, and the number of one of SQL Server's old sort orders or zero.
// A client needs only the code page from it, which the sort order gives, or else the locale.
const (
	localeMask    = 1<<20 - 1
	ignoresCase   = 1 << 20
	ignoresAccent = 1 << 21
	ignoresKana   = 1 << 22
	ignoresWidth  = 1 << 23
	byCodePoint   = 1 << 25
	isUTF8        = 1 << 26
	version100    = 2 << 28
)

const (
	english     = 0x409
	westernPage = 1252
	utf8Page    = 65001
)

// locales has one for each code page that a locale implies.
var locales = map[int]uint32{
	westernPage: english, 1250: 0x415, 1251: 0x419, 1253: 0x408, 1254: 0x41f, 1255: 0x40d, 1256: 0x401, 1257: 0x425, 1258: 0x42a,
	874: 0x41e, 932: 0x411, 936: 0x804, 949: 0x412, 950: 0x404,
}

// A sortOrder is one of the collations whose names start with SQL_.
type sortOrder struct {
	page  int
	flags uint32 // of case and accent
}

var sortOrders = map[sortOrder]byte{
	{westernPage, 0}: 51, {westernPage, ignoresCase}: 52, {westernPage, ignoresCase | ignoresAccent}: 54,
	{437, byCodePoint}: 30, {437, 0}: 31, {437, ignoresCase}: 32, {437, ignoresCase | ignoresAccent}: 34, {437, ignoresAccent}: 31,
	{850, byCodePoint}: 40, {850, 0}: 41, {850, ignoresCase}: 42, {850, ignoresCase | ignoresAccent}: 44, {850, ignoresAccent}: 41,
}

// AppendCollation writes a collation.
func (p Peer) AppendCollation(dst []byte, c collate.Collation) []byte {
	var flags uint32
	if c.IgnoresCase() {
		flags |= ignoresCase
	}
	if c.IgnoresAccents() {
		flags |= ignoresAccent
	}
	if rules := c.Rules(); rules == collate.Binary || rules == collate.Exact {
		flags = byCodePoint
	}
	page := c.CodePage().Number()
	order := sortOrders[sortOrder{page, flags}]
	if flags != byCodePoint {
		flags |= ignoresKana | ignoresWidth
	}
	if page == utf8Page && p.UTF8 {
		flags |= isUTF8 | version100
	}
	locale, ok := locales[page]
	if !ok {
		locale = english
	}
	return append(binary.LittleEndian.AppendUint32(dst, locale|flags), order)
}

// readCollation returns the database's rules, with the code page of the collation that it reads.
func (p Peer) readCollation(f *packet.Fields) collate.Collation {
	word, order := f.Uint32(), f.Byte()
	c, _ := p.Collation.InCodePage(p.codePage(word, order))
	return c
}

func (p Peer) codePage(word uint32, order byte) int {
	if word&isUTF8 != 0 {
		return utf8Page
	}
	for known, number := range sortOrders {
		if number == order {
			return known.page
		}
	}
	for page, locale := range locales {
		if locale == word&localeMask {
			return page
		}
	}
	return p.Collation.CodePage().Number()
}
