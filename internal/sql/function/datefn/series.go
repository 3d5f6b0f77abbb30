package datefn

import (
	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.DefineTable("GENERATE_SERIES", "temporal, temporal, interval", &function.Table{
		Doc:     "Steps from a start to a stop by an interval.",
		Example: function.Example{SQL: "generate_series(DATE '2024-01-01', '2024-01-02', '1 day')", Want: "2024-01-01 00:00:00,2024-01-02 00:00:00"},
		Columns: func(args []types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "generate_series", OtherName: "value", Type: seriesType(args)}}
		},
		Rows: timeSeries,
	})
}

func seriesType(args []types.Type) types.Type {
	if args[0].Kind == types.KindDateTimeOffset {
		return types.DateTimeOffset
	}
	return types.DateTime2
}

func timeSeries(c *function.Call, emit function.Emit) error {
	zone := calendar.NewClock(c.Env.Zone)
	starts, stops := timesOf(c, 0, zone), timesOf(c, 1, zone)
	w := convert.NewMomentWriter(c.Arena, seriesType(c.Types), vector.BatchRows)
	out := c.NewRows(emit, w.Vector)
	for i := range c.Len {
		step, at := spanAt(c.Args[2], i), starts.moment(i)
		forward := float64(step.months*30+step.days)*float64(day)+float64(step.ticks) > 0
		for ok := true; ok && (at.UTC() == stops.utc(i) || at.UTC() < stops.utc(i) == forward) && w.Set(out.Next, at); {
			if err := out.Add(i); err != nil {
				return err
			}
			previous := at.UTC()
			if at, ok = advance(at, step.months, step.days, 0); ok && starts.offsets != nil && step.months|step.days != 0 {
				at = zone.PlaceLast(at.Ticks())
			}
			at, _ = advance(at, 0, 0, step.ticks)
			if ok && (at.UTC() == previous || at.UTC() > previous != forward) {
				return sqlerr.New(sqlerr.InvalidParameter, "the step of generate_series must move one way, and cannot be zero")
			}
		}
	}
	return out.Flush()
}
