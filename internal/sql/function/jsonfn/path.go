package jsonfn

import (
	"bytes"
	"regexp"
	"strconv"

	"mppd/internal/data/jsontext"
	"mppd/internal/data/sqlerr"
)

// A path is [append] [lax|strict] $ and then any of .key, ."key" and [index].
type path struct {
	source            string
	strict, appending bool
	steps             []step
}

// A step is a key, or else an index.
type step struct {
	key   []byte
	index int
}

const byKey = -1

var (
	pathStart = regexp.MustCompile(`^\s*(append\s+)?(lax\s+|(strict)\s+)?\$`)
	pathStep  = regexp.MustCompile(`^\s*(?:\.\s*([\pL\pN_$]+|"(?:[^"\\]|\\.)*")|\[\s*(\d{1,9})\s*\])`)
	root      = &path{source: "$"}
)

func parsePath(text []byte) (*path, error) {
	invalid := sqlerr.New(sqlerr.InvalidParameter, "%q is not a JSON path", sqlerr.Excerpt(text)).
		Hint(`A path is like $.lines[0]."unit price".`)
	start := pathStart.FindSubmatch(text)
	if start == nil {
		return nil, invalid
	}
	p := &path{source: string(text), appending: start[1] != nil, strict: start[3] != nil}
	for rest := bytes.TrimSpace(text[len(start[0]):]); len(rest) > 0; {
		match := pathStep.FindSubmatch(rest)
		if match == nil {
			return nil, invalid
		}
		next := step{index: byKey}
		if key := match[1]; key == nil {
			next.index, _ = strconv.Atoi(string(match[2]))
		} else if key[0] != '"' || jsontext.IsValid(key) {
			next.key = jsontext.AppendUnquoted(nil, key)
		} else {
			return nil, invalid
		}
		p.steps, rest = append(p.steps, next), rest[len(match[0]):]
	}
	return p, nil
}

// validate returns the first fault of a whole text.
func validate(text []byte) error {
	s := jsontext.Scanner{Text: text}
	s.Value()
	s.End()
	return s.Err()
}

// missing returns the error, if it is one, of not finding what was wanted at the path.
func (p *path) missing(wanted string) error {
	if !p.strict {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameter, "there is no %s at the JSON path %q", wanted, sqlerr.Excerpt(p.source))
}

func (t step) opening() byte {
	if t.index == byKey {
		return '{'
	}
	return '['
}

func (t step) isKey(quoted []byte) bool {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return bytes.Equal(quoted[1:len(quoted)-1], t.key)
	}
	var buf [64]byte
	return bytes.Equal(jsontext.AppendUnquoted(buf[:0], quoted), t.key)
}

// enter moves from the start of a value to that of one of its members.
func enter(s *jsontext.Scanner, t step) (m jsontext.Member, found bool) {
	if s.Peek() != t.opening() {
		return m, false
	}
	for n := 0; ; n++ {
		if m, found = s.Next(t.opening(), n); !found || n == t.index || t.index == byKey && t.isKey(s.Text[m.Key.From:m.Key.To]) {
			return m, found
		}
		s.Value()
	}
}

// find returns where the value at some steps lies. As in SQL Server, what
// follows it is not read; but if there is none, all the text must be valid.
func find(text []byte, steps []step) (at jsontext.Span, found bool, err error) {
	s := jsontext.Scanner{Text: text}
	for _, t := range steps {
		if _, found := enter(&s, t); !found {
			return jsontext.Span{}, false, validate(text)
		}
	}
	at = s.Value()
	if len(steps) == 0 {
		s.End()
	} else if !s.Bad && text[at.From] != '"' && !jsontext.IsContainer(text[at.From]) {
		next := s.Peek() // a number or word has no end of its own: 40-2 is not 40
		s.Require(next == ',' || next == steps[len(steps)-1].opening()+2)
	}
	return at, !s.Bad, s.Err()
}
