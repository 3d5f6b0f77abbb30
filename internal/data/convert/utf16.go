package convert

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// AppendUTF16 writes text as little-endian UTF-16. It needs room for twice the text's bytes.
func AppendUTF16(dst, text []byte) []byte {
	const highBits = 0x80808080
	order, at := binary.LittleEndian, len(dst)
	dst = slices.Grow(dst, 2*len(text))[:at+2*len(text)]
	for len(text) > 0 {
		if len(text) >= 4 && order.Uint32(text)&highBits == 0 {
			four := uint64(order.Uint32(text))
			four = (four | four<<16) & 0x0000ffff0000ffff
			order.PutUint64(dst[at:], (four|four<<8)&0x00ff00ff00ff00ff)
			text, at = text[4:], at+8
			continue
		}
		r, size := utf8.DecodeRune(text)
		if first, second := utf16.EncodeRune(r); first != utf8.RuneError {
			order.PutUint16(dst[at:], uint16(first))
			r, at = second, at+2
		}
		order.PutUint16(dst[at:], uint16(r))
		text, at = text[size:], at+2
	}
	return dst[:at]
}

// AppendFromUTF16 is the inverse of AppendUTF16. Half a pair becomes U+FFFD, and a last odd byte is a unit by itself.
func AppendFromUTF16(dst, data []byte) []byte {
	const beyondASCII = 0xff80ff80ff80ff80
	order := binary.LittleEndian
	for len(data) >= 2 {
		if len(data) >= 8 && order.Uint64(data)&beyondASCII == 0 {
			dst, data = append(dst, data[0], data[2], data[4], data[6]), data[8:]
			continue
		}
		r, size := rune(order.Uint16(data)), 2
		if utf16.IsSurrogate(r) && len(data) >= 4 {
			if whole := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); whole != utf8.RuneError {
				r, size = whole, 4
			}
		}
		dst, data = utf8.AppendRune(dst, r), data[size:]
	}
	if len(data) > 0 {
		dst = utf8.AppendRune(dst, rune(data[0]))
	}
	return dst
}
