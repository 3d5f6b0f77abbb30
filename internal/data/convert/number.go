package convert

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

func (j *job) toExact() *vector.Vector {
	if out := j.exactQuickly(); out != nil {
		return out
	}
	if out := j.widenQuickly(); out != nil {
		return out
	}
	read, out := j.exactReader(), vector.NewWides(j.arena, j.in.Len)
	for i := range out.Wides {
		out.Wides[i] = (wide.Int{})
		if j.in.IsNull(i) {
			continue
		}
		digits, scale, f := read(i)
		if f == converted {
			out.Wides[i], f = j.fit(digits, scale)
		}
		j.check(i, f)
	}
	return out.Narrowed(j.arena)
}

// rounds reports whether digits that do not fit the target's scale are rounded, and not cut off.
func (j *job) rounds() bool { return !j.To.IsInteger() || j.From.IsMoney() || j.From.IsTimestamp() }

// exactReader returns a function that reads a row as digits×10⁻ˢᶜᵃˡᵉ.
func (j *job) exactReader() func(row int) (wide.Int, int, failure) {
	in := j.in
	switch {
	case j.From.IsText():
		return func(i int) (wide.Int, int, failure) { return j.parseExact(bytes.TrimSpace(in.Bytes(i))) }
	case j.From.IsBinary():
		return func(i int) (wide.Int, int, failure) { return wide.From(bigEndian(in.Bytes(i), j.To)), 0, converted }
	case j.From.IsFloat():
		return func(i int) (wide.Int, int, failure) { return j.exactOfFloat(in.Floats()[i]) }
	case j.From.IsTimestamp():
		return func(i int) (wide.Int, int, failure) { return j.exactOfFloat(daysSince1900(in.Ints[i])) }
	}
	return func(i int) (wide.Int, int, failure) { return j.in.Wide(i), j.From.Scale, converted }
}

func (j *job) parseExact(text []byte) (wide.Int, int, failure) {
	if j.To.IsMoney() {
		text = AppendPlainAmount(nil, text)
	}
	digits, scale, ok := wide.Parse(text)
	switch {
	case !ok && j.readsAsZero(text):
		return wide.Int{}, 0, converted
	case j.refusesSpelling(text):
	case !ok && j.To.Kind == types.KindBit:
		switch string(bytes.ToLower(text)) {
		case "t", "true", "y", "yes", "on":
			return wide.From(1), 0, converted
		case "f", "false", "n", "no", "off":
			return wide.From(0), 0, converted
		}
	case ok && (!j.To.IsInteger() || !bytes.ContainsAny(text, ".eE")):
		return digits, scale, converted
	}
	return digits, 0, malformed
}

// AppendPlainAmount writes an amount of money without its commas, its currency symbol and the blanks before its digits.
func AppendPlainAmount(dst, text []byte) []byte {
	hasSymbol := false
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == '-' || r == '+' {
			dst = append(dst, text[0])
		} else if !hasSymbol && unicode.Is(unicode.Sc, r) {
			hasSymbol = true
		} else if r != ' ' {
			break
		}
		text = text[size:]
	}
	for _, b := range text {
		if b != ',' {
			dst = append(dst, b)
		}
	}
	return dst
}

// exactOfFloat goes by the binary value of f, not by the digits that it is printed with.
func (j *job) exactOfFloat(f float64) (wide.Int, int, failure) {
	if j.To.Kind == types.KindBit {
		return wide.From(int64(kernel.Bit(f != 0))), 0, converted
	}
	if !kernel.IsFinite(f) {
		return wide.Int{}, 0, outOfRange
	}
	digits, ok := wide.FromFloat(f, j.To.Scale, j.rounds())
	if !ok {
		return digits, 0, outOfRange
	}
	return digits, j.To.Scale, converted
}

func floatBits(t types.Type) int {
	if t.Kind == types.KindReal {
		return 32
	}
	return 64
}

func daysSince1900(ticks int64) float64 {
	return float64(ticks-calendar.Day1900*calendar.Day) / float64(calendar.Day)
}

// fit brings digits×10⁻ˢᶜᵃˡᵉ to the target's scale and checks its range.
func (j *job) fit(digits wide.Int, scale int) (wide.Int, failure) {
	if j.To.Kind == types.KindBit {
		return wide.From(int64(kernel.Bit(!digits.IsZero()))), converted
	}
	if scale > 0 && !j.rounds() {
		digits, _ = digits.QuoRem(wide.Pow10(min(scale, wide.MaxDigits)))
		scale = 0
	}
	out, ok := digits.Shift(j.To.Scale - scale)
	switch {
	case ok && j.To.Holds(out):
		return out, converted
	case j.Mode == Saturate:
		out, _ = wide.Pow10(wide.MaxDigits).Mul(wide.From(int64(digits.Sign())))
		return out, converted
	}
	return wide.Int{}, outOfRange
}

func (j *job) toFloat() *vector.Vector {
	in, out := j.in, vector.NewFloats(j.arena, j.in.Len)
	values := out.Floats()
	switch {
	case j.From.IsFloat():
		copy(values, in.Floats())
	case j.From.IsText():
		parsePlainFloats(j.arena, values, in)
		for i, f := range values {
			if in.IsNull(i) {
				values[i] = 0
			} else if math.IsNaN(f) {
				values[i] = j.parseFloat(i)
			}
		}
	case j.From.IsTimestamp():
		for i, ticks := range in.Ints {
			values[i] = daysSince1900(ticks)
		}
	case in.Class == types.ClassInt && j.From.Scale == 0:
		for i, x := range in.Ints {
			values[i] = float64(x)
		}
	case in.Class == types.ClassInt && j.From.Scale <= 22 && -exactInFloat <= in.Min && in.Max <= exactInFloat:
		unit := math.Pow10(j.From.Scale)
		for i, x := range in.Ints {
			values[i] = float64(x) / unit
		}
	default:
		for i := range values {
			values[i] = in.Wide(i).Float(j.From.Scale)
		}
	}
	if j.To.Kind == types.KindReal {
		for i, f := range values {
			values[i] = float64(float32(f))
			if math.IsInf(values[i], 0) && !math.IsInf(f, 0) {
				values[i] = 0
				j.fail(i, outOfRange)
			}
		}
	}
	return out
}

func (j *job) parseFloat(row int) float64 {
	if n, ok := parsePlain(j.in.Bytes(row)); ok {
		return n.float()
	}
	text := bytes.TrimSpace(j.in.Bytes(row))
	f, err := strconv.ParseFloat(string(text), 64)
	switch {
	case err != nil && j.readsAsZero(text):
	case err != nil && errors.Is(err, strconv.ErrRange):
		j.fail(row, outOfRange)
	case err != nil || !kernel.IsFinite(f) && j.Mode != Input || isGoSyntax(text):
		j.fail(row, malformed)
	default:
		return f
	}
	return 0
}

// isGoSyntax reports whether a number that strconv accepts is hexadecimal, or has underscores.
func isGoSyntax(number []byte) bool {
	return len(number) > 2 && (number[1]|' ' == 'x' || number[2]|' ' == 'x' || bytes.IndexByte(number, '_') >= 0)
}
