package compound

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

func TestArraysKeepValuesAndOrder(t *testing.T) {
	text := func(s string) types.Value { return types.Value{Bytes: s} }
	for element, rising := range map[types.Type][]types.Value{
		types.BigInt:         {types.IntValue(-1 << 63), types.IntValue(-1), types.IntValue(0), types.IntValue(256), types.Null},
		types.Float:          {types.FloatValue(-1e9), types.FloatValue(-0.5), types.FloatValue(0), types.FloatValue(2), types.Null},
		types.Decimal(38, 2): {types.IntValue(-7), types.IntValue(7), {Number: wide.Pow10(30)}, types.Null},
		types.Varbinary:      {text(""), text("\x00"), text("\x00\x00"), text("\x00\xff"), text("a"), text("a\x00b"), types.Null},
	} {
		if got := ElementValues(ArrayValue(element, rising...), types.ArrayOf(element)); !slices.Equal(got, rising) {
			t.Errorf("%s: got %v, want %v", element, got, rising)
		}
		if !slices.IsSortedFunc(rising, func(a, b types.Value) int {
			return strings.Compare(ArrayValue(element, a, a).Bytes, ArrayValue(element, b, b).Bytes)
		}) {
			t.Errorf("%s: the bytes are not in the order of the values", element)
		}
	}
}
