package textfn

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mppd/internal/data/regex"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const (
	regexps        function.Topic = "Regular expressions"
	invalidPattern sqlerr.Code    = "2201B"
)

func init() {
	for _, op := range []struct {
		name, doc, want, flags string
		matching               bool
	}{
		{"~", "Tests for a match, respecting case.", "f", "", true},
		{"!~", "Tests for no match, respecting case.", "t", "", false},
		{"~*", "Tests for a match, ignoring case.", "t", "i", true},
		{"!~*", "Tests for no match, ignoring case.", "f", "i", false},
	} {
		regexps.Define(op.name).Does(op.doc, "'Pool' "+op.name+" '^po+'", op.want).
			On("text, text", aBit, matches(op.flags, op.matching)).MatchingExactly()
	}
	regexps.Define("REGEXP_LIKE").
		Does("Tests for a match. The flags are i and c (ignore case, or not), n or m (by line), s, and q (no operators).",
			"REGEXP_LIKE('Pool', '^po', 'i')", "t").
		On("text, text, [text]", aBit, matches("", true)).MatchingExactly()
	regexps.Define("REGEXP_REPLACE").
		Does(`Replaces the first match, or with the flag g each. \1 stands for a group, and \& for the match.`,
			`REGEXP_REPLACE('a1b22', '([0-9]+)', '<\1>', 'g')`, "a<1>b<22>").
		On("text, text, text, [text]", unlimitedFirst, regexpReplace).MatchingExactly()
	regexps.Define("REGEXP_COUNT").Does("Counts the matches from a position on.", "REGEXP_COUNT('a1b22', '[0-9]+')", "2").
		On("text, text, [integer], [text]", anInt, regexpCount).MatchingExactly()
	regexps.Define("REGEXP_SUBSTR").Does("Takes the nth match from a position on.", "REGEXP_SUBSTR('a1b22', '[0-9]+', 1, 2)", "22").
		On("text, text, [integer], [integer], [text]", partOfFirst, regexpSubstring).MatchingExactly()
	regexps.Define("REGEXP_INSTR").Does("Finds the nth match from a position on, or gives 0.", "REGEXP_INSTR('a1b22', '[0-9]+', 1, 2)", "4").
		On("text, text, [integer], [integer]", anInt, regexpPosition).MatchingExactly()
	regexps.DefineTable("REGEXP_SPLIT_TO_TABLE", "text, text, [text]", &function.Table{
		Doc:     "Splits text into rows at each match.",
		Example: function.Example{SQL: "regexp_split_to_table('a1b22c', '[0-9]+')", Want: "a,b,c"},
		Columns: func(args []types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "regexp_split_to_table", Type: partOfFirst(args)}}
		},
		Rows: regexpSplit,
	})
}

// A matcher compiles a call's second argument, again only when it or the flags change.
type matcher struct {
	source, flags string
	*regex.Regexp
	hasWordEdge bool
	afterOne    *regex.Regexp // matches one character and then the same; nil unless empty text matches
}

// respellings has PostgreSQL's escapes and classes that RE2 has under other names, or only for ASCII.
var respellings = map[string]string{
	`\y`: `\b`, `\m`: `\b`, `\M`: `\b`, `\Y`: `\B`, `\Z`: `\z`, `\w`: `[\pL\d_]`, `\W`: `[^\pL\d_]`,
}

var inClass = strings.NewReplacer(`\\`, `\\`, `\w`, `\pL\d_`,
	"[:alpha:]", `\pL`, "[:alnum:]", `\pL\d`, "[:word:]", `\pL\d_`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`)

// anyCase lets the classes of a case match letters that have none too.
var anyCase = strings.NewReplacer("[:upper:]", "[:alpha:]", "[:lower:]", "[:alpha:]")

var escapeOrClass = regexp.MustCompile(`\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]])*\]`)

func respelled(part string) string {
	if part[0] == '[' {
		return inClass.Replace(part)
	}
	return cmp.Or(respellings[part], part)
}

var beyondRE2 = regexp.MustCompile(`\\[1-9]|\(\?<?[=!]`)

// patternAt returns the regular expression of a row. If it is invalid, the call fails.
func patternAt(c *function.Call, row int, flags []byte) *regex.Regexp {
	compiled := compiledAt(c, row, flags)
	if function.State[matcher](c).hasWordEdge && !c.Args[0].ASCII && bytes.ContainsFunc(c.Args[0].Bytes(row), isLetterPastASCII) {
		c.Fail(sqlerr.Unsupported("finding the edge of a word in text with letters outside ASCII").Hint(`Match (^|\W) or (\W|$) there.`))
	}
	return compiled
}

func isLetterPastASCII(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }

var wordEdge = regexp.MustCompile(`(^|[^\\])(\\\\)*\\[yYmM]`)

func compiledAt(c *function.Call, row int, flags []byte) *regex.Regexp {
	m, source := function.State[matcher](c), c.Args[1].Bytes(row)
	if m.Regexp != nil && m.source == string(source) && m.flags == string(flags) {
		return m.Regexp
	}
	compiled, err := compileRegexp(string(source), string(flags), c.Types[0].Collation.IgnoresCase())
	if err != nil {
		c.Fail(err)
		compiled, _ = regex.Compile(`[^\s\S]`) // which matches nothing
		return compiled
	}
	*m = matcher{source: string(source), flags: string(flags), Regexp: compiled, hasWordEdge: wordEdge.Match(source)}
	if compiled.Match(nil) {
		m.afterOne, _ = regex.Compile(`\A(?s:.)(?:` + compiled.String() + ")")
	}
	return compiled
}

// allMatches returns the groups of the first so many matches. Unlike Go, PostgreSQL finds an empty one where another ends.
func allMatches(c *function.Call, row int, flags, text []byte, most int) [][]int {
	found, afterOne := patternAt(c, row, flags).FindAll(text, most), function.State[matcher](c).afterOne
	if afterOne == nil || most == 1 {
		return found
	}
	var all [][]int
	for i, match := range found {
		all = append(all, match)
		if end := match[1]; match[0] < end && (i+1 == len(found) || found[i+1][0] > end) {
			if _, size := utf8.DecodeLastRune(text[:end]); afterOne.Match(text[end-size:]) {
				all = append(all, slices.Repeat([]int{end}, len(match)))
			}
		}
	}
	return all
}

func compileRegexp(source, flags string, ignoreCase bool) (*regex.Regexp, error) {
	mode, isLiteral := "s", false
	for _, flag := range flags {
		switch flag {
		case 'i', 'c':
			ignoreCase = flag == 'i'
		case 'n', 'm':
			mode = "m"
		case 's':
			mode = "s"
		case 'q':
			isLiteral = true
		case 'g':
		default:
			return nil, sqlerr.New(sqlerr.InvalidParameter, "%q is not a flag of a regular expression", flag)
		}
	}
	pattern := source
	if ignoreCase {
		mode, pattern = mode+"i", anyCase.Replace(source)
	}
	pattern = escapeOrClass.ReplaceAllStringFunc(pattern, respelled)
	if isLiteral {
		pattern = regexp.QuoteMeta(source)
	}
	compiled, err := regex.Compile("(?" + mode + ")" + pattern)
	if err != nil {
		if beyondRE2.MatchString(source) {
			return nil, sqlerr.Unsupported("a back reference or lookaround in a regular expression")
		}
		return nil, sqlerr.New(invalidPattern, "the regular expression %q is not valid", sqlerr.Excerpt(source)).
			Detail("%s", sqlerr.Excerpt(err.Error()))
	}
	return compiled, nil
}

func matches(flags string, wanted bool) function.Kernel {
	usual := []byte(flags)
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Bools(func(i int) bool { return patternAt(c, i, c.TextArg(2, i, usual)).Match(c.Args[0].Bytes(i)) == wanted })
	}
}

func firstGroup(c *function.Call) (*vector.Vector, error) {
	return c.Spans(func(i int, text []byte) (from, to int) {
		var bounds []int
		if found := patternAt(c, i, nil).FindAll(text, 1); len(found) > 0 {
			bounds = found[0]
		}
		if len(bounds) > 2 {
			bounds = bounds[2:]
		}
		if bounds == nil || bounds[0] < 0 {
			c.Null(i)
			return 0, 0
		}
		return bounds[0], bounds[1]
	})
}

func regexpReplace(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, flags, most, done := c.Args[0].Bytes(i), c.TextArg(3, i, nil), 1, 0
		if strings.Contains(string(flags), "g") {
			most = -1
		}
		for _, groups := range allMatches(c, i, flags, text, most) {
			w.Write(text[done:groups[0]])
			writeReplacement(w, c.Args[2].Bytes(i), text, groups)
			done = groups[1]
		}
		w.Add(text[done:])
	})
}

func writeReplacement(w *vector.TextWriter, template, text []byte, groups []int) {
	for at := 0; at < len(template); at++ {
		piece := template[at : at+1]
		if template[at] == '\\' && at+1 < len(template) {
			switch group := strings.IndexByte(`&123456789\`, template[at+1]); {
			case group == 10:
				at++
			case group >= 0 && 2*group < len(groups) && groups[2*group] >= 0:
				piece, at = text[groups[2*group]:groups[2*group+1]], at+1
			case group >= 0:
				piece, at = nil, at+1
			}
		}
		w.Write(piece)
	}
}

// matchesFrom returns the first so many matches after the position in the third argument, and that position's byte.
func matchesFrom(c *function.Call, row, flagsArg, most int) (found [][]int, skipped int) {
	text, start := c.Args[0].Bytes(row), c.IntArg(2, row, 1)
	if start < 1 {
		c.Fail(sqlerr.New(sqlerr.InvalidParameter, "positions count from 1"))
		return nil, 0
	}
	skipped = vector.CharOffset(text, start-1, c.Args[0].ASCII)
	return allMatches(c, row, c.TextArg(flagsArg, row, nil), text[skipped:], most), skipped
}

func regexpCount(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		found, _ := matchesFrom(c, i, 3, -1)
		return int64(len(found))
	})
}

func nthMatch(c *function.Call, row int) (from, to int, ok bool) {
	n := int(c.IntArg(3, row, 1))
	if n < 1 {
		c.Fail(sqlerr.New(sqlerr.InvalidParameter, "matches count from 1"))
		return 0, 0, false
	}
	found, skipped := matchesFrom(c, row, 4, n)
	if len(found) < n {
		return 0, 0, false
	}
	return skipped + found[n-1][0], skipped + found[n-1][1], true
}

func regexpSubstring(c *function.Call) (*vector.Vector, error) {
	return c.Spans(func(i int, _ []byte) (from, to int) {
		from, to, ok := nthMatch(c, i)
		if !ok {
			c.Null(i)
		}
		return from, to
	})
}

func regexpPosition(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		if from, _, ok := nthMatch(c, i); ok {
			return countChars(c.Args[0].Bytes(i)[:from], c.Args[0].ASCII) + 1
		}
		return 0
	})
}

func regexpSplit(c *function.Call, emit function.Emit) error {
	var pending [][]int
	current := -1
	return split(c, emit, false, func(row, from int) (start, end int, found bool) {
		text := c.Args[0].Bytes(row)
		if row != current {
			current, pending = row, patternAt(c, row, append([]byte("c"), c.TextArg(2, row, nil)...)).FindAll(text, -1)
		}
		for len(pending) > 0 {
			start, end, pending = pending[0][0], pending[0][1], pending[1:]
			if separates(start, end, from, len(text)) {
				return start, end, true
			}
		}
		return 0, 0, false
	})
}
