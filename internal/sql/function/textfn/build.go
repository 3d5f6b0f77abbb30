package textfn

import (
	"slices"
	"unicode/utf8"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("CONCAT").Does("Joins values as text, skipping NULLs.", "CONCAT('id', 7, NULL)", "id7").
		On("text...", joined, concat).SeeingNulls()
	topic.Define("CONCAT_WS").Does("Joins values with a separator, skipping NULLs.", "CONCAT_WS(';', 'a', NULL, 3)", "a;3").
		On("text, text...", anyNational, concatSeparated).
		In(dialect.Postgres, "A NULL separator gives NULL.").On("text, text...", anyNational, concatUnlessNull).SeeingNulls()
	topic.Define("||").Does("Joins two values as text. So does + when both are strings.", "'a' || 1", "a1").
		On("text, text", joined, concat).On("binary, binary", joined, concat)
	topic.Define("STUFF").
		Does("Replaces so many characters at a position. Gives NULL for a position outside the text.", "STUFF('0930', 3, 0, ':')", "09:30").
		On("text, integer, integer, text", anyNational, stuff).On("binary, integer, integer, binary", unlimitedFirst, stuff).SeeingNulls()
	topic.Define("REVERSE").Does("Reverses the characters.", "REVERSE('año')", "oña").On("text", partOfFirst, reverse)
	topic.Define("REPLICATE").Does("Repeats a string, up to 64 MiB. A negative count gives NULL.", "REPLICATE('ab', 2)", "abab").
		On("text, integer", unlimitedFirst, replicate(true)).
		In(dialect.Synapse, "Stops at 8,000 bytes, unless the string's type is max.").On("text, integer", widestOfFirst, replicate(true))
	topic.Define("REPEAT").Does("Repeats a string, up to 64 MiB. A negative count is zero.", "REPEAT('ab', 2)", "abab").
		On("text, integer", unlimitedFirst, replicate(false))
	topic.Define("SPACE").Does("Gives so many spaces, at most 8,000.", "'a' + SPACE(2) + 'b'", "a  b").On("integer", aText, space)
	topic.Define("LPAD").Does("Pads on the left to a length, or cuts to it.", "LPAD('7', 3, '0')", "007").
		On("text, integer, [text]", unlimitedFirst, pad(true))
	topic.Define("RPAD").Does("Pads on the right to a length, or cuts to it.", "RPAD('7', 4, 'ab')", "7aba").
		On("text, integer, [text]", unlimitedFirst, pad(false))
}

func anyNational(args []types.Type) types.Type {
	t := args[0].Unlimited()
	t.National = slices.ContainsFunc(args, func(t types.Type) bool { return t.National })
	return t
}

// widestOfFirst is the first argument's type at its greatest length, which is max only if it was.
func widestOfFirst(args []types.Type) types.Type {
	if args[0].Length == 0 {
		return args[0]
	}
	return args[0].Widest()
}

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

func concat(c *function.Call) (*vector.Vector, error) { return vector.Concat(c.Arena, c.Args), nil }

func concatSeparated(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		var separator []byte
		for _, arg := range c.Args[1:] {
			if arg.IsNull(i) {
				continue
			}
			w.Write(separator)
			w.Write(arg.Bytes(i))
			if !c.Args[0].IsNull(i) {
				separator = c.Args[0].Bytes(i)
			}
		}
		w.Add(nil)
	})
}

func stuff(c *function.Call) (*vector.Vector, error) {
	bytewise := bytewise(c, 0)
	return c.Texts(func(w *vector.TextWriter, i int) {
		start, length := c.Args[1].Ints[i], c.Args[2].Ints[i]
		missing := c.Args[0].IsNull(i) || c.Args[1].IsNull(i) || c.Args[2].IsNull(i)
		if missing || start < 1 || length < 0 || start > countChars(c.Args[0].Bytes(i), bytewise) {
			c.Null(i)
			w.Add(nil)
			return
		}
		text := c.Args[0].Bytes(i)
		from := vector.CharOffset(text, start-1, bytewise)
		w.Write(text[:from])
		if !c.Args[3].IsNull(i) {
			w.Write(c.Args[3].Bytes(i))
		}
		w.Add(text[from+vector.CharOffset(text[from:], length, bytewise):])
	})
}

func reverse(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text := c.Args[0].Bytes(i)
		dst := w.Room(len(text))
		if c.Args[0].ASCII {
			dst = append(dst, text...)
			slices.Reverse(dst[len(dst)-len(text):])
			text = nil
		}
		for len(text) > 0 {
			_, size := utf8.DecodeLastRune(text)
			dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
		}
		w.End(dst)
	})
}

// writeRepeated writes text so many times, or fails the call if that is too much.
func writeRepeated(c *function.Call, w *vector.TextWriter, text []byte, times int64) {
	if len(text) == 0 || times <= 0 || !c.Allows(min(times, function.MaxText+1)*int64(len(text))) {
		return
	}
	room := w.Extend(int(times) * len(text))
	for done := copy(room, text); done < len(room); {
		done += copy(room[done:], room[:done])
	}
}

func replicate(nullIfNegative bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Texts(func(w *vector.TextWriter, i int) {
			if c.Args[1].Ints[i] < 0 && nullIfNegative {
				c.Null(i)
			}
			text, times := c.Args[0].Bytes(i), c.Args[1].Ints[i]
			if limit := int64(c.Result.Length); limit > 0 && len(text) > 0 {
				times = min(times, limit/countChars(text, c.Args[0].ASCII))
			}
			writeRepeated(c, w, text, times)
			w.Add(nil)
		})
	}
}

var oneSpace = []byte{' '}

func space(c *function.Call) (*vector.Vector, error) {
	const most = 8000
	return c.Texts(func(w *vector.TextWriter, i int) {
		if c.Args[0].Ints[i] < 0 {
			c.Null(i)
		}
		writeRepeated(c, w, oneSpace, min(c.Args[0].Ints[i], most))
		w.Add(nil)
	})
}

func pad(onLeft bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		ascii := c.Args[0].ASCII
		return c.Texts(func(w *vector.TextWriter, i int) {
			text, length, filler := c.Args[0].Bytes(i), max(c.Args[1].Ints[i], 0), c.TextArg(2, i, oneSpace)
			text = text[:vector.CharOffset(text, length, ascii)]
			missing, each := length-countChars(text, ascii), max(countChars(filler, false), 1)
			if !onLeft {
				w.Write(text)
				text = nil
			}
			writeRepeated(c, w, filler, missing/each)
			w.Write(filler[:vector.CharOffset(filler, missing%each, false)])
			w.Add(text)
		})
	}
}
