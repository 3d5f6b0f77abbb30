package token

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
)

// Kind says what a token is.
type Kind uint8

// The kinds of token.
const (
	End Kind = iota
	Word
	Quoted // an identifier in brackets or double quotes
	Number
	MoneyToken
	String
	National
	BinaryToken
	ParamToken
	Variable
	SymbolToken
	Go // a line that ends a batch; its text is the count, if any
)

// Token is a word, a literal or a symbol, with its place in the text.
type Token struct {
	Kind     Kind
	Pos, End int
	Text     string // with quotes and escapes resolved
	Key      string // a word in upper case, or a symbol; empty for the rest
	Closer   int    // of "(": the index of its ")", or zero
}

// maxTokens bounds the memory that a text takes to parse and bind.
const maxTokens = 4_000_000

type lexer struct {
	src      string
	at       int
	tokens   []Token
	opener   int  // the index of the "(" that was closed last
	postgres bool // see dialect.PostgresTokens
}

// tokenize splits src, and ends the list with an endToken. Like the parser, it panics on bad input.
func tokenize(ctx context.Context, src string, d dialect.Dialect) []Token {
	l := lexer{src: src, postgres: d.Has(dialect.PostgresTokens), tokens: make([]Token, 0, min(len(src)/4+2, 1<<12))}
	var open []int
	for l.skipSpace(); l.at < len(src); l.skipSpace() {
		sqlerr.Checkpoint(ctx)
		start := l.at
		t := l.next()
		t.Pos, t.End = start, l.at
		switch {
		case len(l.tokens) == maxTokens:
			panic(sqlerr.New(sqlerr.LimitExceeded, "the text has more than %d words and symbols", maxTokens).At(start).
				Hint("Send it in parts, or load its rows with COPY."))
		case len(open) > MaxDepth:
			panic(tooDeep(start))
		case t.Key == "(":
			open = append(open, len(l.tokens))
		case t.Key == ")" && len(open) > 0:
			l.opener, open = open[len(open)-1], open[:len(open)-1]
			l.tokens[l.opener].Closer = len(l.tokens)
		case (t.Kind == Word || t.Kind == Quoted) && utf8.RuneCountInString(t.Text) > types.MaxName:
			panic(sqlerr.New(sqlerr.NameTooLong, "a name is longer than %d characters", types.MaxName).At(start))
		}
		if l.extendComparison(t) {
			continue
		}
		if len(l.tokens) == cap(l.tokens) { // append would grow a long list by only a quarter
			l.tokens = slices.Grow(l.tokens, len(l.tokens))
		}
		l.tokens = append(l.tokens, t)
	}
	return append(l.tokens, Token{Pos: len(src), End: len(src)})
}

// extendComparison joins a symbol to the one before, if together they are a comparison. T-SQL allows "> =".
func (l *lexer) extendComparison(t Token) bool {
	if t.Kind != SymbolToken || len(l.tokens) == 0 {
		return false
	}
	last := &l.tokens[len(l.tokens)-1]
	if last.Key != "<" && last.Key != ">" && last.Key != "!" || Comparisons[last.Key+t.Key] == "" {
		return false
	}
	last.Key += t.Key
	last.Text, last.End = last.Key, t.End
	return true
}

func (l *lexer) rest() string { return l.src[l.at:] }

func (l *lexer) skipSpace() {
	for {
		l.at = len(l.src) - len(strings.TrimLeftFunc(l.rest(), func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }))
		switch rest := l.rest(); {
		case strings.HasPrefix(rest, "--"):
			l.take(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"):
			l.skipComment()
		default:
			return
		}
	}
}

func (l *lexer) skipComment() {
	start := l.at
	for depth := 0; l.at < len(l.src); {
		switch {
		case strings.HasPrefix(l.rest(), "/*"):
			l.at, depth = l.at+2, depth+1
		case strings.HasPrefix(l.rest(), "*/"):
			l.at, depth = l.at+2, depth-1
			if depth == 0 {
				return
			}
		default:
			l.at++
		}
	}
	panic(sqlerr.New(sqlerr.Syntax, "unterminated comment").At(start))
}

func (l *lexer) take(while func(rune) bool) string {
	start := l.at
	l.at = len(l.src) - len(strings.TrimLeftFunc(l.rest(), while))
	return l.src[start:l.at]
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func isHexDigit(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'f' }
func startsWord(r rune) bool { return r == '_' || r == '#' || unicode.IsLetter(r) }
func inWord(r rune) bool {
	return startsWord(r) || r == '$' || r == '@' || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (l *lexer) next() Token {
	if t, ok := l.postgresToken(); ok {
		return t
	}
	first, size := utf8.DecodeRuneInString(l.rest())
	second, _ := utf8.DecodeRuneInString(l.rest()[size:])
	switch {
	case first == '\'':
		return Token{Kind: String, Text: l.quoted('\'')}
	case second == '\'' && (first == 'N' || first == 'n'):
		l.at++
		return Token{Kind: National, Text: l.quoted('\'')}
	case second == '\'' && (first == 'E' || first == 'e'):
		return Token{Kind: String, Text: l.escapedString()}
	case first == '"':
		return l.quotedName('"')
	case first == '[' && !l.atSubscript():
		return l.quotedName(']')
	case first == '0' && second|0x20 == 'x':
		l.at += 2
		return Token{Kind: BinaryToken, Text: l.take(isHexDigit)}
	case isDigit(first) || first == '.' && isDigit(second):
		return Token{Kind: Number, Text: l.number()}
	case first == '$':
		return l.dollar()
	case first == '@':
		return Token{Kind: Variable, Text: l.take(inWord)}
	case startsWord(first):
		return l.word()
	}
	return l.symbol(first)
}

// quoted reads up to closer, which stands for itself when doubled.
func (l *lexer) quoted(closer byte) string {
	start := l.at
	for l.at++; ; l.at++ {
		i := strings.IndexByte(l.rest(), closer)
		if i < 0 {
			panic(sqlerr.New(sqlerr.Syntax, "unterminated quoted text").At(start))
		}
		l.at += i + 1
		if l.at == len(l.src) || l.src[l.at] != closer {
			return strings.ReplaceAll(l.src[start+1:l.at-1], string([]byte{closer, closer}), string(closer))
		}
	}
}

func (l *lexer) quotedName(closer byte) Token {
	start, name := l.at, l.quoted(closer)
	if name == "" {
		panic(sqlerr.New(sqlerr.Syntax, "a quoted name is empty").At(start))
	}
	return Token{Kind: Quoted, Text: name}
}

func (l *lexer) atSubscript() bool {
	if len(l.tokens) == 0 {
		return false
	}
	last := l.tokens[len(l.tokens)-1]
	switch {
	case l.postgres && (last.Key == "ARRAY" || last.Kind == ParamToken && last.End == l.at):
		return true
	case last.End != l.at, last.Key == ")" && l.opener > 0 && l.tokens[l.opener-1].Key == "TOP":
		return false
	case last.Key != "ARRAY" && isPhrase(l.rest()):
		return false
	}
	return last.Key == ")" || last.Key == "]" || l.src[l.at-1] == '"' || last.Kind == Word && !reserved[last.Key]
}

var twoWords = regexp.MustCompile(`^\[(\pL[\pL\d_]*) +([\pL\d_]+)`)

// isPhrase reports whether text starts like [Order Date], which cannot be a subscript.
func isPhrase(text string) bool {
	words := twoWords.FindStringSubmatch(text)
	return words != nil && !strings.EqualFold(words[1], "CASE")
}

// escapedString reads E'...'.
func (l *lexer) escapedString() string {
	start := l.at
	var text []byte
	for l.at += 2; l.at < len(l.src); {
		rest := l.rest()
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '\'')
		switch {
		case strings.HasPrefix(rest, "''"):
			r, tail = '\'', rest[2:]
		case rest[0] == '\'' && utf8.Valid(text):
			l.at++
			return string(text)
		case rest[0] == '\'':
			panic(sqlerr.New(sqlerr.InvalidEncoding, "the escapes of a string do not make UTF-8 text").At(start))
		case err != nil: // a backslash before an ordinary character
			l.at++
			continue
		}
		l.at = len(l.src) - len(tail)
		if multibyte {
			text = utf8.AppendRune(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
	panic(sqlerr.New(sqlerr.Syntax, "unterminated quoted text").At(start))
}

func (l *lexer) number() string {
	start := l.at
	l.take(isDigit)
	if strings.HasPrefix(l.rest(), ".") {
		l.at++
		l.take(isDigit)
	}
	if rest := l.rest(); len(rest) > 1 && rest[0]|0x20 == 'e' {
		digits := 1
		if rest[1] == '+' || rest[1] == '-' {
			digits++
		}
		if digits < len(rest) && isDigit(rune(rest[digits])) {
			l.at += digits
			l.take(isDigit)
		}
	}
	return l.src[start:l.at]
}

// dollar reads $1, the money literal $1.50, or text quoted as $tag$...$tag$.
func (l *lexer) dollar() Token {
	start := l.at
	l.at++
	if l.at < len(l.src) && isDigit(rune(l.src[l.at])) {
		text := l.number()
		if strings.Contains(text, ".") {
			return Token{Kind: MoneyToken, Text: text}
		}
		return Token{Kind: ParamToken, Text: text}
	}
	tag := "$" + l.take(func(r rune) bool { return r != '$' && inWord(r) }) + "$"
	quoted, opened := strings.CutPrefix(l.src[start:], tag)
	if word := l.src[start:l.at]; !opened && strings.EqualFold(word, "$action") { // of MERGE
		return Token{Kind: Word, Text: word, Key: "$ACTION"}
	}
	text, _, closed := strings.Cut(quoted, tag)
	if !opened || !closed {
		panic(sqlerr.New(sqlerr.Syntax, "unterminated dollar-quoted text").At(start))
	}
	l.at = start + len(text) + 2*len(tag)
	return Token{Kind: String, Text: text}
}

var restOfGoLine = regexp.MustCompile(`^(?:[ \t]+(\d+))?[ \t]*;?[ \t]*(?:--[^\r\n]*|/\*.*?\*/[ \t]*)?(?:[\r\n]|$)`)

func (l *lexer) word() Token {
	before, text := l.src[:l.at], l.take(inWord)
	key := strings.ToUpper(text)
	if key == "GO" {
		before = strings.TrimRight(before, " \t")
		startsLine := before == "" || strings.ContainsAny(before[len(before)-1:], "\r\n")
		if match := restOfGoLine.FindStringSubmatch(l.rest()); startsLine && match != nil {
			l.at += len(match[0])
			return Token{Kind: Go, Text: match[1]}
		}
	}
	return Token{Kind: Word, Text: text, Key: key}
}

var longSymbols = WordSet("!~* <> != <= >= !< !> || :: += -= *= /= %= &= |= ^= !~ ~* << >>")

func (l *lexer) symbol(first rune) Token {
	size := min(3, len(l.rest()))
	for size > 1 && !longSymbols[l.rest()[:size]] {
		size--
	}
	if !strings.ContainsRune("(),.;+-*/%&|^~<>=![]{}:", first) {
		err := sqlerr.New(sqlerr.Syntax, "syntax error at or near %q", string(first)).At(l.at)
		if strings.ContainsRune("‘’“”", first) {
			err = err.Hint("This is a curly quote, as web pages and word processors make them. Use a straight one.")
		}
		panic(err)
	}
	l.at += size
	text := l.src[l.at-size : l.at]
	return Token{Kind: SymbolToken, Text: text, Key: text}
}

func tooDeep(at int) *sqlerr.Error {
	return sqlerr.New(sqlerr.TooComplex, "the statement is nested more than %d deep", MaxDepth).At(at)
}
