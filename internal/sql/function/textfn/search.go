package textfn

import (
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/like"
	"mppd/internal/data/search"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("CHARINDEX").
		Does("Finds the position of one string in another, from an optional start; 0 if it is absent.",
			"CHARINDEX('AN', 'banana', 3)", "4").
		On("text, text, [integer]", anInt, position(1, 0, 0))
	topic.Define("STRPOS").Does("Finds the position of the second string in the first; 0 if it is absent.", "STRPOS('abcd', 'c')", "3").
		On("text, text", anInt, position(0, 1, 1)).MatchingExactly()
	topic.Define("POSITION").Does("Is STRPOS, with the strings the other way round.", "POSITION('c' IN 'Cc')", "2").
		On("text, text", anInt, position(1, 0, 1)).MatchingExactly().On("binary, binary", anInt, bytePosition)
	topic.Define("PATINDEX").Does("Finds where a LIKE pattern matches, after its leading %.", "PATINDEX('%[0-9]%', 'inv-20')", "5").
		On("text, text", anInt, patIndex)
	topic.Define("STARTS_WITH", "^@").Does("Tests whether a string starts with another.", "STARTS_WITH('pool', 'po')", "t").
		On("text, text", aBit, startsWith).MatchingExactly()
	topic.Define("REPLACE").Does("Replaces each match of the second string with the third.", "REPLACE('Null, null', 'NULL', '-')", "-, -").
		On("text, text, text", anyNational, replace)
	topic.Define("TRANSLATE").
		Does("Replaces each character of the second string with the same one of the third, which must be as long.",
			"TRANSLATE('(5)', '()', '<>')", "<5>").
		On("text, text, text", partOfFirst, translate(false)).
		In(dialect.Postgres, "A character that the third string has none for is removed.").On("text, text, text", partOfFirst, translate(true))
	topic.Define("SPLIT_PART").
		Does("Takes the nth field between delimiters, counting from the end if n is negative.", "SPLIT_PART('a.b.c', '.', 2)", "b").
		On("text, text, integer", partOfFirst, splitPart).MatchingExactly()
	topic.DefineTable("STRING_SPLIT", "text, text, [integer]", &function.Table{
		Doc:     "Splits text at a separator into rows of `value`. A third argument of 1 adds the column `ordinal`.",
		Example: function.Example{SQL: "STRING_SPLIT('a/b', '/')", Want: "a,b"},
		Columns: splitColumns, Rows: splitRows,
	})
}

// A finder looks for the rows of one argument in those of another.
type finder struct {
	text, needle *vector.Vector
	collation    collate.Collation
	sweep        search.Sweep
	hasSweep     bool // the needle is a constant that suits one
}

// newFinder may move the rows of the text argument to another buffer.
func newFinder(c *function.Call, text, needle int) finder {
	if c.Len > 0 && c.Args[needle].Const && !c.Args[text].Const {
		c.Args[text] = search.Gathered(c.Arena, c.Args[text])
	}
	f := finder{text: c.Args[text], needle: c.Args[needle], collation: c.Types[text].Collation}
	if c.Len > 0 && f.needle.Const {
		f.sweep, f.hasSweep = search.New(c.Arena, f.text, f.collation, f.needle.Bytes(0))
	}
	return f
}

// next returns the bounds of a row's first match from a byte on. An empty needle has none.
func (f *finder) next(row, from int) (start, end int, found bool) {
	needle := f.needle.Bytes(row)
	if f.hasSweep {
		first := int(f.text.Starts[row])
		at := f.sweep.Find(first+from, int(f.text.Ends[row]))
		return at - first, at - first + len(needle), at >= 0
	}
	start, end = f.collation.Index(f.text.Bytes(row)[from:], needle)
	return from + start, from + end, start >= 0 && len(needle) > 0
}

func position(textArg, needleArg int, ofEmpty int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		f := newFinder(c, textArg, needleArg)
		return c.Ints(func(i int) int64 {
			if len(f.needle.Bytes(i)) == 0 {
				return ofEmpty
			}
			text := f.text.Bytes(i)
			at, _, found := f.next(i, vector.CharOffset(text, max(c.IntArg(2, i, 1), 1)-1, f.text.ASCII))
			if !found {
				return 0
			}
			return countChars(text[:at], f.text.ASCII) + 1
		})
	}
}

func patIndex(c *function.Call) (*vector.Vector, error) {
	compile := func(pattern []byte) (*like.Pattern, error) { return like.Compile(pattern, 0, c.Types[0].Collation) }
	patterns := function.Compiler(c, 0, compile)
	return c.Ints(func(i int) int64 {
		text := c.Args[1].Bytes(i)
		if pattern, ok := patterns.At(i); ok {
			if at := pattern.Index(text); at >= 0 {
				return countChars(text[:at], c.Args[1].ASCII) + 1
			}
		}
		return 0
	})
}

func startsWith(c *function.Call) (*vector.Vector, error) {
	return c.Bools(func(i int) bool {
		_, ok := c.Types[0].Collation.Prefix(c.Args[0].Bytes(i), c.Args[1].Bytes(i))
		return ok
	})
}

func replace(c *function.Call) (*vector.Vector, error) {
	f := newFinder(c, 0, 1)
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, with, done := c.Args[0].Bytes(i), c.Args[2].Bytes(i), 0
		change := func(start, end int) {
			w.Write(text[done:start])
			done = end
			if len(with) > 0 {
				w.Write(with)
			}
		}
		first, size := int(f.text.Starts[i]), len(f.needle.Bytes(i))
		if f.hasSweep {
			for at := range f.sweep.All(first, first+len(text)) {
				change(at-first, at-first+size)
			}
		} else {
			for start, end, found := f.next(i, 0); found; start, end, found = f.next(i, done) {
				change(start, end)
			}
		}
		w.Add(text[done:])
	})
}

func translate(mayRemove bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) { return translated(c, mayRemove) }
}

func translated(c *function.Call, mayRemove bool) (*vector.Vector, error) {
	collation := c.Types[0].Collation
	indexes := function.Compiler(c, 1, func(from []byte) (*charIndex, error) { return newCharIndex(from, collation), nil })
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, to := c.Args[0].Bytes(i), c.Args[2].Bytes(i)
		from, _ := indexes.At(i)
		if !mayRemove && int64(from.count) != countChars(to, c.Args[2].ASCII) {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "the second and third arguments of TRANSLATE must be equally long"))
			text = nil
		}
		dst := w.Room(utf8.UTFMax * len(text))
		for len(text) > 0 {
			char := collation.Next(text)
			if n := from.of(char.Rune); n == 0 {
				dst = append(dst, text[:char.Size]...)
			} else if r, size := utf8.DecodeRune(to[vector.CharOffset(to, int64(n-1), c.Args[2].ASCII):]); size > 0 {
				dst = utf8.AppendRune(dst, r)
			}
			text = text[char.Size:]
		}
		w.End(dst)
	})
}

// A charIndex has the first position, from 1, of each folded character of a string.
type charIndex struct {
	ascii  [utf8.RuneSelf]int32
	others map[rune]int32
	count  int32
}

func newCharIndex(text []byte, collation collate.Collation) *charIndex {
	x := &charIndex{others: map[rune]int32{}}
	for len(text) > 0 {
		char := collation.Next(text)
		text, x.count = text[char.Size:], x.count+1
		switch {
		case x.of(char.Rune) > 0:
		case char.Rune < utf8.RuneSelf:
			x.ascii[char.Rune] = x.count
		default:
			x.others[char.Rune] = x.count
		}
	}
	return x
}

func (x *charIndex) of(r rune) int32 {
	if r < utf8.RuneSelf {
		return x.ascii[r]
	}
	return x.others[r]
}

func splitPart(c *function.Call) (*vector.Vector, error) {
	f := newFinder(c, 0, 1)
	return c.Spans(func(i int, text []byte) (from, to int) {
		n := c.Args[2].Ints[i]
		if n == 0 {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "SPLIT_PART counts fields from 1"))
		} else if n < 0 {
			n += 2
			for _, end, found := f.next(i, 0); found; _, end, found = f.next(i, end) {
				n++
			}
		}
		for ; n > 0; n-- {
			start, end, found := f.next(i, from)
			switch {
			case n == 1 && found:
				return from, start
			case n == 1:
				return from, len(text)
			case !found:
				return 0, 0
			}
			from = end
		}
		return 0, 0
	})
}
