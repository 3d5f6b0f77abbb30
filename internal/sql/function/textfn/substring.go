package textfn

import (
	"bytes"
	"math"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("SUBSTRING", "SUBSTR").
		Does("Takes so many characters, or the rest, from a position counted from 1. Given a regular expression, "+
			"takes what its first group matches.", "SUBSTRING('Zürich', 2, 2)", "ür").
		On("text, integer, [integer]", partOfFirst, substring).On("binary, integer, [integer]", partOfFirst, substring).
		On("text, text", partOfFirst, firstGroup).MatchingExactly()
	topic.Define("LEFT").Does("Takes the first so many characters.", "LEFT('distribution', 4)", "dist").
		On("text, integer", partOfFirst, left).
		In(dialect.Postgres, "A negative count takes all but the last so many.").On("text, integer", partOfFirst, side(true))
	topic.Define("RIGHT").Does("Takes the last so many characters.", "RIGHT('distribution', 4)", "tion").
		On("text, integer", partOfFirst, right).
		In(dialect.Postgres, "A negative count takes all but the first so many.").On("text, integer", partOfFirst, side(false))
	topic.Define("LTRIM").Does("Removes spaces, or the given characters, from the start.", "LTRIM('007', '0')", "7").
		On("text, [text]", partOfFirst, trim(true, false))
	topic.Define("RTRIM").Does("Removes spaces, or the given characters, from the end.", "RTRIM('a  ') + '|'", "a|").
		On("text, [text]", partOfFirst, trim(false, true))
	topic.Define("TRIM").
		Does("Removes spaces, or the given characters, from both ends.", "TRIM('#. ' FROM '## a.b. ')", "a.b").
		On("text, [text]", partOfFirst, trim(true, true))
	topic.Define("BTRIM").Does("Is TRIM, but respects case.", "BTRIM('xXax', 'x')", "Xa").
		On("text, [text]", partOfFirst, trim(true, true)).MatchingExactly()
}

func checkLength(c *function.Call, arg int) error {
	if arg < len(c.Args) && c.Args[arg].Min < 0 && c.Args[arg].Bounded(c.Arena).Min < 0 {
		return sqlerr.New(sqlerr.SubstringError, "the length of a substring cannot be negative")
	}
	return nil
}

func substring(c *function.Call) (*vector.Vector, error) {
	if err := checkLength(c, 2); err != nil {
		return nil, err
	}
	bytewise := bytewise(c, 0)
	if start := c.Args[1]; bytewise && start.Min >= 1 && len(c.Args) > 2 {
		return byteSpans(c, start.Ints, c.Args[2].Ints)
	}
	return c.Spans(func(i int, text []byte) (from, to int) {
		start, length := c.Args[1].Ints[i], c.IntArg(2, i, math.MaxInt64)
		if start < 1 {
			start, length = 1, max(length+start, 1)-1
		}
		from = vector.CharOffset(text, start-1, bytewise)
		return from, from + vector.CharOffset(text[from:], length, bytewise)
	})
}

// byteSpans is SUBSTRING where a character is a byte, and no position is below 1.
func byteSpans(c *function.Call, positions, lengths []int64) (*vector.Vector, error) {
	in := c.Args[0]
	out := vector.NewSpans(c.Arena, in, c.Len)
	starts, ends := out.Starts, out.Ends
	for i, start := range in.Starts {
		end := in.Ends[i]
		start += uint32(min(positions[i]-1, int64(end-start)))
		starts[i], ends[i] = start, start+uint32(min(lengths[i], int64(end-start)))
	}
	return c.Finish(out)
}

func left(c *function.Call) (*vector.Vector, error) {
	if err := checkLength(c, 1); err != nil {
		return nil, err
	}
	if c.Args[0].ASCII {
		return byteSpans(c, vector.Repeat(c.Arena, types.Int, types.IntValue(1), c.Len).Ints, c.Args[1].Ints)
	}
	return c.Spans(func(i int, text []byte) (from, to int) {
		return 0, vector.CharOffset(text, c.Args[1].Ints[i], false)
	})
}

func right(c *function.Call) (*vector.Vector, error) {
	if err := checkLength(c, 1); err != nil {
		return nil, err
	}
	ascii := c.Args[0].ASCII
	return c.Spans(func(i int, text []byte) (from, to int) {
		return vector.CharOffset(text, max(countChars(text, ascii)-c.Args[1].Ints[i], 0), ascii), len(text)
	})
}

func trim(start, end bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		if len(c.Args) > 1 {
			return trimCharacters(c, start, end)
		}
		return c.Spans(func(_ int, text []byte) (from, to int) {
			to = len(text)
			for end && to > 0 && text[to-1] == ' ' {
				to--
			}
			for start && from < to && text[from] == ' ' {
				from++
			}
			return from, to
		})
	}
}

func trimCharacters(c *function.Call, start, end bool) (*vector.Vector, error) {
	return c.Spans(func(i int, text []byte) (from, to int) {
		unwanted := func(r rune) bool {
			var char [utf8.UTFMax]byte
			at, _ := c.Types[0].Collation.Index(c.Args[1].Bytes(i), utf8.AppendRune(char[:0], r))
			return at >= 0
		}
		if end {
			text = bytes.TrimRightFunc(text, unwanted)
		}
		if start {
			from = len(text) - len(bytes.TrimLeftFunc(text, unwanted))
		}
		return from, len(text)
	})
}
