package function

import (
	"math"
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

func init() {
	// As in T-SQL, a number stands for a datetime, which is days since 1900.
	dayCount := Param{"number", func(types.Type) bool { return false }, types.DateTime}
	register(&Scalar{
		Name: "DATEPART", Aliases: []string{"EXTRACT"}, NamesPart: true, Doc: "Gives one field of a date or time.",
		Example:   Example{"DATEPART(quarter, '2024-09-08')", "3"},
		Overloads: []Overload{{Params: []Param{partParam, temporal}, Result: returns(types.Int), Kernel: datePartOf}},
	}, &Scalar{
		Name: "DATEADD", NamesPart: true, Doc: "Adds so many units. A day that the month lacks becomes its last.",
		Example:   Example{"DATEADD(month, 1, CAST('2024-01-31' AS date))", "2024-02-29"},
		Overloads: []Overload{{Params: []Param{partParam, integer, datetime}, Result: typeOfArg(2), Kernel: dateAdd}},
	}, &Scalar{
		Name: "DATEDIFF", NamesPart: true, Doc: "Counts the boundaries of a unit crossed from one time to another.",
		Example: Example{"DATEDIFF(year, '2021-12-31', '2022-01-01')", "1"},
		Overloads: []Overload{
			{Params: []Param{partParam, temporal, temporal}, Result: returns(types.Int), Kernel: dateDiff},
			{Params: []Param{partParam, dayCount, temporal}, Result: returns(types.Int), Kernel: dateDiff},
		},
	},
		fieldFunction("YEAR", "2024"), fieldFunction("MONTH", "9"), fieldFunction("DAY", "8"),
		intervalOperator("TIME + INTERVAL", 1, Example{"DATE '2024-01-31' + INTERVAL '1 month'", "2024-02-29 00:00:00"}),
		intervalOperator("TIME - INTERVAL", -1, Example{"DATE '2024-01-31' - INTERVAL '2' day", "2024-01-29 00:00:00"}),
		daysOperator("DATETIME + DAYS", 1, Example{"CAST('2024-01-31' AS datetime) + 1.5", "2024-02-01 12:00:00"}),
		daysOperator("DATETIME - DAYS", -1, Example{"CAST('2024-01-31' AS datetime) - 30", "2024-01-01 00:00:00"}),
	)
}

func fieldFunction(name, want string) *Scalar {
	part := strings.ToLower(name)
	kernel := func(c *Call) (*vector.Vector, error) { return c.field(dateParts[part], 0) }
	return &Scalar{
		Name: name, Doc: "Gives the " + part + " of a date.", Example: Example{name + "('2024-09-08')", want},
		Overloads: []Overload{{Params: []Param{temporal}, Result: returns(types.Int), Kernel: kernel}},
	}
}

func datePartOf(c *Call) (*vector.Vector, error) {
	p, err := c.part(c.Types[1])
	if err != nil {
		return nil, err
	}
	return c.field(p, 1)
}

// moments returns the times that row gives, and checks that they fit the result type.
func (c *Call) moments(row func(i int) (calendar.Moment, bool)) (*vector.Vector, error) {
	w := convert.NewMomentWriter(c.Arena, c.Result, c.Len)
	for i := range c.Len {
		if m, ok := row(i); !ok || !w.Set(i, m) {
			return nil, sqlerr.New(sqlerr.DatetimeOverflow, "a date is out of range for %s", c.Result)
		}
	}
	if w.Vector.Class == types.ClassInt {
		return w.Vector.Bounded(c.Arena), nil
	}
	return w.Vector, nil
}

// advance moves m by months, then by days and ticks.
func advance(m calendar.Moment, months, days, ticks int64) (_ calendar.Moment, ok bool) {
	if ok = true; months != 0 {
		m.Days, ok = calendar.AddMonths(m.Days, months)
	}
	carried, clock := calendar.Split(m.Clock + ticks)
	m.Days, m.Clock = m.Days+days+carried, clock
	return m, ok
}

func dateAdd(c *Call) (*vector.Vector, error) {
	p, err := c.part(c.Types[2])
	if err != nil {
		return nil, err
	}
	most := int64(math.MaxInt64/2) / max(p.ticks, p.months)
	return c.moments(func(i int) (calendar.Moment, bool) {
		n := c.Args[1].Ints[i]
		m, ok := advance(convert.MomentAt(c.Args[2], c.Types[2], i), n*p.months, 0, n*p.ticks)
		return m, ok && -most <= n && n <= most
	})
}

func dateDiff(c *Call) (*vector.Vector, error) {
	p, err := c.part(types.DateTime2)
	if err != nil {
		return nil, err
	}
	count := func(arg, i int) int64 {
		m := convert.MomentAt(c.Args[arg], c.Types[arg], i)
		return p.count(m.Ticks() - m.Offset*calendar.Minute)
	}
	return c.Ints(func(i int) int64 { return count(2, i) - count(1, i) })
}

func intervalOperator(name string, sign int64, example Example) *Scalar {
	result := func(args []types.Type) types.Type {
		if t := args[0]; t.Kind == types.KindTime || t.Kind == types.KindDateTimeOffset {
			t.Scale = types.DateTime2.Scale
			return t
		}
		return types.DateTime2
	}
	kernel := func(c *Call) (*vector.Vector, error) {
		return c.moments(func(i int) (calendar.Moment, bool) {
			s := types.SpanOf(c.Args[1].Wides[i])
			return advance(convert.MomentAt(c.Args[0], c.Types[0], i), sign*int64(s.Months), sign*int64(s.Days), sign*s.Ticks)
		})
	}
	return &Scalar{
		Name: name, Doc: "Moves a date or time by an interval.", Example: example,
		Overloads: []Overload{{Params: []Param{temporal, interval}, Result: result, Kernel: kernel}},
	}
}

func daysOperator(name string, sign int64, example Example) *Scalar {
	kernel := func(c *Call) (*vector.Vector, error) {
		return c.moments(func(i int) (calendar.Moment, bool) {
			return advance(convert.MomentAt(c.Args[0], c.Types[0], i), 0, 0, sign*(c.Args[1].Ints[i]-calendar.Day1900*calendar.Day))
		})
	}
	return &Scalar{
		Name: name, Doc: "Moves a datetime by a number of days, or by another datetime's distance from 1900.", Example: example,
		Overloads: []Overload{{Params: []Param{datetime, datetime}, Result: typeOfArg(0), Kernel: kernel}},
	}
}
