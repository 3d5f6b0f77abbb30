// Package calendar is arithmetic, parsing and printing for the proleptic
// Gregorian calendar, on the integers that vectors hold: days and 100 ns
// ticks since 1970. It avoids time.Time, which is several times slower per row.
package calendar

// Lengths of time, in ticks.
const (
	Microsecond int64 = 10
	Millisecond       = 1000 * Microsecond
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// MostOffset is the furthest that a zone's standard time is from UTC.
const MostOffset = 14 * Hour

// Notable days.
const (
	FirstDay int64 = -719162 // 0001-01-01
	LastDay  int64 = 2932896 // 9999-12-31
	Day1900  int64 = -25567  // day zero of datetime, and the date of a bare time
	Day2000  int64 = 10957   // day zero of PostgreSQL's binary formats
)

// Years are counted from March, which puts the leap day last.
const (
	daysPerEra   = 146097 // 400 years
	marchOfYear0 = -719468
)

// Days returns the day with the given date, for years from 1.
func Days(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	return int64(year*365+year/4-year/100+year/400+(153*(month-3)+2)/5+day-1) + marchOfYear0
}

// Civil is the inverse of Days.
func Civil(days int64) (year, month, day int) {
	quarters := 4*uint32(days-marchOfYear0) + 3
	century, inCentury := quarters/daysPerEra, quarters%daysPerEra|3
	inYear := inCentury % 1461 / 4
	sinceMarch := (5*inYear + 2) / 153
	year, month = int(century*100+inCentury/1461), int(sinceMarch+3)
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, int(inYear - (153*sinceMarch+2)/5 + 1)
}

// MonthLength counts the days of a month.
func MonthLength(year, month int) int {
	if month != 2 {
		return 30 + (month+month/8)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// AddMonths moves a day by whole months, stopping at the end of a shorter
// month. It returns false if the result is outside years 1 to 9999.
func AddMonths(days, months int64) (int64, bool) {
	year, month, day := Civil(days)
	months += int64(year*12 + month - 1)
	if months < 12 || months >= 10000*12 {
		return 0, false
	}
	year, month = int(months/12), int(months%12)+1
	return Days(year, month, min(day, MonthLength(year, month))), true
}

// Weekday returns 0 for a Sunday, up to 6 for a Saturday.
func Weekday(days int64) int { return int((days - FirstDay + 1) % 7) }

// FloorDiv divides by a positive unit, rounding toward the past.
func FloorDiv(x, unit int64) int64 {
	return x/unit + x%unit>>63
}

// Split separates ticks into a day and the time of day.
func Split(ticks int64) (days, clock int64) {
	days = FloorDiv(ticks, Day)
	return days, ticks - days*Day
}

// Round rounds ticks to the nearest multiple of unit, halves upward.
func Round(ticks, unit int64) int64 { return FloorDiv(ticks+unit/2, unit) * unit }
