package packet

import (
	"encoding/binary"
	"math"
	"unicode/utf16"

	"mppd/internal/data/convert"
)

// Fields is the unread part of a message. To read past its end is a panic, for sqlerr.Recover.
type Fields []byte

// Bytes reads n bytes.
func (f *Fields) Bytes(n int) []byte {
	if n < 0 || n > len(*f) {
		panic(Malformed("a message ends in the middle of a field"))
	}
	data := (*f)[:n:n]
	*f = (*f)[n:]
	return data
}

// Byte reads one.
func (f *Fields) Byte() byte { return f.Bytes(1)[0] }

// Uint16 reads two.
func (f *Fields) Uint16() uint16 { return binary.LittleEndian.Uint16(f.Bytes(2)) }

// Uint32 reads four.
func (f *Fields) Uint32() uint32 { return binary.LittleEndian.Uint32(f.Bytes(4)) }

// Text reads so many units of UTF-16.
func (f *Fields) Text(units int) string {
	return string(convert.AppendFromUTF16(nil, f.Bytes(2*units)))
}

// Name reads text that follows its length in one byte.
func (f *Fields) Name() string { return f.Text(int(f.Byte())) }

// AppendName writes text after its length in one byte, cutting it short if need be.
func AppendName(dst []byte, name string) []byte {
	data := encodeAtMost(name, math.MaxUint8)
	return append(append(dst, byte(len(data)/2)), data...)
}

// AppendText writes at most so many units of text, after their number in two bytes.
func AppendText(dst []byte, text string, most int) []byte {
	data := encodeAtMost(text, most)
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(data)/2)), data...)
}

func encodeAtMost(text string, units int) []byte {
	const secondOfPair = 0xdc00
	data := convert.AppendUTF16(nil, []byte(text))
	if len(data) <= 2*units {
		return data
	}
	if next := rune(binary.LittleEndian.Uint16(data[2*units:])); utf16.IsSurrogate(next) && next >= secondOfPair {
		units--
	}
	return data[:2*units]
}
