package function

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
)

func init() {
	now := func(unit int64) func(*Environment) types.Value {
		return func(env *Environment) types.Value { return types.IntValue(env.Now / unit * unit) }
	}
	register(&Scalar{
		Name: "GETDATE", Aliases: []string{"GETUTCDATE", "CURRENT_TIMESTAMP"}, Volatility: Stable,
		Doc: "Gives the statement's start in UTC, as a datetime.", Example: Example{"YEAR(GETDATE()) > 2020", "t"},
		Overloads: constant(types.DateTime, now(calendar.Millisecond)),
	}, &Scalar{
		Name: "SYSDATETIME", Aliases: []string{"SYSUTCDATETIME", "LOCALTIMESTAMP"}, Volatility: Stable,
		Doc: "Gives the statement's start in UTC, as a datetime2.", Example: Example{"SYSDATETIME() >= GETDATE()", "t"},
		Overloads: constant(types.DateTime2, now(1)),
	}, &Scalar{
		Name: "SYSDATETIMEOFFSET", Aliases: []string{"NOW"}, Volatility: Stable,
		Doc: "Gives the statement's start as a datetimeoffset.", Example: Example{"NOW() = SYSDATETIME()", "t"},
		Overloads: constant(types.DateTimeOffset, func(env *Environment) types.Value {
			return types.Value{Number: types.Instant{UTC: env.Now}.Wide()}
		}),
	}, &Scalar{
		Name: "CURRENT_DATE", Volatility: Stable,
		Doc: "Gives today's date in UTC.", Example: Example{"CURRENT_DATE = CAST(GETDATE() AS date)", "t"},
		Overloads: constant(types.Date, func(env *Environment) types.Value { return types.IntValue(env.Now / calendar.Day) }),
	}, &Scalar{
		Name: "SUSER_NAME", Aliases: []string{"SYSTEM_USER", "SESSION_USER", "CURRENT_USER"}, Volatility: Stable,
		Doc: "Names the session's login.", Example: Example{"SUSER_NAME()", "admin"},
		Overloads: sessionText(func(env *Environment) string { return env.User }),
	}, &Scalar{
		Name: "@@VERSION", Aliases: []string{"VERSION"}, Volatility: Stable,
		Doc: "Describes the server.", Example: Example{"@@VERSION LIKE '%mppd%'", "t"},
		Overloads: sessionText(func(env *Environment) string { return env.Version }),
	}, &Scalar{
		Name: "@@SPID", Aliases: []string{"PG_BACKEND_PID"}, Volatility: Stable,
		Doc: "Gives the session's number.", Example: Example{"@@SPID > 0", "t"},
		Overloads: constant(types.Int, func(env *Environment) types.Value { return types.IntValue(int64(env.SessionID)) }),
	})
}

func sessionText(read func(*Environment) string) []Overload {
	return constant(types.Text, func(env *Environment) types.Value { return types.Value{Bytes: read(env)} })
}
