package formatfn

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// digits is a number as text: 0.digits × 10^point.
type digits struct {
	negative bool
	text     []byte
	point    int
	// float is the number, if it is one.
	float *float64
}

// digitsAt reads a row of numbers, using buf. Like .NET, it keeps 15 digits of a float.
func digitsAt(buf []byte, v *vector.Vector, t types.Type, row int) digits {
	if !t.IsFloat() {
		x := v.Wide(row)
		text := x.Abs().Append(buf, 0)
		return digits{negative: x.Sign() < 0, text: text, point: len(text) - t.Scale}
	}
	significant := 15
	if t.Kind == types.KindReal {
		significant = 7
	}
	d := floatDigits(buf, v.Floats()[row], significant)
	d.float = &v.Floats()[row]
	return d
}

// floatDigits reads so many significant digits of x, using buf.
func floatDigits(buf []byte, x float64, significant int) digits {
	precision := significant - 1
	text := strconv.AppendFloat(buf, math.Abs(x), 'e', precision, 64)
	exponent, _ := strconv.Atoi(string(text[precision+3:]))
	text[1] = text[0]
	return digits{negative: x < 0, text: text[1 : precision+2], point: exponent + 1}
}

// round keeps so many places, halves away from zero, and drops the zeros at the end.
func (d *digits) round(places int) {
	if keep := d.point + places; keep < len(d.text) {
		up := keep >= 0 && d.text[keep] >= '5'
		d.text = d.text[:max(keep, 0)]
		if up {
			d.increment()
		}
	}
	if d.text = bytes.TrimRight(d.text, "0"); len(d.text) == 0 {
		d.negative, d.point = false, 0
	}
}

func (d *digits) increment() {
	if d.text = bytes.TrimRight(d.text, "9"); len(d.text) == 0 {
		d.text, d.point = append(d.text, '0'), d.point+1
	}
	d.text[len(d.text)-1]++
}

// at returns the digit for a power of ten.
func (d *digits) at(power int) byte {
	if i := d.point - 1 - power; i >= 0 && i < len(d.text) {
		return d.text[i]
	}
	return '0'
}

// A picture has a place for each digit of a number, and text between them.
type picture struct {
	// whole and places have the text that comes before each digit.
	whole, places           []string
	beforePoint, suffix     string
	leastWhole, leastPlaces int
	point, comma            string // an empty comma groups nothing
	shift                   int    // a power of ten to multiply by
}

// newPicture returns that of a plain number with so many places.
func newPicture(places int, point, comma string) *picture {
	return &picture{whole: []string{""}, places: make([]string, places), leastWhole: 1, leastPlaces: places, point: point, comma: comma}
}

// around puts the picture in place of the n of a pattern.
func (p picture) around(pattern string) *picture {
	var prefix string
	prefix, p.suffix, _ = strings.Cut(pattern, "n")
	p.whole = []string{prefix}
	return &p
}

func (p *picture) prepare(d *digits) {
	d.point += p.shift
	d.round(len(p.places))
}

// append writes a prepared number, without its sign.
func (p *picture) append(dst []byte, d *digits) []byte {
	shown := max(d.point, p.leastWhole)
	if len(p.whole) > 0 {
		dst = append(dst, p.whole[0]...)
	} else {
		dst = append(dst, p.beforePoint...)
	}
	for power := max(shown, len(p.whole)) - 1; power >= 0; power-- {
		if place := len(p.whole) - 1 - power; place > 0 {
			dst = append(dst, p.whole[place]...)
		}
		if power < shown {
			dst = append(dst, d.at(power))
			if power > 0 && power%3 == 0 {
				dst = append(dst, p.comma...)
			}
		}
	}
	if len(p.whole) > 0 {
		dst = append(dst, p.beforePoint...)
	}
	places := max(len(d.text)-d.point, p.leastPlaces)
	if places > 0 {
		dst = append(dst, p.point...)
	}
	for i, text := range p.places {
		dst = append(dst, text...)
		if i < places {
			dst = append(dst, d.at(-1-i))
		}
	}
	return append(dst, p.suffix...)
}

// appendSigned rounds and writes a number.
func (p *picture) appendSigned(dst []byte, d digits) []byte {
	p.prepare(&d)
	if d.negative {
		dst = append(dst, '-')
	}
	return p.append(dst, &d)
}
