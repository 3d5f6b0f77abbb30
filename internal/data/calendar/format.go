package calendar

// AppendDate writes a day as 2015-01-31.
func AppendDate(dst []byte, days int64) []byte {
	y, m, d := Civil(days)
	return appendPair(append(appendPair(append(appendPair(appendPair(dst, y/100), y%100), '-'), m), '-'), d)
}

// Shortest asks AppendClock for as many fractional digits as are not zero.
const Shortest = -1

// AppendClock writes a time of day as 08:00:00.5, with the given digits after the point.
func AppendClock(dst []byte, clock int64, digits int) []byte {
	seconds, fraction := int(clock/Second), clock%Second
	dst = appendPair(append(appendPair(append(appendPair(dst, seconds/3600), ':'), seconds/60%60), ':'), seconds%60)
	for i, unit := 0, Second/10; i < digits || digits == Shortest && fraction != 0; i, unit = i+1, unit/10 {
		if i == 0 {
			dst = append(dst, '.')
		}
		dst, fraction = append(dst, byte('0'+fraction/unit)), fraction%unit
	}
	return dst
}

// AppendTimestamp writes a date, a space and a time of day.
func AppendTimestamp(dst []byte, ticks int64, digits int) []byte {
	days, clock := Split(ticks)
	return AppendClock(append(AppendDate(dst, days), ' '), clock, digits)
}

// AppendOffset writes ticks east of UTC as +02:00, with the seconds if there are any.
func AppendOffset(dst []byte, offset int64) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPair(append(dst, sign), int(offset/Hour))
	dst = appendPair(append(dst, ':'), int(offset%Hour/Minute))
	if seconds := offset % Minute / Second; seconds != 0 {
		dst = appendPair(append(dst, ':'), int(seconds))
	}
	return dst
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
