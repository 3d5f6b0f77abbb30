// Package regex matches the regular expressions of package regexp, with the same results, but a table lookup for each byte.
//
// It builds a deterministic automaton lazily, from the program that regexp/syntax compiles. A state is the threads of that program
// which are alive, in order of priority. Each transition records which thread each new one came from, and which groups
// it opened or closed on the way. So one pass forward finds the end of the match, and one pass back finds its groups.
//
// Text that is long or not ASCII, and patterns with too many states, are left to package regexp.
package regex

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"

	"mppd/internal/data/collate"
)

// Regexp is a compiled pattern. Only one goroutine may use it.
type Regexp struct {
	general *regexp.Regexp
	// required is text that every match has, or nil.
	required []byte
	// automaton is nil until the pattern has been used enough to pay for one, and after it has proved too large.
	automaton *automaton
	tree      *syntax.Regexp
	uses      int

	slots   []int
	matches [][]int
}

// Compile is regexp.Compile.
func Compile(pattern string) (*Regexp, error) {
	general, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &Regexp{general: general, required: requiredText(tree), tree: tree}, nil
}

// requiredText returns the longest literal that is a necessary part of a pattern.
func requiredText(tree *syntax.Regexp) (longest []byte) {
	switch tree.Op {
	case syntax.OpLiteral:
		if text := []byte(string(tree.Rune)); tree.Flags&syntax.FoldCase == 0 && collate.IsASCII(text) {
			return text
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if text := requiredText(part); len(text) > len(longest) {
				longest = text
			}
		}
	default:
	}
	return longest
}

// suits reports whether the automaton is to be tried on a text.
func (r *Regexp) suits(text []byte) bool {
	const warmUp, longestText = 8, 64 << 10
	r.uses++
	if r.uses == warmUp {
		r.automaton = newAutomaton(r.tree)
	}
	if r.automaton != nil && r.automaton.isHopeless() {
		r.automaton = nil
	}
	return r.automaton != nil && len(text) <= longestText && collate.IsASCII(text)
}

// Match reports whether the text has a match.
func (r *Regexp) Match(text []byte) bool {
	if !bytes.Contains(text, r.required) {
		return false
	}
	if r.suits(text) {
		if found, ok := r.automaton.matches(text); ok {
			return found
		}
	}
	return r.general.Match(text)
}

// FindAll returns the first so many matches, or with -1 all. Each is the start and end of the match
// and then of each group, with -1 for a group that took no part. They are valid until the next call.
func (r *Regexp) FindAll(text []byte, most int) [][]int {
	if !bytes.Contains(text, r.required) {
		return nil
	}
	if r.suits(text) && r.findAll(text, most) {
		return r.matches
	}
	return r.general.FindAllSubmatchIndex(text, most)
}

// findAll reports whether the automaton had room.
func (r *Regexp) findAll(text []byte, most int) bool {
	width := 2 * (r.general.NumSubexp() + 1)
	r.matches, r.slots = r.matches[:0], r.slots[:0]
	for from, lastEnd := 0, -1; from <= len(text) && len(r.matches) != most; {
		r.slots = slices.Grow(r.slots, width)
		match := r.slots[len(r.slots):][:width]
		found, ok := r.automaton.find(text, from, match)
		if !found {
			return ok
		}
		isEmptyHere := match[1] == from
		if !isEmptyHere || match[0] != lastEnd { // an empty match may not touch the one before
			r.matches, r.slots = append(r.matches, match), r.slots[:len(r.slots)+width]
		}
		from, lastEnd = max(match[1], from+1), match[1]
	}
	return true
}

func (r *Regexp) String() string { return r.general.String() }
