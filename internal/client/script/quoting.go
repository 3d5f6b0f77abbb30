package script

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quoting is what a point of a script is inside of. The server's lexer cannot
// tell us that, as the text is not SQL until its variables are replaced.
type quoting struct {
	closer   string // ends the open string or name
	escapes  bool   // the string is E'...'
	comments int    // /* that are open
}

var dollarTag = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)

func (q *quoting) inCode() bool { return *q == quoting{} }

// step moves past the start of rest, which follows before on its line, and returns how many bytes it took.
func (q *quoting) step(before, rest string) int {
	switch {
	case q.closer != "":
		return q.stepQuoted(rest)
	case strings.HasPrefix(rest, "/*"):
		q.comments++
		return 2
	case q.comments > 0 && strings.HasPrefix(rest, "*/"):
		q.comments--
		return 2
	case q.comments > 0:
	case strings.HasPrefix(rest, "--"):
		return len(rest)
	case rest[0] == '\'' || rest[0] == '"':
		q.closer = rest[:1]
	case endsOperand(before): // so [ opens a subscript, and E and $ are inside a name
	case rest[0] == '[':
		q.closer = "]"
	case strings.HasPrefix(rest, "E'") || strings.HasPrefix(rest, "e'"):
		q.closer, q.escapes = "'", true
		return 2
	case rest[0] == '$':
		q.closer = dollarTag.FindString(rest)
		return max(len(q.closer), 1)
	}
	return 1
}

func (q *quoting) stepQuoted(rest string) int {
	after, closes := strings.CutPrefix(rest, q.closer)
	switch {
	case q.escapes && rest[0] == '\\':
		return 2
	case closes && len(q.closer) == 1 && strings.HasPrefix(after, q.closer):
		return 2
	case closes:
		*q = quoting{}
		return len(rest) - len(after)
	}
	return 1
}

func endsOperand(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("_$)]", last)
}
