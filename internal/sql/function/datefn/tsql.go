package datefn

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mppd/internal/data/arith"
	"mppd/internal/data/calendar"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	define := func(name string) *function.Scalar { return topic.Define(name).Inspects(checkPart) }
	define("DATEPART").Does("Gives one field of a date or time. Weeks start on the day of SET DATEFIRST.", "DATEPART(quarter, '2024-09-08')", "3").
		Varies(function.Regional).On("part, temporal", anInt, withPart(datePart)).On("part, days", anInt, withPart(datePart))
	define("DATENAME").Does("Gives one field as text, naming months and weekdays.", "DATENAME(month, '2024-09-08')", "September").
		Varies(function.Regional).On("part, temporal", function.Returns(types.NationalText), withPart(dateName)).
		On("part, days", function.Returns(types.NationalText), withPart(dateName))
	define("DATEADD").
		Does("Adds so many units. A day that the month lacks becomes its last.", "DATEADD(month, 1, DATE '2024-01-31')", "2024-02-29").
		On("part, integer, datetime", function.TypeOfArg(2), withPart(dateAdd))
	for name, result := range map[string]types.Type{"DATEDIFF": types.Int, "DATEDIFF_BIG": types.BigInt} {
		define(name).Does("Counts the boundaries of a unit between two times, as "+result.String()+".",
			name+"(year, '2021-12-31', '2022-01-01')", "1").
			On("part, temporal, temporal", function.Returns(result), withPart(dateDiff)).
			On("part, days, temporal", function.Returns(result), withPart(dateDiff)).
			On("part, temporal, days", function.Returns(result), withPart(dateDiff)).
			On("part, days, days", function.Returns(result), withPart(dateDiff))
	}
	define("DATETRUNC").Does("Gives the start of the unit that holds a time.", "DATETRUNC(month, DATE '2024-09-08')", "2024-09-01").
		Varies(function.Regional).On("part, temporal", function.TypeOfArg(1), withPart(dateTrunc))
	define("DATE_BUCKET").
		Does("Gives the start of the bucket of so many units that holds a time, counting from an origin or from 1900.",
			"DATE_BUCKET(week, 2, DATE '2020-04-15')", "2020-04-13").
		On("part, integer, temporal, [temporal]", function.TypeOfArg(2), withPart(dateBucket))
	for name, want := range map[string]string{"year": "2024", "month": "9", "day": "8"} {
		kernel := func(c *function.Call) (*vector.Vector, error) { return datePart(c, tsqlParts[name]) }
		topic.Define(strings.ToUpper(name)).Does("Gives the "+name+" of a date.", strings.ToUpper(name)+"('2024-09-08')", want).
			On("temporal", anInt, kernel).On("days", anInt, kernel)
	}
	topic.Define("EOMONTH").Does("Gives the last day of a date's month, or of one so many months on.", "EOMONTH('2024-01-10', 1)", "2024-02-29").
		On("temporal, [integer]", aDate, endOfMonth)
	topic.Define("ISDATE").Does("Gives 1 if text converts to datetime, and otherwise 0.", "ISDATE('2023-02-30')", "0").
		Varies(function.Regional).On("text", anInt, isDate(calendar.Order.Parse)).
		In(dialect.Synapse, "A datetime takes no offset, and at most three digits of a second.").
		On("text", anInt, isDate(calendar.Order.ParseDateTime)).SeeingNulls()
}

func checkPart(result types.Type, _ []types.Type, constants []*types.Value) (types.Type, error) {
	_, err := tsqlParts.find([]byte(constants[0].Bytes))
	return result, err
}

func withPart(kernel func(*function.Call, *part) (*vector.Vector, error)) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		p, err := tsqlParts.find(c.Args[0].Bytes(0))
		if err != nil {
			return nil, err
		}
		return kernel(c, p)
	}
}

func noPart(p *part, t types.Type) error {
	return sqlerr.New(sqlerr.InvalidParameter, "the part %q does not apply to a %s here", p, t.Kind)
}

// lacks reports whether values of t have no such part.
func lacks(t types.Type, p *part) bool {
	return t.Kind == types.KindDate && (p.isOfClock() || p.kind == ofOffset) || t.Kind == types.KindTime && !p.isOfClock()
}

func firstWeekday(c *function.Call) int64 { return int64(c.Env.DateFirst % 7) }

func datePart(c *function.Call, p *part) (*vector.Vector, error) {
	arg := len(c.Args) - 1
	if lacks(c.Types[arg], p) {
		return nil, noPart(p, c.Types[arg])
	}
	return field(c, p, timesOf(c, arg, nil))
}

// field reads a part as integers.
func field(c *function.Call, p *part, in times) (*vector.Vector, error) {
	out, read := vector.NewInts(c.Arena, c.Len), p.reader(firstWeekday(c))
	switch p.kind {
	case ofOffset:
		for i := range out.Ints {
			out.Ints[i] = read(in.offset(i))
		}
	case ofInstant:
		for i := range out.Ints {
			out.Ints[i] = read(in.utc(i))
		}
	default:
		out = each(c.Arena, in.ticks, p.grain(), read)
	}
	return out.Bounded(c.Arena), nil
}

func dateName(c *function.Call, p *part) (*vector.Vector, error) {
	numbers, err := datePart(c, p)
	if err != nil {
		return nil, err
	}
	name := p.String()
	return c.Texts(func(w *vector.TextWriter, i int) {
		n, dst := numbers.Ints[i], w.Room(16)
		switch name {
		case "month":
			w.End(append(dst, time.Month(n).String()...))
		case "weekday":
			w.End(append(dst, time.Weekday((n-1+firstWeekday(c))%7).String()...))
		case "tzoffset":
			w.End(calendar.AppendOffset(dst, n*calendar.Minute))
		default:
			w.End(strconv.AppendInt(dst, n, 10))
		}
	})
}

func dateAdd(c *function.Call, p *part) (*vector.Vector, error) {
	if lacks(c.Types[2], p) || !p.isUnit() {
		return nil, noPart(p, c.Types[2])
	}
	counts, in := c.Args[1].Ints, timesOf(c, 2, nil)
	if c.Result.IsTimestamp() && slices.ContainsFunc(in.offsets, func(offset int64) bool { return offset != 0 }) {
		return nil, sqlerr.New(sqlerr.InvalidDatetime, "DATEADD reads text as a datetime, which has no offset").
			Hint("Cast the text to datetimeoffset.")
	}
	most := int64(math.MaxInt64/2) / max(p.ticks, p.months)
	if n := counts[0]; c.Args[1].Const && p.months == 0 && p.kind != nanosecond && -most <= n && n <= most {
		if out := slid(c, 2, n*p.ticks); out != nil {
			return out, nil
		}
	}
	return moments(c, func(i int) (calendar.Moment, bool) {
		n := counts[i]
		if p.kind == nanosecond {
			n = calendar.Round(n, nanosPerTick) / nanosPerTick
		}
		m, ok := advance(in.moment(i), n*p.months, 0, n*p.ticks)
		return m, ok && -most <= n && n <= most
	})
}

func dateDiff(c *function.Call, p *part) (*vector.Vector, error) {
	if !p.isUnit() || p.kind == ofISOWeek {
		return nil, noPart(p, c.Types[1])
	}
	a := c.Arena
	from, to := boundaries(a, timesOf(c, 1, nil).inUTC(a), p), boundaries(a, timesOf(c, 2, nil).inUTC(a), p)
	out := vector.NewInts(a, c.Len)
	kernel.Subtract(out.Ints, to, from)
	if p.kind == nanosecond {
		if lo, hi := kernel.MinMax(out.Ints); max(hi, -lo) > math.MaxInt64/nanosPerTick {
			return nil, arith.Overflow(c.Result)
		}
		kernel.Affine(out.Ints, out.Ints, nanosPerTick, 0)
	}
	return c.Checked(out)
}

func dateTrunc(c *function.Call, p *part) (*vector.Vector, error) {
	if lacks(c.Types[1], p) || !p.isUnit() {
		return nil, noPart(p, c.Types[1])
	}
	return truncated(c, timesOf(c, 1, nil), p, firstWeekday(c))
}

func dateBucket(c *function.Call, p *part) (*vector.Vector, error) {
	if !p.isUnit() || p.kind == nanosecond {
		return nil, noPart(p, c.Types[2])
	}
	in := timesOf(c, 2, nil)
	var origins times
	if len(c.Args) > 3 {
		origins = timesOf(c, 3, nil)
	}
	return moments(c, func(i int) (calendar.Moment, bool) {
		width, origin, at := c.Args[1].Ints[i], calendar.Day1900*day, in.utc(i)
		if width < 1 || width > math.MaxInt64/max(p.ticks, p.months) {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "%d is not a valid width for a bucket", width))
			return calendar.Moment{}, false
		}
		if origins.ticks != nil {
			origin = origins.utc(i)
		}
		if p.months == 0 {
			return calendar.At(bin(at, origin, width*p.ticks), in.offset(i)), true
		}
		months := bin(monthNumber(at)-monthNumber(origin), 0, width*p.months)
		start, ok := advance(calendar.At(origin, 0), months, 0, 0)
		if start.Ticks() > at {
			start, ok = advance(calendar.At(origin, 0), months-width*p.months, 0, 0)
		}
		return calendar.At(start.Ticks(), in.offset(i)), ok
	})
}

// bin returns the last multiple of width from origin that is not after x.
func bin(x, origin, width int64) int64 { return origin + calendar.FloorDiv(x-origin, width)*width }

func endOfMonth(c *function.Call) (*vector.Vector, error) {
	in := timesOf(c, 0, nil)
	return moments(c, func(i int) (calendar.Moment, bool) {
		moved, ok := calendar.AddMonths(days(in.ticks[i]), c.IntArg(1, i, 0))
		y, m, d := calendar.Civil(moved)
		return calendar.Moment{Days: moved + int64(calendar.MonthLength(y, m)-d)}, ok
	})
}

func isDate(parse func(calendar.Order, []byte) (calendar.Moment, error)) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		first, _ := types.DateTime.Range()
		return c.Bools(func(i int) bool {
			m, err := parse(c.Env.DateOrder, c.Args[0].Bytes(i))
			return err == nil && !c.Args[0].IsNull(i) && m.Ticks() >= first
		})
	}
}
