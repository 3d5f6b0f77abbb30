package jsontext

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"
)

// The functions here take a value that is valid, and has no white space around it.

// Members yields the keys, in their quotes, and the values of an object. For an array the keys are empty, and a scalar has none.
func Members(value []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		s := Scanner{Text: value}
		for n := 0; IsContainer(value[0]); n++ {
			m, more := s.Next(value[0], n)
			if !more {
				return
			}
			if at := s.Value(); !yield(value[m.Key.From:m.Key.To], value[at.From:at.To]) {
				return
			}
		}
	}
}

// Unquoted returns the text of a string, and any other value as it is.
func Unquoted(value []byte) []byte {
	if value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	return AppendUnquoted(nil, value)
}

// A Pair is a member of an object, with its key unquoted.
type Pair struct{ Key, Value []byte }

// Pairs lists the members of an object as jsonb keeps them: shorter keys first, and of equal keys only the last.
func Pairs(object []byte) (pairs []Pair) {
	for key, value := range Members(object) {
		pairs = append(pairs, Pair{Unquoted(key), value})
	}
	slices.Reverse(pairs)
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Or(len(a.Key)-len(b.Key), bytes.Compare(a.Key, b.Key)) })
	return slices.CompactFunc(pairs, func(a, b Pair) bool { return bytes.Equal(a.Key, b.Key) })
}

// Form is a way to spell each value.
type Form uint8

// The forms.
const (
	Normal    Form = iota // that of jsonb, in which 1.50 keeps its zero
	Canonical             // as Normal, but equal values have the same text
)

// Append writes a value in the form. It fails for a number whose exponent stands for too many zeros.
func (f Form) Append(dst, value []byte) (_ []byte, ok bool) {
	ok = true
	add := func(member []byte) {
		var fits bool
		dst, fits = f.Append(dst, member)
		dst, ok = append(dst, ", "...), ok && fits
	}
	switch value[0] {
	case '{':
		dst = append(dst, '{')
		for _, p := range Pairs(value) {
			dst = append(AppendString(dst, p.Key), ": "...)
			add(p.Value)
		}
	case '[':
		dst = append(dst, '[')
		for _, element := range Members(value) {
			add(element)
		}
	case '"':
		return AppendString(dst, Unquoted(value)), true
	case 't', 'f', 'n':
		return append(dst, value...), true
	default:
		return f.appendNumber(dst, value)
	}
	return append(bytes.TrimSuffix(dst, []byte(", ")), value[len(value)-1]), ok
}

// appendNumber writes a number without an exponent.
func (f Form) appendNumber(dst, number []byte) (_ []byte, ok bool) {
	const largestExponent = 400
	number, negative := bytes.CutPrefix(number, []byte("-"))
	if e := bytes.IndexAny(number, "eE"); e >= 0 {
		exponent, err := strconv.Atoi(string(number[e+1:]))
		if err != nil || exponent > largestExponent || exponent < -largestExponent {
			return dst, false
		}
		number = shifted(number[:e], exponent)
	}
	if negative && len(bytes.Trim(number, "0.")) > 0 {
		dst = append(dst, '-')
	}
	if f == Canonical && bytes.IndexByte(number, '.') >= 0 {
		number = bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
	}
	return append(dst, number...), true
}

// shifted moves the point of an unsigned number so many places to the right.
func shifted(number []byte, by int) []byte {
	zeros := func(n int) []byte { return bytes.Repeat([]byte("0"), max(n, 0)) }
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	places := max(len(fraction)-by, 0)
	digits := bytes.TrimLeft(slices.Concat(whole, fraction, zeros(by-len(fraction))), "0")
	digits = append(zeros(places+1-len(digits)), digits...)
	if places == 0 {
		return digits
	}
	return slices.Insert(digits, len(digits)-places, '.')
}
