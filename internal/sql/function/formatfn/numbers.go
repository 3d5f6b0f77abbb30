package formatfn

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("STR").
		Does("Writes a number right-aligned in a width, by default 10, with so many places. One that does not fit gives stars.",
			"STR(3.14159, 4, 2)", "3.14").
		On("float, [integer], [integer]", aText, str)
}

// A numberFormat writes a number, whose digits it may change.
type numberFormat func(dst []byte, d digits) []byte

// printNumbers prints the first argument in each row's format, or gives NULL where that is nil.
func printNumbers(c *function.Call, formatAt func(row int) numberFormat) (*vector.Vector, error) {
	buf := vector.Make[byte](c.Arena, 64)[:0]
	return c.Texts(func(w *vector.TextWriter, i int) {
		switch format := formatAt(i); {
		case format == nil:
			c.Null(i)
			w.Add(nil)
		case c.Types[0].IsFloat() && !kernel.IsFinite(c.Args[0].Floats()[i]):
			w.End(convert.AppendNotFinite(w.Room(64), c.Args[0].Floats()[i]))
		default:
			w.End(format(w.Room(64), digitsAt(buf, c.Args[0], c.Types[0], i)))
		}
	})
}

func formatNumbers(c *function.Call) (*vector.Vector, error) {
	return printNumbers(c, func(row int) numberFormat { return formatAt(c, row, dotnetNumber) })
}

// dotnetNumber returns nil for an invalid format.
func dotnetNumber(format string, c *culture, t types.Type) numberFormat {
	if format == "" {
		format = "G"
	}
	letter := format[0] | 0x20
	precision, err := strconv.ParseUint(format[1:], 10, 7)
	if letter < 'a' || letter > 'z' || err != nil && len(format) > 1 {
		return customNumber(format, c)
	}
	given := func(otherwise int) int {
		if len(format) == 1 {
			return otherwise
		}
		return int(precision)
	}
	p := newPicture(given(2), c.point, c.comma)
	switch {
	case letter == 'c':
		return sections(p.around(c.money), p.around(c.debt))
	case letter == 'e':
		return scientific(newPicture(given(6), c.point, ""), format[0], 3)
	case letter == 'x' && t.IsInteger():
		return hexadecimal(format[0], given(0), t)
	case letter == 'd' && t.IsInteger():
		p = &picture{leastWhole: max(given(1), 1)}
	case letter == 'f':
		p.comma = ""
	case letter == 'p':
		p.shift, p.suffix = 2, c.percent
	case letter == 'g' || letter == 'r':
		return general(given(0), c, t)
	case letter != 'n':
		return nil
	}
	return p.appendSigned
}

// general keeps so many significant digits, or with zero all.
func general(significant int, c *culture, t types.Type) numberFormat {
	plain, exponential := newPicture(64, c.point, ""), newPicture(64, c.point, "")
	plain.leastPlaces, exponential.leastPlaces = 0, 0
	if significant == 0 && t.IsExact() {
		plain.leastPlaces = t.Scale
		return plain.appendSigned
	} else if significant == 0 {
		significant = 15
	}
	withExponent := scientific(exponential, 'E', 2)
	return func(dst []byte, d digits) []byte {
		d.round(significant - d.point)
		if d.point > significant || d.point < -3 {
			return withExponent(dst, d)
		}
		return plain.appendSigned(dst, d)
	}
}

func scientific(mantissa *picture, e byte, exponentDigits int) numberFormat {
	exponent := item{width: exponentDigits}
	return func(dst []byte, d digits) []byte {
		d.round(len(mantissa.places) + 1 - d.point)
		power, sign := d.point-1, byte('+')
		if len(d.text) == 0 {
			power = 0
		} else if power < 0 {
			power, sign = -power, '-'
		}
		d.point = 1
		return exponent.appendNumber(append(mantissa.appendSigned(dst, d), e, sign), power)
	}
}

func hexadecimal(verb byte, width int, t types.Type) numberFormat {
	_, most := t.Range()
	template := "%0*" + string(verb)
	return func(dst []byte, d digits) []byte {
		x, _ := strconv.ParseUint(string(d.text), 10, 64)
		if d.negative {
			x = -x & (uint64(most)<<1 | 1)
		}
		return fmt.Appendf(dst, template, width, x)
	}
}

// sections chooses among pictures for positive numbers, negative ones and zero.
func sections(pictures ...*picture) numberFormat {
	return func(dst []byte, d digits) []byte {
		p := pictures[0]
		if d.negative {
			p = pictures[1]
		}
		p.prepare(&d)
		if len(d.text) == 0 {
			p = pictures[2%len(pictures)]
		}
		return p.append(dst, &d)
	}
}

func customNumber(format string, c *culture) numberFormat {
	first, rest := customPicture(format, c)
	exponent := strings.TrimLeft(rest, "Ee+-")
	if rest != "" && rest[0] != ';' {
		return scientific(first, rest[0], strings.Count(exponent, "0"))
	}
	if len(rest) <= 1 {
		return first.appendSigned
	}
	negative, rest := customPicture(rest[1:], c)
	if len(rest) <= 1 {
		return sections(first, negative)
	}
	zero, _ := customPicture(rest[1:], c)
	return sections(first, negative, zero)
}

// customPicture reads up to a semicolon or an exponent.
func customPicture(format string, c *culture) (p *picture, rest string) {
	p = &picture{point: c.point}
	var pending, text string
	commas, pastPoint := 0, false
	for format != "" && format[0] != ';' && !isExponent(format) {
		switch b := format[0]; {
		case (b == '0' || b == '#') && pastPoint:
			p.places, pending = append(p.places, pending), ""
			if b == '0' {
				p.leastPlaces = len(p.places)
			}
		case b == '0' || b == '#':
			if commas > 0 && len(p.whole) > 0 {
				p.comma = c.comma
			}
			p.whole, pending, commas = append(p.whole, pending), "", 0
			if b == '0' || p.leastWhole > 0 {
				p.leastWhole++
			}
		case b == '.' && !pastPoint:
			p.beforePoint, pending, pastPoint = pending, "", true
		case b == ',':
			commas++
		case b == '%':
			p.shift, pending = p.shift+2, pending+"%"
		default:
			text, format = takeLiteral(format)
			pending += text
			continue
		}
		format = format[1:]
	}
	p.suffix, p.shift = pending, p.shift-3*commas // commas after the last whole digit divide by a thousand
	return p, format
}

func isExponent(format string) bool {
	return format[0]|0x20 == 'e' && strings.HasPrefix(strings.TrimLeft(format[1:], "+-"), "0")
}

func str(c *function.Call) (*vector.Vector, error) {
	const widest, mostPlaces, significant = 8000, 16, 17
	var pictures [mostPlaces + 1]*picture
	buf := vector.Make[byte](c.Arena, 64)[:0]
	return c.Texts(func(w *vector.TextWriter, i int) {
		width, places := c.IntArg(1, i, 10), min(c.IntArg(2, i, 0), mostPlaces)
		if width < 1 || width > widest || places < 0 {
			c.Null(i)
			w.Add(nil)
			return
		}
		dst := w.Room(int(width) + 64)
		for ; places >= 0; places-- { // places give way to the whole part
			if pictures[places] == nil {
				pictures[places] = newPicture(int(places), ".", "")
			}
			var all []byte
			if x := c.Args[0].Floats()[i]; kernel.IsFinite(x) {
				all = pictures[places].appendSigned(dst, floatDigits(buf, x, significant))
			} else {
				all = convert.AppendNotFinite(dst, x)
			}
			if spare := len(dst) + int(width) - len(all); spare >= 0 {
				w.End(padAt(all, len(dst), spare))
				return
			}
		}
		w.Add(bytes.Repeat([]byte("*"), int(width)))
	})
}

// padAt inserts so many spaces.
func padAt(text []byte, at, count int) []byte {
	const spaces = "                "
	for ; count > 0; count -= len(spaces) {
		text = slices.Insert(text, at, []byte(spaces)[:min(count, len(spaces))]...)
	}
	return text
}
