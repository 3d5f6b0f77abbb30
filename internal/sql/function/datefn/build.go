package datefn

import (
	"math"
	"slices"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/function"
)

func init() {
	const date, clock = "year, month, day", "hour, minute, second"
	for _, f := range []struct {
		name, fields, args, want string
		result                   types.Type
	}{
		{"DATEFROMPARTS", date, "2020, 2, 29", "2020-02-29", types.Date},
		{"MAKE_DATE", date, "2020, 2, 29", "2020-02-29", types.Date},
		{"TIMEFROMPARTS", clock + ", fraction, precision", "6, 7, 8, 5, 1", "06:07:08.5", types.Time},
		{"MAKE_TIME", "hour, minute, seconds", "6, 7, 8.5", "06:07:08.5", types.Time},
		{"SMALLDATETIMEFROMPARTS", date + ", hour, minute", "2020, 2, 29, 6, 7", "2020-02-29 06:07:00", types.SmallDateTime},
		{"DATETIMEFROMPARTS", date + ", " + clock + ", millisecond", "2020, 2, 29, 6, 7, 8, 90", "2020-02-29 06:07:08.09", types.DateTime},
		{"MAKE_TIMESTAMP", date + ", hour, minute, seconds", "2020, 2, 29, 6, 7, 8.5", "2020-02-29 06:07:08.5", types.DateTime2},
		{"DATETIME2FROMPARTS", date + ", " + clock + ", fraction, precision", "2020, 2, 29, 6, 7, 8, 5, 2",
			"2020-02-29 06:07:08.05", types.DateTime2},
		{"DATETIMEOFFSETFROMPARTS", date + ", " + clock + ", fraction, offset hours, offset minutes, precision",
			"2020, 2, 29, 6, 7, 8, 0, 1, 30, 0", "2020-02-29 04:37:08+00", types.DateTimeOffset},
	} {
		fields := strings.Split(f.fields, ", ")
		last := fields[len(fields)-1]
		signature := strings.Repeat("integer, ", len(fields)-1) + "integer"
		if last == "seconds" {
			signature = strings.TrimSuffix(signature, "integer") + "float"
		}
		s := topic.Define(f.name).Does("Builds a "+f.result.Kind.String()+" from "+f.fields+".", f.name+"("+f.args+")", f.want).
			On(signature, function.Returns(f.result), fromParts(fields))
		if last == "precision" {
			s.Inspects(precisionIsLast)
		}
	}
	topic.Define("TO_TIMESTAMP").Does("Gives the instant so many seconds after 1970, or reads text in a format of TO_CHAR.",
		"TO_TIMESTAMP(86400)", "1970-01-02 00:00:00+00").Varies(function.Regional).On("float", anInstant, fromEpoch)
}

func precisionIsLast(result types.Type, _ []types.Type, constants []*types.Value) (types.Type, error) {
	precision := constants[len(constants)-1]
	if precision == nil || precision.Null || precision.Int() < 0 || precision.Int() > 7 {
		return result, sqlerr.New(sqlerr.InvalidParameter, "the precision must be a constant from 0 to 7")
	}
	result.Scale = int(precision.Int())
	return result, nil
}

func fromParts(fields []string) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		arg := func(name string) int {
			if i := slices.Index(fields, name); i >= 0 {
				return i
			}
			return len(fields)
		}
		y, mo, d, h, mi, s, seconds := arg("year"), arg("month"), arg("day"), arg("hour"), arg("minute"), arg("second"), arg("seconds")
		fraction, unit := min(arg("fraction"), arg("millisecond")), wide.Pow10(7-c.Result.Scale).Int64()
		offsetHours, offsetMinutes := arg("offset hours"), arg("offset minutes")
		lastHour := int64(23)
		if seconds < len(fields) { // PostgreSQL's functions take 24:00
			lastHour = 24
		}
		return moments(c, func(i int) (m calendar.Moment, ok bool) {
			year := c.IntArg(y, i, 1900)
			if year < 0 || year > 9999 {
				return m, false
			}
			m.Days, ok = calendar.Date(year, c.IntArg(mo, i, 1), c.IntArg(d, i, 1))
			within := func(arg int, lo, hi int64) int64 {
				x := c.IntArg(arg, i, 0)
				ok = ok && lo <= x && x <= hi
				return x
			}
			m.Clock = (within(h, 0, lastHour)*60+within(mi, 0, 59))*calendar.Minute + within(s, 0, 59)*calendar.Second +
				within(fraction, 0, calendar.Second/unit-1)*unit
			if seconds < len(fields) {
				x := c.Args[seconds].Floats()[i]
				m.Clock += secondsToTicks(x)
				ok = ok && 0 <= x && x <= 60 && m.Clock <= day
			}
			hours, minutes := within(offsetHours, -14, 14), within(offsetMinutes, -59, 59)
			m.Offset = hours*calendar.Hour + minutes*calendar.Minute
			switch {
			case !ok || hours*minutes < 0 || !isOffset(hours*60+minutes):
				c.Fail(invalidMoment(c))
			case m.Clock == day && c.Result.Kind == types.KindTime:
				c.Fail(invalidMoment(c).PastLimit("the time 24:00"))
			}
			return m, ok
		})
	}
}

func secondsToTicks(seconds float64) int64 {
	whole, rest := math.Modf(seconds)
	return int64(whole)*calendar.Second + int64(math.Round(rest*1e6))*ticksPerMicro
}

func fromEpoch(c *function.Call) (*vector.Vector, error) {
	zone := calendar.NewClock(c.Env.Zone)
	return moments(c, func(i int) (calendar.Moment, bool) {
		seconds := c.Args[0].Floats()[i]
		return zone.Local(secondsToTicks(seconds)), math.Abs(seconds) < 5e11
	})
}
