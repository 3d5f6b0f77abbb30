package types

import (
	"testing"

	"mppd/internal/data/calendar"
	"mppd/internal/data/wide"
)

func TestDecimalArithmeticHasTheTypesOfTSQL(t *testing.T) {
	for _, c := range []struct {
		op         Operator
		a, b, want Type
	}{
		{Add, Decimal(10, 2), Decimal(5, 4), Decimal(13, 4)},
		{Multiply, Decimal(10, 2), Decimal(5, 4), Decimal(16, 6)},
		{Divide, Decimal(10, 2), Decimal(5, 4), Decimal(20, 8)},
		{Modulo, Decimal(10, 2), Decimal(5, 4), Decimal(5, 4)},
		{Add, Int, Decimal(5, 2), Decimal(13, 2)},
		// Past 38 digits the scale gives way, but not below six.
		{Multiply, Decimal(30, 20), Decimal(30, 20), Decimal(38, 17)},
		{Multiply, Decimal(30, 10), Decimal(30, 10), Decimal(38, 6)},
	} {
		if got := Arithmetic(c.op, c.a, c.b); got.String() != c.want.String() {
			t.Errorf("%s %c %s is %s, not %s", c.a, c.op, c.b, got, c.want)
		}
	}
}

func TestInstantKeepsItsOffset(t *testing.T) {
	for _, seconds := range []int64{0, 1, -1, 19800, -25196, 3208, 14 * 3600, -14 * 3600} {
		at := Instant{UTC: -5, Offset: seconds * calendar.Second}
		if got := InstantOf(at.Wide()); got != at {
			t.Errorf("%v came back as %v", at, got)
		}
	}
}

func TestOffsetOfFormat1IsMinutes(t *testing.T) {
	for _, minutes := range []int64{-480, 330} {
		if got := InstantOf(wide.Int{Lo: uint64(minutes)}).Offset; got != minutes*calendar.Minute {
			t.Errorf("%d minutes were read as %d ticks", minutes, got)
		}
	}
}
