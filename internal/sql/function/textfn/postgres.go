package textfn

import (
	"bytes"
	"strconv"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// These give the text that PostgreSQL's casts make of a char(n), of a datetimeoffset, and of other values.
var (
	Unpadded        = function.Internal("UNPADDED", function.Immutable, trim(false, true))
	DisplayedInZone = function.Internal("DISPLAYED_IN_ZONE", function.Regional, displayedInZone)
	Displayed       = function.Internal("DISPLAYED", function.Immutable, displayed)
)

func displayedInZone(c *function.Call) (*vector.Vector, error) {
	return c.Finish(convert.DisplayInZone(c.Arena, c.Args[0], c.Types[0], c.Env.Zone))
}

func displayed(c *function.Call) (*vector.Vector, error) {
	in := c.Args[0]
	if c.Types[0].Kind == types.KindBit {
		return c.Finish(convert.Print(c.Arena, in, func(dst []byte, i int) []byte { return strconv.AppendBool(dst, in.Ints[i] != 0) }))
	}
	return c.Finish(convert.Display(c.Arena, in, c.Types[0]))
}

// LikePattern respells for LIKE a pattern of PostgreSQL, where [ is itself and any character may be escaped.
// A second argument is the escape character.
var LikePattern = function.Internal("LIKE_PATTERN", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	backslash := []byte(`\`)
	return c.Texts(func(w *vector.TextWriter, i int) {
		pattern := c.Args[0].Bytes(i)
		w.End(appendLikePattern(w.Room(len("[[]")*len(pattern)), pattern, c.TextArg(1, i, backslash)))
	})
})

func appendLikePattern(dst, pattern, escape []byte) []byte {
	for len(pattern) > 0 {
		if rest, escaped := bytes.CutPrefix(pattern, escape); escaped && len(escape) > 0 && len(rest) > 0 {
			if rest[0] == '%' || rest[0] == '_' || bytes.HasPrefix(rest, escape) {
				dst = append(dst, escape...)
			}
			pattern = rest
		}
		if pattern[0] == '[' {
			dst = append(dst, "[[]"...)
		} else {
			dst = append(dst, pattern[0])
		}
		pattern = pattern[1:]
	}
	return dst
}
