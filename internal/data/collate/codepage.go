package collate

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// CodePage is the bytes that a varchar has in SQL Server. A character that
// the page lacks keeps its UTF-8, where SQL Server would write a question mark.
type CodePage struct {
	number   int
	family   string            // starts the name of a collation with this page
	encoding encoding.Encoding // nil for UTF-8
}

const (
	westernPage = 1252
	utf8Page    = 65001
)

// A page's position here is stored, as a part of Collation.
var codePages = []CodePage{
	{westernPage, "Latin1_General_100", charmap.Windows1252},
	{utf8Page, "Latin1_General_100", nil},
	{1250, "SQL_Latin1_General_CP1250", charmap.Windows1250},
	{1251, "SQL_Latin1_General_CP1251", charmap.Windows1251},
	{1253, "SQL_Latin1_General_CP1253", charmap.Windows1253},
	{1254, "SQL_Latin1_General_CP1254", charmap.Windows1254},
	{1255, "SQL_Latin1_General_CP1255", charmap.Windows1255},
	{1256, "SQL_Latin1_General_CP1256", charmap.Windows1256},
	{1257, "SQL_Latin1_General_CP1257", charmap.Windows1257},
	{1258, "Vietnamese", charmap.Windows1258},
	{437, "SQL_Latin1_General_CP437", charmap.CodePage437},
	{850, "SQL_Latin1_General_CP850", charmap.CodePage850},
	{874, "Thai", charmap.Windows874},
	{932, "Japanese", japanese.ShiftJIS},
	{936, "Chinese_PRC", simplifiedchinese.GBK},
	{949, "Korean_Wansung", korean.EUCKR},
	{950, "Chinese_Taiwan_Stroke", traditionalchinese.Big5},
}

// CodePage returns the collation's code page.
func (c Collation) CodePage() *CodePage { return &codePages[c>>codePageShift] }

// inCodePage returns the rules of c with the code page of a number, if there is one.
func (c Collation) inCodePage(number int) (Collation, bool) {
	position := slices.IndexFunc(codePages, func(p CodePage) bool { return p.number == number })
	return c.Rules() | Collation(max(position, 0))<<codePageShift, position >= 0
}

// Number returns the page's number in Windows.
func (p *CodePage) Number() int { return p.number }

// Has reports whether the page has every character of some text.
func (p *CodePage) Has(text []byte) bool {
	table, ok := p.encoding.(*charmap.Charmap)
	if !ok {
		_, err := cmp.Or(p.encoding, encoding.Nop).NewEncoder().Bytes(text)
		return err == nil
	}
	for _, r := range string(text) {
		if _, ok := encodeByte(table, r); !ok {
			return false
		}
	}
	return true
}

// IsUTF8 reports whether the page leaves all text as it is held.
func (p *CodePage) IsUTF8() bool { return p.encoding == nil }

// Encode appends the bytes of text.
func (p *CodePage) Encode(dst, text []byte) []byte {
	if p.IsUTF8() || IsASCII(text) {
		return append(dst, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		dst, text = p.appendChar(dst, r, text[:size]), text[size:]
	}
	return dst
}

func (p *CodePage) appendChar(dst []byte, r rune, char []byte) []byte {
	if r < utf8.RuneSelf {
		return append(dst, char...)
	}
	if table, ok := p.encoding.(*charmap.Charmap); ok {
		if b, ok := encodeByte(table, r); ok {
			return append(dst, b)
		}
	} else if encoded, err := p.encoding.NewEncoder().Bytes(char); err == nil {
		return append(dst, encoded...)
	}
	return append(dst, char...)
}

// Decode undoes Encode.
func (p *CodePage) Decode(dst, data []byte) []byte {
	if p.IsUTF8() || IsASCII(data) {
		return append(dst, data...)
	}
	table, ok := p.encoding.(*charmap.Charmap)
	if !ok {
		text, _ := p.encoding.NewDecoder().Bytes(data) // it replaces what it cannot read, and never fails
		return append(dst, text...)
	}
	for len(data) > 0 {
		// Western words hardly ever spell valid UTF-8 by chance. Those of other scripts often do.
		r, size := utf8.DecodeRune(data)
		if _, inPage := encodeByte(table, r); size == 1 || inPage || p.number != westernPage {
			r, size = decodeByte(table, data[0]), 1
		}
		dst, data = utf8.AppendRune(dst, r), data[size:]
	}
	return dst
}

// decodeByte takes a byte with no character to be the code point of its number, as Windows does for control codes.
func decodeByte(table *charmap.Charmap, b byte) rune {
	if r := table.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

func encodeByte(table *charmap.Charmap, r rune) (byte, bool) {
	if decodeByte(table, byte(r)) == r {
		return byte(r), true
	}
	return table.EncodeRune(r)
}
