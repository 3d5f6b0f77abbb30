package datefn_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"mppd/internal/sql/dialect"
	"mppd/test/model"
	"mppd/test/plantest"
)

func TestTSQLCountsBoundaries(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"DATEDIFF(year, '2005-12-31 23:59:59.9999999', '2006-01-01')":   "1",
		"DATEDIFF(month, '2024-03-01', '2024-01-31')":                   "-2",
		"DATEDIFF(week, '2024-01-06', '2024-01-07')":                    "1",
		"DATEDIFF(hour, '2024-01-01 00:00 +02:00', '2024-01-01 00:00')": "2",
		"DATEDIFF(millisecond, '2024-01-01', '2024-02-01')":             "error 22003",
		"DATEDIFF_BIG(millisecond, '2024-01-01', '2024-02-01')":         "2678400000",
	})
}

func TestTSQLAtTheEndsOfMonthsAndYears(t *testing.T) {
	plantest.Values(t, dialect.Synapse, map[string]string{
		"DATEADD(month, 1, CAST('2024-01-31' AS date))":    "2024-02-29",
		"DATEADD(year, -124, CAST('2024-02-29' AS date))":  "1900-02-28",
		"DATEADD(day, 1, CAST('9999-12-31' AS date))":      "error 22008",
		"DATEADD(hour, 2, CAST('23:30' AS time))":          "01:30:00",
		"EOMONTH('2024-03-15', -1)":                        "2024-02-29",
		"DATEPART(week, '2021-01-03')":                     "2",
		"DATEPART(iso_week, '2021-01-03')":                 "53",
		"DATEPART(weekday, '2021-01-03')":                  "1",
		"DATENAME(month, 0)":                               "January",
		"DATEFROMPARTS(2023, NULL, 29)":                    "NULL",
		"DATEFROMPARTS(2023, 2, 29)":                       "error 22008",
		"TIMEFROMPARTS(14, 23, 44, 5, 2)":                  "14:23:44.05",
		"DATE_BUCKET(week, 4, CAST('1899-12-31' AS date))": "1899-12-04", // the last before the origin
	})
}

func TestPostgresFunctions(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"age(timestamp '2001-04-10', timestamp '1957-06-13')":                                    "43 years 9 mons 27 days",
		"timestamp '2001-09-29 03:00' - timestamp '2001-07-27 12:00'":                            "63 days 15:00:00",
		"interval '1 month' / 4":                                                                 "7 days 12:00:00",
		"justify_interval(interval '1 mon -1 hour')":                                             "29 days 23:00:00",
		"date_part('century', date '2000-12-31')":                                                "20",
		"date_part('isoyear', date '2006-01-01')":                                                "2005",
		"date_part('epoch', interval '5 days 3 hours')":                                          "442800",
		"date_trunc('week', timestamp '2023-01-01 10:00')":                                       "2022-12-26 00:00:00",
		"date_bin('15 minutes', timestamp '2000-02-11 15:44', '2001-01-01')":                     "2000-02-11 15:30:00",
		"(date '2001-10-29', date '2001-10-30') OVERLAPS (date '2001-10-30', date '2001-10-31')": "f",
	})
}

// A local time that was skipped takes the offset from before the change. One that came twice takes that from after, but in T-SQL before.
func TestDaylightSavingTime(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"timestamp '2018-03-11 02:30' AT TIME ZONE 'America/New_York' AT TIME ZONE 'UTC'": "2018-03-11 07:30:00",
		"timestamp '2018-11-04 01:30' AT TIME ZONE 'America/New_York' AT TIME ZONE 'UTC'": "2018-11-04 06:30:00",
	})
	const inEurope = "CONVERT(varchar(26), CAST('%s' AS datetime2(0)) AT TIME ZONE 'Central European Standard Time', 120)"
	plantest.Values(t, dialect.Synapse, map[string]string{
		fmt.Sprintf(inEurope, "2022-03-27 02:01"): "2022-03-27 03:01:00 +02:00",
		fmt.Sprintf(inEurope, "2022-10-30 02:00"): "2022-10-30 02:00:00 +02:00",
	})
}

func TestPartsMatchTheStandardLibrary(t *testing.T) {
	model.Seeds(t, 50, func(t *testing.T, r *rand.Rand) {
		days := r.IntN(3_652_059) // from the year 1 to 9999
		day := time.Time{}.AddDate(0, 0, days)
		_, week := day.ISOWeek()
		date := fmt.Sprintf("DATEADD(day, %d, CAST('0001-01-01' AS date))", days)
		plantest.Values(t, dialect.Mixed, map[string]string{
			date:                                day.Format(time.DateOnly),
			"DATENAME(weekday, " + date + ")":   day.Weekday().String(),
			"DATEPART(dayofyear, " + date + ")": fmt.Sprint(day.YearDay()),
			"DATEPART(iso_week, " + date + ")":  fmt.Sprint(week),
		})
	})
}
