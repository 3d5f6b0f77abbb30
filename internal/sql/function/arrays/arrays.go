// Package arrays is PostgreSQL's functions of arrays and records. Arrays have one dimension.
package arrays

import (
	"bytes"
	"regexp"

	"mppd/internal/data/compound"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const topic function.Topic = "Arrays"

var (
	returnsInt  = function.Returns(types.Int)
	returnsText = function.Returns(types.Text)
	textArray   = types.ArrayOf(types.Text)
)

func init() {
	topic.Define("CARDINALITY").Does("Counts the elements of an array.", "cardinality(ARRAY[4, 5])", "2").
		On("array", returnsInt, cardinality)
	topic.Define("ARRAY_LENGTH").Does("Counts the elements along a dimension. An empty array has none.", "array_length(ARRAY[4, 5], 1)", "2").
		On("array, integer", returnsInt, bound(func(_, length int64) int64 { return length }))
	topic.Define("ARRAY_LOWER").Does("Gives the first subscript of a dimension.", "array_lower(ARRAY[4, 5], 1)", "1").
		On("array, integer", returnsInt, bound(func(first, _ int64) int64 { return first }))
	topic.Define("ARRAY_UPPER").Does("Gives the last subscript of a dimension.", "array_upper(ARRAY[4, 5], 1)", "2").
		On("array, integer", returnsInt, bound(func(first, length int64) int64 { return first + length - 1 }))
	topic.Define("ARRAY_NDIMS").Does("Gives 1, or NULL for an empty array.", "array_ndims(ARRAY[4, 5])", "1").
		On("array", returnsInt, bound(func(_, _ int64) int64 { return 1 }))
	topic.Define("ARRAY_TO_STRING").
		Does("Joins the elements with a separator. NULLs are left out, or spelt as a third argument says.",
			"array_to_string(ARRAY[4, NULL, 5], '+')", "4+5").
		Varies(function.Regional).On("array, text, [text]", returnsText, join).SeeingNulls()
	topic.Define("STRING_TO_ARRAY").Does("Splits text at a separator, or with NULL into characters.", "string_to_array('a,b', ',')", "{a,b}").
		On("text, text", function.Returns(textArray), split).SeeingNulls()
	topic.Define("PARSE_IDENT").Does("Splits a dotted name, and unquotes its parts or puts them in lower case.", `parse_ident('a."b.c"')`, "{a,b.c}").
		On("text", function.Returns(textArray), parseIdent)
}

// unpack opens an argument that is an array.
func unpack(c *function.Call, arg int) compound.Arrays {
	return compound.Unpack(c.Arena, c.Args[arg], c.Types[arg])
}

func cardinality(c *function.Call) (*vector.Vector, error) {
	arrays := unpack(c, 0)
	return c.Ints(func(i int) int64 { return int64(arrays.Offsets[i+1] - arrays.Offsets[i]) })
}

// intsOrNull is Call.Ints for a result that may be NULL.
func intsOrNull(c *function.Call, row func(i int) (int64, bool)) (*vector.Vector, error) {
	out, nulls := vector.NewInts(c.Arena, c.Len), vector.Make[bool](c.Arena, c.Len)
	for i := range nulls {
		x, ok := row(i)
		out.Ints[i], nulls[i] = x, !ok
	}
	out.Nulls = vector.TrimNulls(nulls)
	return c.Checked(out)
}

func bound(of func(first, length int64) int64) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		arrays := unpack(c, 0)
		return intsOrNull(c, func(i int) (int64, bool) {
			from, to := arrays.Range(i)
			return of(c.Types[0].FirstSubscript(), int64(to-from)), to > from && c.IntArg(1, i, 1) == 1
		})
	}
}

func join(c *function.Call) (*vector.Vector, error) {
	arrays := unpack(c, 0)
	texts := convert.DisplayInZone(c.Arena, arrays.Elements, c.Types[0].Element(), c.Env.Zone)
	out, err := c.Texts(func(w *vector.TextWriter, row int) {
		var separator []byte
		for i, end := arrays.Range(row); i < end; i++ {
			text := texts.Bytes(i)
			if texts.IsNull(i) {
				if len(c.Args) < 3 || c.Args[2].IsNull(row) {
					continue
				}
				text = c.Args[2].Bytes(row)
			}
			w.Write(separator)
			w.Write(text)
			separator = c.Args[1].Bytes(row)
		}
		w.Add(nil)
	})
	out.Nulls = vector.EitherNull(c.Arena, c.Args[0].Nulls, c.Args[1].Nulls)
	return out, err
}

// textArrays returns the array of the texts that each row passes to add.
func textArrays(c *function.Call, row func(i int, add func([]byte)) error) (*vector.Vector, error) {
	w, offsets := vector.NewTextWriter(c.Arena, c.Len, 32*c.Len), vector.Zeroed[int32](c.Arena, c.Len+1)
	var count int32
	add := func(text []byte) {
		w.Add(text)
		count++
	}
	for i := range c.Len {
		if err := row(i, add); err != nil {
			return nil, err
		}
		offsets[i+1] = count
	}
	return c.Finish(compound.Arrays{Offsets: offsets, Elements: w.Vector()}.Pack(c.Arena, textArray))
}

func split(c *function.Call) (*vector.Vector, error) {
	return textArrays(c, func(i int, add func([]byte)) error {
		switch text, separator := c.Args[0].Bytes(i), c.Args[1].Bytes(i); {
		case c.Args[0].IsNull(i):
			c.Null(i)
		case len(text) == 0:
		case c.Args[1].IsNull(i):
			for character := range bytes.SplitSeq(text, nil) {
				add(character)
			}
		case len(separator) == 0:
			add(text)
		default:
			for part := range bytes.SplitSeq(text, separator) {
				add(part)
			}
		}
		return nil
	})
}

var identifier = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.|$)`)

func parseIdent(c *function.Call) (*vector.Vector, error) {
	return textArrays(c, func(i int, add func([]byte)) error {
		for rest := c.Args[0].Bytes(i); ; {
			m := identifier.FindSubmatch(rest)
			if m == nil {
				return sqlerr.New(sqlerr.InvalidParameter, "%q is not a valid identifier", sqlerr.Excerpt(c.Args[0].Bytes(i)))
			}
			add(append(bytes.ReplaceAll(m[1], []byte(`""`), []byte(`"`)), bytes.ToLower(m[2])...))
			if len(m[3]) == 0 {
				return nil
			}
			rest = rest[len(m[0]):]
		}
	})
}
