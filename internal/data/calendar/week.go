package calendar

// DayOfYear counts from 1, on January 1.
func DayOfYear(days int64) int {
	year, _, _ := Civil(days)
	return int(days-Days(year, 1, 1)) + 1
}

// Thursday returns that of a day's ISO 8601 week, whose year is the week's.
func Thursday(days int64) int64 { return days - (days-FirstDay)%7 + 3 }

// ISOWeek numbers a day's week as ISO 8601 does.
func ISOWeek(days int64) int { return (DayOfYear(Thursday(days)) + 6) / 7 }

// Date is Days for fields that may be out of range.
func Date(year, month, day int64) (days int64, ok bool) {
	return validDays(int(year), int(month), int(day))
}
