package formatfn

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

// The binder gives these functions their result type.
func init() {
	for name, mode := range map[string]convert.Mode{"CONVERT": convert.Explicit, "TRY_CONVERT": convert.Try} {
		topic.Define(name).Does("Converts to a type, in one of SQL Server's styles for dates, money, floats or binary data."+ifFails(mode),
			name+"(char(8), DATE '2021-03-07', 112)", "20210307").
			Varies(function.Regional).On("any, integer", aText, styled(convert.Cast{Mode: mode})).
			In(dialect.Synapse, "Converts as CAST does there.").On("any, integer", aText, styled(convert.Cast{Mode: mode, Rules: convert.TSQL}))
	}
}

func ifFails(mode convert.Mode) string {
	if mode == convert.Try {
		return " Gives NULL if it cannot."
	}
	return ""
}

// dateStyles are in .NET's format, where ~ pads the next number with a space and # is the seconds' fraction.
// A style from 1 to 14 is that a hundred higher, without the century.
var dateStyles = map[int64]string{
	100: "MMM ~dd yyyy ~hh:mmtt", 101: "MM/dd/yyyy", 102: "yyyy.MM.dd", 103: "dd/MM/yyyy", 104: "dd.MM.yyyy", 105: "dd-MM-yyyy",
	106: "dd MMM yyyy", 107: "MMM dd, yyyy", 108: "HH:mm:ss", 109: "MMM ~dd yyyy ~hh:mm:ss#tt", 110: "MM-dd-yyyy", 111: "yyyy/MM/dd",
	112: "yyyyMMdd", 113: "dd MMM yyyy HH:mm:ss#", 114: "HH:mm:ss#", 120: "yyyy-MM-dd HH:mm:ss", 121: "yyyy-MM-dd HH:mm:ss#",
	122: "MM/dd/yy ~hh:mm:ss tt", 123: "yyyy-MM-dd", 126: "yyyy-MM-ddTHH:mm:ss#", 127: "yyyy-MM-ddTHH:mm:ss#",
}

var styleAliases = map[int64]int64{0: 100, 9: 109, 13: 113, 20: 120, 21: 121, 22: 122, 23: 123, 24: 108, 25: 121}

func invalidStyle(style int64, t types.Type) error {
	if style == 130 || style == 131 {
		return sqlerr.Unsupported("the Hijri calendar")
	}
	return sqlerr.New(sqlerr.InvalidParameter, "%d is not a style of CONVERT for %s", style, t.Kind)
}

// dateStyle returns a style's format, or "".
func dateStyle(style int64) string {
	if full, ok := styleAliases[style]; ok {
		return dateStyles[full]
	} else if 0 < style && style <= 14 {
		return strings.Replace(dateStyles[style+100], "yyyy", "yy", 1)
	}
	return dateStyles[style]
}

func styleLayout(style int64, t types.Type) *layout {
	format, old := dateStyle(style), t.Kind == types.KindDateTime || t.Kind == types.KindSmallDateTime
	clock := strings.IndexAny(format, "Hh")
	switch {
	case t.Kind == types.KindTime && clock >= 0:
		format = strings.Replace(format[clock:], "hh", "h", 1)
	case t.Kind == types.KindTime || t.Kind == types.KindDate && clock == 0 || format == "":
		return nil
	case t.Kind == types.KindDate && clock > 0:
		format = strings.TrimRight(format[:clock], " ~T")
	case t.Kind == types.KindDateTimeOffset && clock >= 0 && style < 126:
		format += " zzz"
	case t.Kind == types.KindDateTimeOffset && clock >= 0:
		format += []string{"zzz", "Z"}[style-126]
	}
	part := item{field: fraction, width: t.Scale, text: ".", unless0: style >= 126}
	if old {
		part.width = 3
		if !strings.Contains(format, "-") {
			part.text = ":"
		}
	}
	l, spaces := &layout{culture: english}, false
	for _, it := range dotnetLayout(format, english, t).items {
		if it.field != literal {
			it.spaces, spaces = spaces, false
		} else if rest, ok := strings.CutPrefix(it.text, "#"); ok {
			l.items, it.text = append(l.items, part), rest
		} else {
			it.text, spaces = strings.CutSuffix(it.text, "~")
		}
		l.items = append(l.items, it)
	}
	return l
}

// styled converts each run of rows with one style.
func styled(how convert.Cast) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		styles, all := c.Args[1].Ints, c.Args[0]
		if c.Args[1].Const {
			return inStyle(c, styles[0], how)
		}
		out := vector.NewBuilder(c.Arena, c.Result.Class(), c.Len)
		for from := 0; from < len(styles); from += c.Len {
			if c.Len = slices.IndexFunc(styles[from:], func(s int64) bool { return s != styles[from] }); c.Len < 0 {
				c.Len = len(styles) - from
			}
			c.Args[0] = all.Slice(c.Arena, from, from+c.Len)
			v, err := inStyle(c, styles[from], how)
			if err != nil {
				return nil, err
			}
			out.Append(c.Arena, vector.Column{Vector: v})
		}
		return out.Vector(), nil
	}
}

func inStyle(c *function.Call, style int64, how convert.Cast) (*vector.Vector, error) {
	in, from, to, mode := c.Args[0], c.Types[0], c.Result, how.Mode
	cast := convert.Cast{From: types.Text, To: to, Mode: mode, Rules: how.Rules, Order: c.Env.DateOrder, Zone: c.Env.Zone}
	var err error
	switch {
	case from.IsTemporal() && to.IsText():
		in, err = momentsInStyle(c, style)
	case from.IsText() && to.IsTemporal() && dateStyle(style) == "", (from.IsBinary() != to.IsBinary()) && (style < 0 || style > 2):
		err = invalidStyle(style, to)
	case from.IsText() && to.IsTemporal():
		first := dateStyle(style)[0]
		if style%100 != 0 {
			cast.Order = map[byte]calendar.Order{'d': calendar.DMY, 'y': calendar.YMD}[first]
		}
	case from.IsBinary() && to.IsText() && style != 0:
		in, err = toHex(c, style == 1)
	case from.IsText() && to.IsBinary() && style != 0:
		in, err = fromHex(c, style == 1, mode)
		cast.From = types.Varbinary
	case (from.IsMoney() || from.IsFloat()) && to.IsText() && style != 0:
		in = numbersInStyle(c, style)
		if mode == convert.Explicit {
			cast.Mode = convert.Store // a number is never cut short
		}
	default:
		cast.From = from
	}
	if err != nil {
		return nil, err
	}
	return cast.Apply(c.Arena, in)
}

func momentsInStyle(c *function.Call, style int64) (*vector.Vector, error) {
	layouts := function.State[[128]*layout](c)
	if dateStyle(style) == "" {
		return nil, invalidStyle(style, c.Types[0])
	} else if layouts[style] == nil {
		layouts[style] = styleLayout(style, c.Types[0])
	}
	if layouts[style] == nil {
		return nil, invalidStyle(style, c.Types[0])
	}
	var zone *calendar.Clock
	if style == 127 {
		zone = calendar.NewClock(nil)
	}
	return printMoments(c, zone, func(int) *layout { return layouts[style] })
}

func numbersInStyle(c *function.Call, style int64) *vector.Vector {
	in, t := c.Args[0], c.Types[0]
	if t.IsFloat() {
		places := map[int64]int{1: 7, 2: 15, 3: 16, 126: 15}[style]
		return convert.Print(c.Arena, in, func(dst []byte, i int) []byte {
			if places == 0 {
				return convert.AppendFloatDigits(dst, in.Floats()[i], 'g', 6)
			}
			return convert.AppendFloatDigits(dst, in.Floats()[i], 'e', places)
		})
	}
	p, buf := newPicture(2, ".", ","), make([]byte, 0, 64)
	if style == 2 || style == 126 {
		p = newPicture(4, ".", "")
	}
	return convert.Print(c.Arena, in, func(dst []byte, i int) []byte { return p.appendSigned(dst, digitsAt(buf, in, t, i)) })
}

func toHex(c *function.Call, prefixed bool) (*vector.Vector, error) {
	const digits = "0123456789ABCDEF"
	return c.Texts(func(w *vector.TextWriter, i int) {
		data := c.Args[0].Bytes(i)
		dst := w.Room(2*len(data) + 2)
		start := len(dst)
		if prefixed {
			dst = append(dst, "0x"...)
		}
		for _, b := range data {
			dst = append(dst, digits[b>>4], digits[b&15])
		}
		if limit := c.Result.Length; limit > 0 {
			dst = dst[:min(len(dst), start+limit&^1)] // whole bytes only
		}
		w.End(dst)
	})
}

func fromHex(c *function.Call, prefixed bool, mode convert.Mode) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text := bytes.TrimRight(c.Args[0].Bytes(i), " ")
		hasPrefix := len(text) >= 2 && text[0] == '0' && text[1]|0x20 == 'x'
		if hasPrefix {
			text = text[2:]
		}
		dst, err := hex.AppendDecode(w.Room(len(text)), text)
		switch {
		case err == nil && hasPrefix == prefixed:
		case mode == convert.Try:
			c.Null(i)
		default:
			c.Fail(sqlerr.New(sqlerr.InvalidText, "the value %q is not hexadecimal in this style", sqlerr.Excerpt(c.Args[0].Bytes(i))).
				Hint("Style 1 starts with 0x, and style 2 does not."))
		}
		w.End(dst)
	})
}
