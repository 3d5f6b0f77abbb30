package vector

import "mppd/internal/data/collate"

// TextWriter makes a vector of ClassBytes a row at a time. For each row, call
// Room, append to what it returns, and pass the result to End.
type TextWriter struct {
	arena   *Arena
	offsets []uint32
	data    []byte
}

// NewTextWriter returns a writer of n rows that expects about size bytes in all.
func NewTextWriter(a *Arena, n, size int) TextWriter {
	offsets := Make[uint32](a, n+1)
	offsets[0] = 0
	return TextWriter{a, offsets[:1], Make[byte](a, size)[:0]}
}

// Room returns the text so far, with room for size more bytes.
func (w *TextWriter) Room(size int) []byte {
	if len(w.data)+size > cap(w.data) {
		checkTextSize(len(w.data) + size)
		w.data = Reserve(w.arena, w.data, size)
	}
	return w.data
}

// End finishes a row, given the result of Room with the row appended.
func (w *TextWriter) End(data []byte) {
	w.data, w.offsets = data, append(w.offsets, uint32(len(data)))
}

// Write adds to a row, and leaves it open.
func (w *TextWriter) Write(part []byte) {
	end := len(w.data) + len(part)
	if end+shortText > cap(w.data) {
		w.Room(len(part) + shortText)
	}
	copySpan(w.data[len(w.data):cap(w.data)], part[:cap(part)], len(part))
	w.data = w.data[:end]
}

// Add writes a row, or the last part of one.
func (w *TextWriter) Add(row []byte) {
	w.Write(row)
	w.End(w.data)
}

// Vector returns the rows.
func (w *TextWriter) Vector() *Vector {
	return OfOffsets(w.arena, w.offsets, w.data, collate.IsASCII(w.data))
}

// CharOffset returns the byte offset of character n of text, or its length if it has fewer.
func CharOffset(text []byte, n int64, ascii bool) int {
	if ascii || n >= int64(len(text)) {
		return int(min(n, int64(len(text))))
	}
	if collate.IsASCII(text[:n+1]) {
		return int(n)
	}
	for i, b := range text {
		if b&0xc0 != 0x80 { // not a continuation byte
			if n == 0 {
				return i
			}
			n--
		}
	}
	return len(text)
}

// Extend adds size bytes to a row, to be filled in, and leaves it open.
func (w *TextWriter) Extend(size int) []byte {
	w.data = w.Room(size)[:len(w.data)+size]
	return w.data[len(w.data)-size:]
}
