package pgtype

import (
	"testing"

	"mppd/internal/data/wide"
)

func TestNumericsOfEveryWidthAndScaleReadBack(t *testing.T) {
	const digits = "18446744073709551615987654321000012345"
	for width := 1; width <= len(digits); width++ {
		x, _, _ := wide.Parse([]byte(digits[:width]))
		for scale := range wide.MaxDigits + 1 {
			for _, want := range []wide.Int{x, x.Neg(), wide.Pow10(width - 1), {}} {
				data := appendNumeric(nil, want, scale)
				if as, got, err := decodeNumeric(data); err != nil || got.Number != want || as.Scale != scale {
					t.Fatalf("%v at scale %d reads back as %v at %d, with the error %v", want, scale, got.Number, as.Scale, err)
				}
			}
		}
	}
}
