package regex

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"

	"mppd/internal/data/kernel"
)

const (
	// endOfText is the symbol after the 128 of ASCII.
	endOfText = 128
	symbols   = endOfText + 1
	// mostStates keeps an automaton under a megabyte. One that needs more starts afresh, a few times.
	mostStates, mostRestarts = 512, 16
	mostSlots                = 64
)

// A state is where the threads of the program are, between two characters.
type state struct {
	threads []uint32 // the instruction of each, the preferred first
	// before stands for the character before: -1 at the start, a newline, a letter, or a space for any other.
	before rune
	// isSearching says that a match may still start here. It does with the least priority.
	isSearching bool
}

// An origin is how a thread, or a match, came about in one transition.
type origin struct {
	thread int    // its place in the state before, or -1 if it has just started
	slots  uint64 // those that it set to the present position
}

// A transition is the origin of each thread of its target, and of the match that it found, if any.
type transition struct {
	threads []origin
	match   origin
}

// A link is what the table has for a state and a symbol: the target's row, and some flags. It is zero until that is worked out.
type link uint32

const (
	isKnown link = 1 << iota
	hasMatched
	isDead
	flagBits = iota
)

func (l link) row() int { return int(l >> flagBits) }

type automaton struct {
	program *syntax.Prog
	states  []state
	rows    map[string]int // in the tables, of each state
	starts  map[rune]int
	// The tables have a row of symbols for each state.
	links       []link
	transitions []*transition
	trail       []int32 // the places in them that the last search went through
	restarts    int
}

// newAutomaton returns nil for a pattern with too many groups.
func newAutomaton(tree *syntax.Regexp) *automaton {
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || 2*(tree.MaxCap()+1) > mostSlots {
		return nil
	}
	return &automaton{program: program, rows: map[string]int{}, starts: map[rune]int{}}
}

func (a *automaton) isHopeless() bool { return a.restarts > mostRestarts }

// matches reports whether there is a match, unless it ran out of room.
func (a *automaton) matches(text []byte) (found, ok bool) {
	row := a.start(text, 0)
	for i := 0; ; i++ {
		at := row + symbolAt(text, i)
		l := a.links[at]
		if l&(isKnown|hasMatched|isDead) != isKnown {
			if l = a.link(at); l&(isKnown|hasMatched|isDead) != isKnown {
				return l&hasMatched != 0, l != 0
			}
		}
		row = l.row()
	}
}

// find sets slots to the first match from a position on, unless it ran out of room.
func (a *automaton) find(text []byte, from int, slots []int) (found, ok bool) {
	a.trail = slices.Grow(a.trail[:0], len(text)+1)[:len(text)+1]
	row, end, trail := a.start(text, from), -1, a.trail
	for i := from; ; i++ {
		at := row + symbolAt(text, i)
		l := a.links[at]
		if l == 0 {
			if l = a.link(at); l == 0 {
				return false, false
			}
		}
		trail[i], row = int32(at), l.row()
		if l&hasMatched != 0 {
			end = i
		}
		if l&isDead != 0 {
			break
		}
	}
	if end >= 0 {
		a.trace(end, slots)
	}
	return end >= 0, true
}

func symbolAt(text []byte, i int) int {
	if i < len(text) {
		return int(text[i])
	}
	return endOfText
}

// trace follows the thread that matched back to its start. The last time that it set a slot is the one that counts.
func (a *automaton) trace(end int, slots []int) {
	for i := range slots {
		slots[i] = -1
	}
	slots[1] = end
	var seen uint64
	for i, o := end, a.transitions[a.trail[end]].match; ; i, o = i-1, a.transitions[a.trail[i-1]].threads[o.thread] {
		for fresh := o.slots &^ seen; fresh != 0; fresh &= fresh - 1 {
			slots[bits.TrailingZeros64(fresh)] = i
		}
		seen |= o.slots
		if o.thread < 0 {
			slots[0] = i
			return
		}
	}
}

func kindOf(symbol rune) rune {
	switch {
	case symbol == '\n':
		return symbol
	case syntax.IsWordChar(symbol):
		return 'a'
	}
	return ' '
}

// start returns the row of the state that a search from a position starts in.
func (a *automaton) start(text []byte, from int) int {
	if len(a.states) >= mostStates {
		*a = automaton{program: a.program, rows: map[string]int{}, starts: map[rune]int{}, trail: a.trail, restarts: a.restarts + 1}
	}
	if len(a.states) == 0 {
		a.add(state{before: -1, isSearching: true})
	}
	if from == 0 {
		return 0
	}
	before := kindOf(rune(text[from-1]))
	if a.starts[before] == 0 {
		a.starts[before] = a.add(state{before: before, isSearching: true})
	}
	return a.starts[before]
}

// add returns the row of a state, which may be known already.
func (a *automaton) add(s state) int {
	key := []byte{byte(s.before), byte(kernel.Bit(s.isSearching))}
	for _, pc := range s.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	row, ok := a.rows[string(key)]
	if !ok {
		row = len(a.links)
		a.rows[string(key)], a.states = row, append(a.states, s)
		a.links, a.transitions = append(a.links, make([]link, symbols)...), append(a.transitions, make([]*transition, symbols)...)
	}
	return row
}

// link returns the one at a place in the table, which it works out if need be. It is zero if there is no room.
func (a *automaton) link(at int) link {
	if a.links[at] != 0 || len(a.states) >= mostStates {
		return a.links[at]
	}
	from, symbol := a.states[at/symbols], rune(at%symbols)
	if symbol == endOfText {
		symbol = -1
	}
	s := stepper{program: a.program, symbol: symbol, context: syntax.EmptyOpContext(from.before, symbol), visited: map[uint32]bool{}}
	for i, pc := range from.threads {
		s.follow(pc, origin{thread: i})
	}
	if from.isSearching {
		s.follow(uint32(a.program.Start), origin{thread: -1})
	}
	isAnchored := a.program.StartCond()&syntax.EmptyBeginText != 0
	to := state{s.threads, kindOf(symbol), from.isSearching && !s.hasMatched && !isAnchored}
	l := isKnown | hasMatched*link(kernel.Bit(s.hasMatched))
	if symbol < 0 || len(to.threads) == 0 && !to.isSearching {
		l |= isDead
	} else {
		l |= link(a.add(to)) << flagBits
	}
	a.links[at], a.transitions[at] = l, &s.transition
	return l
}

// A stepper takes threads over one character, as a Pike machine does.
type stepper struct {
	program *syntax.Prog
	symbol  rune
	context syntax.EmptyOp
	visited map[uint32]bool

	threads    []uint32
	transition transition
	hasMatched bool // which ends the threads of less priority
}

func (s *stepper) follow(pc uint32, o origin) {
	if s.hasMatched || s.visited[pc] {
		return
	}
	s.visited[pc] = true
	switch in := &s.program.Inst[pc]; in.Op {
	case syntax.InstFail:
	case syntax.InstMatch:
		s.hasMatched, s.transition.match = true, o
	case syntax.InstAlt, syntax.InstAltMatch:
		s.follow(in.Out, o)
		s.follow(in.Arg, o)
	case syntax.InstNop:
		s.follow(in.Out, o)
	case syntax.InstCapture:
		s.follow(in.Out, origin{o.thread, o.slots | 1<<in.Arg})
	case syntax.InstEmptyWidth:
		if syntax.EmptyOp(in.Arg)&^s.context == 0 {
			s.follow(in.Out, o)
		}
	default:
		if s.symbol >= 0 && in.MatchRune(s.symbol) && !slices.Contains(s.threads, in.Out) {
			s.threads, s.transition.threads = append(s.threads, in.Out), append(s.transition.threads, o)
		}
	}
}
