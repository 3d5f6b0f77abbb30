package textfn

import (
	"cmp"
	"slices"

	"mppd/internal/data/compound"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	texts := func(args []types.Type) types.Type { return types.ArrayOf(args[0].Unlimited()) }
	regexps.Define("REGEXP_MATCH").
		Does("Gives the groups of the first match as an array, or the whole match if there are none.", `REGEXP_MATCH('a1b22', '(\d)(b)')`, "{1,b}").
		On("text, text, [text]", texts, regexpMatch).MatchingExactly()
	regexps.DefineTable("REGEXP_MATCHES", "text, text, [text]", &function.Table{
		Doc:     "Is REGEXP_MATCH as a row, or with the flag g as a row for each match.",
		Example: function.Example{SQL: `regexp_matches('a1b22', '\d+', 'g')`, Want: "{1},{22}"},
		Columns: func(args []types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "regexp_matches", Type: texts(args)}}
		},
		Rows: regexpMatches,
	})
	regexps.Define("REGEXP_SPLIT_TO_ARRAY").Does("Splits text into an array at each match.", "REGEXP_SPLIT_TO_ARRAY('a1b22c', '[0-9]+')", "{a,b,c}").
		On("text, text, [text]", texts, regexpSplitToArray).MatchingExactly()
	regexps.Define("SIMILAR_TO_ESCAPE").
		Does("Gives the regular expression for a pattern of `SIMILAR TO`, with its escape character.", "'abc' SIMILAR TO '_(b|x)%'", "t").
		On("text, [text]", unlimitedFirst, similarPattern)
}

// groupsOf returns the array of the groups of a match.
func groupsOf(text []byte, bounds []int) []byte {
	if len(bounds) > 2 {
		bounds = bounds[2:]
	}
	var groups []types.Value
	for pair := range slices.Chunk(bounds, 2) {
		groups = append(groups, types.Value{Null: pair[0] < 0, Bytes: string(text[max(pair[0], 0):max(pair[1], 0)])})
	}
	return []byte(compound.ArrayValue(types.Text, groups...).Bytes)
}

func regexpMatch(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text := c.Args[0].Bytes(i)
		var bounds []int
		if found := patternAt(c, i, c.TextArg(2, i, nil)).FindAll(text, 1); len(found) > 0 {
			bounds = found[0]
		}
		if bounds == nil {
			c.Null(i)
		}
		w.Add(groupsOf(text, bounds))
	})
}

func regexpMatches(c *function.Call, emit function.Emit) error {
	var sources []int32
	arrays := vector.NewBuilder(c.Arena, types.ClassBytes, c.Len)
	for row := range c.Len {
		text, flags, most := c.Args[0].Bytes(row), append([]byte("c"), c.TextArg(2, row, nil)...), 1
		if slices.Contains(flags, 'g') {
			most = -1
		}
		for _, bounds := range allMatches(c, row, flags, text, most) {
			sources = append(vector.Reserve(c.Arena, sources, 1), int32(row))
			arrays.AppendValue(c.Arena, types.Varbinary, types.Value{Bytes: string(groupsOf(text, bounds))})
		}
	}
	column, err := c.Finish(arrays.Vector())
	if err != nil {
		return err
	}
	return emit.InBatches(c.Arena, sources, column)
}

func regexpSplitToArray(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, pieces := c.Args[0].Bytes(i), []int{0, 0, 0} // as the groups of a match
		for _, match := range patternAt(c, i, c.TextArg(2, i, nil)).FindAll(text, -1) {
			if separates(match[0], match[1], pieces[len(pieces)-1], len(text)) {
				pieces = append(pieces, match[:2]...)
			}
		}
		w.Add(groupsOf(text, append(pieces, len(text))))
	})
}

// separates reports whether a match ends a piece of text that starts at from. An empty one does only between characters.
func separates(start, end, from, size int) bool { return start < end || from < start && start < size }

var similarOperators = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '.': `\.`, '^': `\^`, '$': `\$`, '\\': `\\`}

func similarPattern(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		escape, inClass, escaped := string(c.TextArg(1, i, []byte(`\`))), false, false
		w.Write([]byte("^(?:"))
		for _, r := range string(c.Args[0].Bytes(i)) {
			piece := string(r)
			switch {
			case escaped:
				piece, escaped = `\`+piece, false
			case piece == escape:
				piece, escaped = "", true
			case inClass || r == '[':
				inClass = r != ']'
			default:
				piece = cmp.Or(similarOperators[r], piece)
			}
			w.Write([]byte(piece))
		}
		w.Add([]byte(")$"))
	})
}
