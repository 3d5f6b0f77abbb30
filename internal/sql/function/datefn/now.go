package datefn

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	const utc, local = false, true
	now("Gives the statement's start in UTC", types.DateTime, utc, "GETDATE", "GETUTCDATE", "CURRENT_TIMESTAMP")
	function.LookupScalar("GETDATE").In(dialect.Postgres, "CURRENT_TIMESTAMP is NOW.")
	now("Gives the statement's start in UTC", types.DateTime2, utc, "SYSDATETIME", "SYSUTCDATETIME")
	now("Gives the statement's start in UTC", types.DateTimeOffset, utc, "SYSDATETIMEOFFSET")
	now("Gives the statement's start in the session's zone", types.DateTimeOffset, local, "NOW", "STATEMENT_TIMESTAMP",
		"TRANSACTION_TIMESTAMP", "CLOCK_TIMESTAMP")
	now("Gives the statement's start in the session's zone", types.DateTime2, local, "LOCALTIMESTAMP")
	now("Gives the statement's start in the session's zone", types.Time, local, "LOCALTIME")
	now("Gives today in the session's zone", types.Date, local, "CURRENT_DATE")
	topic.Define("@@DATEFIRST").Does("Gives the week's first day, from 1 for Monday.", "@@DATEFIRST", "7").Varies(function.Stable).
		On("", anInt, func(c *function.Call) (*vector.Vector, error) {
			return c.Ints(func(int) int64 { return (firstWeekday(c)+6)%7 + 1 })
		})
}

func now(doc string, t types.Type, local bool, name string, aliases ...string) {
	kernel := func(c *function.Call) (*vector.Vector, error) {
		unit := convert.Resolution(t)
		m := calendar.At(c.Env.Now/unit*unit, 0)
		if local {
			m = calendar.NewClock(c.Env.Zone).Local(m.Ticks() / ticksPerMicro * ticksPerMicro)
		}
		return moments(c, func(int) (calendar.Moment, bool) { return m, true })
	}
	topic.Define(name, aliases...).Does(doc+", as a "+t.Kind.String()+".", name+"() IS NOT NULL", "t").
		Varies(function.Stable).On("", function.Returns(t), kernel)
}
