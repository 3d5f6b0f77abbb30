package segment

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"mppd/internal/data/collate"
	"mppd/internal/data/keys"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

func boundsOfValues(t types.Type, values ...types.Value) *Bounds {
	a := vector.NewArena(memory.NewPool(1 << 30))
	defer a.Release()
	b := vector.NewBuilder(a, t.Class(), 0)
	for _, value := range values {
		b.AppendValue(a, t, value)
	}
	return boundsOf(a, b.Vector(), t)
}

func excludes(b *Bounds, t types.Type, op keys.Op, value types.Value) bool {
	return b.Excludes(KeysOf([]keys.Interval{op.Interval(keys.CellOf(value))}, t))
}

func TestTextBoundsKeepEveryMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", " ", "\t", "\x00", "a", "A", "b", "Z", "_", "é", "É", "ß", "\u0301", "中", strings.Repeat("x", longestKey-1)}
	var prefix string // that a column's values share
	text := func() types.Value {
		return types.Value{Bytes: prefix + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))]}
	}
	for _, collation := range []collate.Collation{collate.Exact, collate.Binary, collate.ZeroPadded, collate.Default} {
		column := types.Text
		column.Collation = collation
		for range 2000 {
			prefix = pieces[r.IntN(2)*r.IntN(len(pieces))]
			values, limit := []types.Value{text(), text(), text(), types.Null}, text()
			b := boundsOfValues(column, values...)
			for _, value := range values[:3] {
				op := [...]keys.Op{keys.Less, keys.Equal, keys.Greater}[collation.Compare([]byte(value.Bytes), []byte(limit.Bytes))+1]
				if excludes(b, column, op, limit) || excludes(b, column, keys.Equal, value) {
					t.Fatalf("collation %d: the bounds of %v rule out %q, given %q", collation, values, value.Bytes, limit.Bytes)
				}
			}
		}
	}
}

func TestBoundsRuleOutWhatIsOutside(t *testing.T) {
	text := types.Text
	text.Collation = collate.Default
	words := boundsOfValues(text, types.Value{Bytes: "Kiwi"}, types.Null, types.Value{Bytes: "banana"})
	floats := boundsOfValues(types.Float, types.FloatValue(-2.5), types.FloatValue(math.Copysign(0, -1)))
	withNaN := boundsOfValues(types.Float, types.FloatValue(1), types.FloatValue(math.NaN()))
	for i, c := range []struct {
		bounds *Bounds
		t      types.Type
		op     keys.Op
		value  types.Value
		want   bool
	}{
		{words, text, keys.Equal, types.Value{Bytes: "Apple"}, true},
		{words, text, keys.Equal, types.Value{Bytes: "KIWI  "}, false},
		{words, text, keys.Greater, types.Value{Bytes: "l"}, true},
		{floats, types.Float, keys.Equal, types.FloatValue(0), false},
		{floats, types.Float, keys.Less, types.FloatValue(-3), true},
		{floats, types.Float, keys.Greater, types.FloatValue(0.1), true},
		{withNaN, types.Float, keys.Greater, types.FloatValue(math.Inf(1)), false},
		{withNaN, types.Float, keys.Less, types.FloatValue(0), true},
	} {
		if got := excludes(c.bounds, c.t, c.op, c.value); got != c.want {
			t.Errorf("case %d: excluded is %t", i, got)
		}
	}
}
