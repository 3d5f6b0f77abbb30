package function

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

func init() {
	register(&Scalar{
		Name: "LEN", Doc: "Counts the characters of a string, ignoring trailing spaces.",
		Example:   Example{"LEN('né  ')", "2"},
		Overloads: lengthOverloads(collate.Binary),
	}, &Scalar{
		Name: "LENGTH", Aliases: []string{"CHAR_LENGTH", "CHARACTER_LENGTH"}, Doc: "Counts all the characters of a string.",
		Example:   Example{"LENGTH('né  ')", "4"},
		Overloads: lengthOverloads(collate.Exact),
	}, &Scalar{
		Name: "UPPER", Doc: "Converts to upper case.", Example: Example{"UPPER('öl')", "ÖL"},
		Overloads: []Overload{{Params: []Param{text}, Result: typeOfArg(0), Kernel: changeCase('a', unicode.ToUpper)}},
	}, &Scalar{
		Name: "LOWER", Doc: "Converts to lower case.", Example: Example{"LOWER('ÀÉ')", "àé"},
		Overloads: []Overload{{Params: []Param{text}, Result: typeOfArg(0), Kernel: changeCase('A', unicode.ToLower)}},
	}, &Scalar{
		Name: "SUBSTRING", Aliases: []string{"SUBSTR"}, Doc: "Takes so many characters, or the rest, from a position counted from 1.",
		Example: Example{"SUBSTRING('Zürich', 2, 2)", "ür"},
		Overloads: []Overload{
			{Params: []Param{text, integer, integer}, Optional: 1, Result: partOfFirst, Kernel: substring},
			{Params: []Param{binary, integer, integer}, Optional: 1, Result: partOfFirst, Kernel: substring},
		},
	}, &Scalar{
		Name: "LEFT", Doc: "Takes the first so many characters.", Example: Example{"LEFT('distribution', 4)", "dist"},
		Overloads: []Overload{{Params: []Param{text, integer}, Result: partOfFirst, Kernel: left}},
	}, &Scalar{
		Name: "RIGHT", Doc: "Takes the last so many characters.", Example: Example{"RIGHT('distribution', 4)", "tion"},
		Overloads: []Overload{{Params: []Param{text, integer}, Result: partOfFirst, Kernel: right}},
	}, &Scalar{
		Name: "LTRIM", Doc: "Removes spaces, or the given characters, from the start.", Example: Example{"LTRIM('007', '0')", "7"},
		Overloads: trimOverloads(true, false),
	}, &Scalar{
		Name: "RTRIM", Doc: "Removes spaces, or the given characters, from the end.", Example: Example{"RTRIM('a  ') + '|'", "a|"},
		Overloads: trimOverloads(false, true),
	}, &Scalar{
		Name: "TRIM", Aliases: []string{"BTRIM"}, Doc: "Removes spaces, or the given characters, from both ends.",
		Example:   Example{"TRIM('#. ' FROM '## a.b. ')", "a.b"},
		Overloads: trimOverloads(true, true),
	}, &Scalar{
		Name: "CHARINDEX", Doc: "Finds the position of one string in another, from an optional start; 0 if it is absent.",
		Example:   Example{"CHARINDEX('AN', 'banana', 3)", "4"},
		Overloads: []Overload{{Params: []Param{text, text, integer}, Optional: 1, Result: returns(types.Int), Kernel: charIndex}},
	}, &Scalar{
		Name: "REPLACE", Doc: "Replaces each match of the second string with the third.",
		Example:   Example{"REPLACE('Null, null', 'NULL', '-')", "-, -"},
		Overloads: []Overload{{Params: []Param{text, text, text}, Result: unlimitedFirst, Kernel: replace}},
	}, &Scalar{
		Name: "CONCAT", Doc: "Joins values as text, skipping NULLs.", Example: Example{"CONCAT('id', 7, NULL)", "id7"},
		Overloads: []Overload{{Params: []Param{text}, Variadic: true, Result: joined, Kernel: concat, SeesNulls: true}},
	}, &Scalar{
		Name: "||", Doc: "Joins two values as text. So does + when both are strings.", Example: Example{"'a' || 1", "a1"},
		Overloads: []Overload{
			{Params: []Param{text, text}, Result: joined, Kernel: concat},
			{Params: []Param{binary, binary}, Result: joined, Kernel: concat},
		},
	})
}

// partOfFirst is the type of some of the first argument: as long at most, but never padded.
func partOfFirst(args []types.Type) types.Type {
	t := args[0].Unlimited()
	t.Length = args[0].Length
	return t
}

func unlimitedFirst(args []types.Type) types.Type { return args[0].Unlimited() }

func joined(args []types.Type) types.Type {
	const longestLimit = 8000
	t, limited := args[0].Unlimited(), true
	for _, arg := range args {
		t.Length, t.National, limited = t.Length+arg.Length, t.National || arg.National, limited && arg.Length > 0
	}
	if !limited || t.Length > longestLimit {
		t.Length = 0
	}
	return t
}

// bytewise reports whether each position of an argument is one byte.
func (c *Call) bytewise(arg int) bool { return c.Args[arg].ASCII || c.Types[arg].IsBinary() }

func countChars(text []byte, bytewise bool) int64 {
	if bytewise {
		return int64(len(text))
	}
	count := len(text)
	for _, b := range text {
		if !utf8.RuneStart(b) {
			count--
		}
	}
	return int64(count)
}

func lengthOverloads(trimming collate.Collation) []Overload {
	kernel := func(trimming collate.Collation) Kernel {
		return func(c *Call) (*vector.Vector, error) {
			in, bytewise := c.Args[0], c.bytewise(0)
			return c.Ints(func(i int) int64 { return countChars(trimming.Trim(in.Bytes(i)), bytewise) })
		}
	}
	return []Overload{
		{Params: []Param{text}, Result: returns(types.Int), Kernel: kernel(trimming)},
		{Params: []Param{binary}, Result: returns(types.Int), Kernel: kernel(collate.Exact)},
	}
}

// changeCase maps the 26 ASCII letters from first by itself, and other characters with change.
func changeCase(first byte, change func(rune) rune) Kernel {
	return func(c *Call) (*vector.Vector, error) {
		return c.Texts(func(w *vector.TextWriter, i int) {
			text := c.Args[0].Bytes(i)
			dst := w.Room(len(text))
			for len(text) > 0 {
				b, size := text[0], 1
				switch {
				case b >= utf8.RuneSelf:
					var r rune
					r, size = utf8.DecodeRune(text)
					dst = utf8.AppendRune(dst, change(r))
				case b-first < 26:
					dst = append(dst, b^0x20)
				default:
					dst = append(dst, b)
				}
				text = text[size:]
			}
			w.End(dst)
		})
	}
}

func (c *Call) checkLength(arg int) error {
	if arg < len(c.Args) && c.Args[arg].Min < 0 && c.Args[arg].Bounded(c.Arena).Min < 0 {
		return sqlerr.New(sqlerr.SubstringError, "the length of a substring cannot be negative")
	}
	return nil
}

func substring(c *Call) (*vector.Vector, error) {
	if err := c.checkLength(2); err != nil {
		return nil, err
	}
	bytewise := c.bytewise(0)
	return c.Spans(func(i int, text []byte) (from, to int) {
		start, length := c.Args[1].Ints[i], c.IntArg(2, i, math.MaxInt64)
		if start < 1 {
			start, length = 1, max(length+start, 1)-1
		}
		from = vector.CharOffset(text, start-1, bytewise)
		return from, from + vector.CharOffset(text[from:], length, bytewise)
	})
}

func left(c *Call) (*vector.Vector, error) {
	if err := c.checkLength(1); err != nil {
		return nil, err
	}
	return c.Spans(func(i int, text []byte) (from, to int) {
		return 0, vector.CharOffset(text, c.Args[1].Ints[i], c.Args[0].ASCII)
	})
}

func right(c *Call) (*vector.Vector, error) {
	if err := c.checkLength(1); err != nil {
		return nil, err
	}
	ascii := c.Args[0].ASCII
	return c.Spans(func(i int, text []byte) (from, to int) {
		return vector.CharOffset(text, max(countChars(text, ascii)-c.Args[1].Ints[i], 0), ascii), len(text)
	})
}

func trimOverloads(start, end bool) []Overload {
	kernel := func(c *Call) (*vector.Vector, error) {
		return c.Spans(func(i int, text []byte) (from, to int) {
			unwanted := func(r rune) bool { return r == ' ' }
			if len(c.Args) > 1 {
				unwanted = func(r rune) bool {
					var char [utf8.UTFMax]byte
					at, _ := c.Types[0].Collation.Index(c.Args[1].Bytes(i), utf8.AppendRune(char[:0], r))
					return at >= 0
				}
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
	return []Overload{{Params: []Param{text, text}, Optional: 1, Result: partOfFirst, Kernel: kernel}}
}

func charIndex(c *Call) (*vector.Vector, error) {
	ascii := c.Args[1].ASCII
	return c.Ints(func(i int) int64 {
		needle, text := c.Args[0].Bytes(i), c.Args[1].Bytes(i)
		skip := vector.CharOffset(text, max(c.IntArg(2, i, 1), 1)-1, ascii)
		at, _ := c.Types[0].Collation.Index(text[skip:], needle)
		if at < 0 || len(needle) == 0 {
			return 0
		}
		return countChars(text[:skip+at], ascii) + 1
	})
}

func replace(c *Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, old, replacement := c.Args[0].Bytes(i), c.Args[1].Bytes(i), c.Args[2].Bytes(i)
		for len(old) > 0 {
			start, end := c.Types[0].Collation.Index(text, old)
			if start < 0 {
				break
			}
			w.Write(text[:start])
			w.Write(replacement)
			text = text[end:]
		}
		w.Add(text)
	})
}

func concat(c *Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		for _, arg := range c.Args {
			if !arg.IsNull(i) {
				w.Write(arg.Bytes(i))
			}
		}
		w.Add(nil)
	})
}
