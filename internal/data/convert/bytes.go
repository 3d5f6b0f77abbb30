package convert

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"unicode/utf8"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

func (j *job) toText() *vector.Vector {
	text := j.in
	if !j.From.IsText() {
		printer := castPrinter(j.in, j.From, j.To)
		if j.Rules.For(j.From, j.To)&StarIfTooWide != 0 {
			printer = starIfWider(printer, j.To.Length)
		}
		text = Print(j.arena, j.in, printer)
	}
	if !text.ASCII && !j.IsUTF8 && (j.Mode == Input || j.From.IsBinary()) {
		for i := range text.Len {
			if !utf8.Valid(text.Bytes(i)) {
				j.fail(i, notUTF8)
			}
		}
	}
	if j.To.IsJSON() {
		return j.toJSON(text)
	}
	return j.resize(text, ' ')
}

// resize cuts or pads each row to the target's length.
func (j *job) resize(v *vector.Vector, pad byte) *vector.Vector {
	length, bytewise := j.To.Length, v.ASCII || j.To.IsBinary()
	if length == 0 {
		return v
	}
	isWhole := j.From.IsNumber() || j.From.Kind == types.KindUUID && j.has(FewSpellings)
	mayCut := j.Mode <= Try && (!isWhole || j.To.IsBinary())
	out := vector.NewSpans(j.arena, v, v.Len)
	for i, start := range v.Starts {
		row := v.Bytes(i)
		keep := vector.CharOffset(row, int64(length), bytewise)
		if keep < len(row) && !mayCut && (pad != ' ' || len(bytes.TrimLeft(row[keep:], " ")) > 0) {
			j.fail(i, tooLong)
		}
		out.Starts[i], out.Ends[i] = start, start+uint32(keep)
	}
	if j.To.Kind != types.KindChar && j.To.Kind != types.KindBinary {
		return out
	}
	w, padding := vector.NewTextWriter(j.arena, v.Len, v.Len*length), bytes.Repeat([]byte{pad}, length)
	for i := range v.Len {
		row := out.Bytes(i)
		have := len(row)
		if !bytewise {
			have = min(utf8.RuneCount(row), length)
		}
		w.End(append(append(w.Room(len(row)+length), row...), padding[have:]...))
	}
	return w.Vector()
}

func (j *job) toBinary() *vector.Vector {
	in := j.in
	switch {
	case j.From.IsInteger():
		size := integerSize(j.From)
		if j.To.Kind == types.KindBinary || 0 < j.To.Length && j.To.Length < size {
			size = j.To.Length // numbers are cut and padded on the left
		}
		in = Print(j.arena, in, func(dst []byte, i int) []byte {
			digits := binary.BigEndian.AppendUint64(nil, uint64(j.in.Ints[i]))[8-min(size, integerSize(j.From)):]
			return append(append(dst, make([]byte, size-len(digits))...), digits...)
		})
	case j.From.Kind == types.KindUUID:
		in = Print(j.arena, in, func(dst []byte, i int) []byte { return permute(dst, j.in.Bytes(i), &uuidBinaryOrder) })
	case j.From.IsText() && j.Mode == Input:
		in = Print(j.arena, in, func(dst []byte, i int) []byte {
			dst, f := appendUnescaped(dst, j.in.Bytes(i))
			j.check(i, f)
			return dst
		})
	case j.From.IsText():
		in = Encode(j.arena, in, j.From)
	}
	if j.Mode == Saturate {
		return j.padForComparing(in)
	}
	return j.resize(in, 0)
}

// padForComparing gives each row the target's length by adding or cutting zero bytes. One that needs more stays longer.
func (j *job) padForComparing(v *vector.Vector) *vector.Vector {
	zeros := make([]byte, j.To.Length)
	return Print(j.arena, v, func(dst []byte, i int) []byte {
		row := bytes.TrimRight(v.Bytes(i), "\x00")
		return append(append(dst, row...), zeros[min(len(row), len(zeros)):]...)
	})
}

// Encode returns a flat vector of ClassBytes as SQL Server would store it: nvarchar in UTF-16, and varchar in its code page.
func Encode(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	if !t.IsText() || !t.National && v.ASCII {
		return v
	}
	encode := t.Collation.CodePage().Encode
	if t.National {
		encode = AppendUTF16
	}
	w := vector.NewTextWriter(a, v.Len, 32*v.Len)
	for i := range v.Len {
		text := v.Bytes(i)
		w.End(encode(w.Room(2*len(text)), text))
	}
	out := w.Vector()
	out.Nulls = v.Nulls
	return out
}

// appendUnescaped decodes PostgreSQL's text form of bytea: hex after \x, or octal escapes.
func appendUnescaped(dst, text []byte) ([]byte, failure) {
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		dst, err := hex.AppendDecode(dst, digits)
		if err != nil {
			return dst, malformed
		}
		return dst, converted
	}
	for len(text) > 0 {
		b, size := text[0], 1
		if bytes.HasPrefix(text, []byte(`\\`)) {
			size = 2
		} else if b == '\\' {
			code, err := strconv.ParseUint(string(text[1:min(4, len(text))]), 8, 8)
			b, size = byte(code), 4
			if err != nil || len(text) < size {
				return dst, malformed
			}
		}
		dst, text = append(dst, b), text[size:]
	}
	return dst, converted
}

func integerSize(t types.Type) int { return 1 << max(int(t.Kind)-int(types.KindTinyInt), 0) }

// bigEndian reads the last bytes of data as an integer of type t.
func bigEndian(data []byte, t types.Type) (x int64) {
	size := integerSize(t)
	for _, b := range data[max(len(data)-size, 0):] {
		x = x<<8 | int64(b)
	}
	spare := 64 - 8*size
	if size > 1 {
		x = x << spare >> spare
	}
	return x
}
