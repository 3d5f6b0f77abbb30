package collate

import (
	"cmp"
	"encoding/binary"
)

// Descriptor is a collation as SQL Server tells it to clients: a Windows locale in 20 bits, flags, and the number of
// an old sort order or zero. A client needs only the code page, which the sort order gives, or else the locale.
type Descriptor [5]byte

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

const english = 0x409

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

// Descriptor describes c.
func (c Collation) Descriptor() (d Descriptor) {
	var flags uint32
	if c.IgnoresCase() {
		flags |= ignoresCase
	}
	if c.IgnoresAccents() {
		flags |= ignoresAccent
	}
	if c&linguistic == 0 {
		flags = byCodePoint
	}
	page := c.CodePage().number
	d[4] = sortOrders[sortOrder{page, flags}]
	if c&linguistic != 0 {
		flags |= ignoresKana | ignoresWidth
	}
	if page == utf8Page {
		flags |= isUTF8 | version100
	}
	binary.LittleEndian.PutUint32(d[:], cmp.Or(locales[page], english)|flags)
	return d
}

// Locale returns the number of the Windows locale.
func (d Descriptor) Locale() uint32 { return binary.LittleEndian.Uint32(d[:]) & localeMask }

// WithPageOf returns the rules of c with the code page of a descriptor. If that names none that is known, c stays as it is.
func (c Collation) WithPageOf(d Descriptor) Collation {
	page := c.CodePage().number
	for number, locale := range locales {
		if locale == d.Locale() {
			page = number
		}
	}
	for order, number := range sortOrders {
		if number == d[4] {
			page = order.page
		}
	}
	if binary.LittleEndian.Uint32(d[:])&isUTF8 != 0 {
		page = utf8Page
	}
	c, _ = c.inCodePage(page)
	return c
}
