// Package like matches text against LIKE patterns.
//
// A pattern is a list of runs with % between them. Each run matches a fixed
// number of characters, so taking the leftmost match of each is enough and
// nothing backtracks.
package like

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
)

// Pattern is a compiled LIKE pattern.
type Pattern struct {
	// BlanksCount makes the trailing spaces of the text need a match, as any other character does.
	BlanksCount bool

	collation collate.Collation
	runs      []run  // the first is anchored at the start of the text, the last at its end
	needle    []byte // the longest ASCII literal, which every match contains
}

type run []piece

// A piece is some literal text, or else one character that is in ranges, or with negated set is not.
type piece struct {
	literal []byte
	ranges  [][2][]byte
	negated bool
}

// NoEscape makes a backslash escape %, _ and itself, and stand for itself elsewhere.
const NoEscape rune = -1

// Compile parses a pattern.
func Compile(text []byte, escape rune, c collate.Collation) (*Pattern, error) {
	p := &Pattern{collation: c, runs: []run{nil}}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		last := &p.runs[len(p.runs)-1]
		switch {
		case r == escape || escape == NoEscape && r == '\\' && len(text) > 1 && bytes.ContainsAny(text[1:2], `%_\`):
			if text = text[size:]; len(text) == 0 {
				return nil, sqlerr.New(sqlerr.InvalidEscape, "a LIKE pattern must not end with its escape character")
			}
			_, size = utf8.DecodeRune(text)
			last.addLiteral(text[:size])
		case r == '%':
			p.runs = append(p.runs, nil)
		case r == '_':
			*last = append(*last, piece{negated: true})
		case r == '[':
			members, rest := class(text[1:], escape)
			*last, size = append(*last, members), len(text)-len(rest)
		default:
			last.addLiteral(text[:size])
		}
		text = text[size:]
	}
	for _, part := range slices.Concat(p.runs...) {
		if len(part.literal) > len(p.needle) && collate.IsASCII(part.literal) {
			p.needle = part.literal
		}
	}
	return p, nil
}

func (r *run) addLiteral(char []byte) {
	if len(*r) == 0 || (*r)[len(*r)-1].literal == nil {
		*r = append(*r, piece{})
	}
	last := &(*r)[len(*r)-1]
	last.literal = append(last.literal, char...)
}

// class reads what follows an opening bracket. A class that is never closed has no members.
func class(text []byte, escape rune) (p piece, rest []byte) {
	if len(text) > 1 && text[0] == '^' && text[1] != ']' {
		p.negated, text = true, text[1:]
	}
	next := func() []byte {
		r, size := utf8.DecodeRune(text)
		if r == escape && size < len(text) {
			text = text[size:]
			_, size = utf8.DecodeRune(text)
		}
		char := bytes.Clone(text[:size])
		text = text[size:]
		return char
	}
	for len(text) > 0 {
		if text[0] == ']' && p.ranges != nil {
			return p, text[1:]
		}
		first := next()
		last := first
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			text = text[1:]
			last = next()
		}
		p.ranges = append(p.ranges, [2][]byte{first, last})
	}
	return piece{}, nil
}

// Match reports whether text matches. Its trailing spaces may be left over.
func (p *Pattern) Match(text []byte) bool {
	size, ok := p.matchRun(p.runs[0], text)
	text = text[size:]
	if !ok || len(p.runs) == 1 {
		return ok && (len(text) == 0 || !p.BlanksCount && len(p.collation.Trim(text)) == 0)
	}
	for _, r := range p.runs[1 : len(p.runs)-1] {
		if text, ok = p.skipPast(r, text); !ok {
			return false
		}
	}
	return p.endsWith(p.runs[len(p.runs)-1], text)
}

// matchRun matches r at the start of text, and returns how many bytes it took.
func (p *Pattern) matchRun(r run, text []byte) (size int, ok bool) {
	for i := range r {
		var n int
		if part := &r[i]; part.literal != nil {
			n, ok = p.collation.Prefix(text[size:], part.literal)
		} else {
			_, n = utf8.DecodeRune(text[size:])
			ok = n > 0 && p.inRanges(part.ranges, text[size:size+n]) != part.negated
		}
		if !ok {
			return 0, false
		}
		size += n
	}
	return size, true
}

func (p *Pattern) inRanges(ranges [][2][]byte, char []byte) bool {
	return slices.ContainsFunc(ranges, func(r [2][]byte) bool {
		return p.collation.Compare(r[0], char) <= 0 && p.collation.Compare(char, r[1]) <= 0
	})
}

// skipPast returns what follows the leftmost match of r.
func (p *Pattern) skipPast(r run, text []byte) (rest []byte, ok bool) {
	for {
		if len(r) > 0 && r[0].literal != nil {
			start, end := p.collation.Index(text, r[0].literal)
			if start < 0 {
				return nil, false
			} else if len(r) == 1 {
				return text[end:], true
			}
			text = text[start:]
		}
		if size, ok := p.matchRun(r, text); ok || len(text) == 0 {
			return text[size:], ok
		}
		_, size := utf8.DecodeRune(text)
		text = text[size:]
	}
}

func (p *Pattern) endsWith(r run, text []byte) bool {
	chars := 0
	for _, part := range r {
		chars += max(utf8.RuneCount(part.literal), 1)
	}
	for {
		start := len(text)
		for range chars {
			_, size := utf8.DecodeLastRune(text[:start])
			start -= size
		}
		if _, ok := p.matchRun(r, text[start:]); ok || p.BlanksCount || len(p.collation.Trim(text)) == len(text) {
			return ok
		}
		text = text[:len(text)-1]
	}
}
