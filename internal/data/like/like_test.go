package like

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
)

var pool = memory.NewPool(1 << 30)

func TestAgainstRegularExpressions(t *testing.T) {
	pieces := [][2]string{{"a", "a"}, {"ab", "ab"}, {"B", "B"}, {"ka", "ka"}, {"é", "é"}, {"%", ".*"}, {"%", ".*"}, {"_", "."}, {"[^a]", "[^a]"}, {`\%`, "%"}}
	letters := []string{"a", "a", "A", "b", "b", "k", "\u212a", "É", "%", " "}
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		collation, source, expression := collate.Default, "", "(?i)^"
		if r.IntN(3) == 0 {
			collation, expression = collate.Binary, "^"
		}
		for range r.IntN(6) {
			piece := pieces[r.IntN(len(pieces))]
			source, expression = source+piece[0], expression+piece[1]
		}
		pattern, err := Compile([]byte(source), NoEscape, collation)
		if err != nil {
			t.Fatal(err)
		}
		const rows = 40
		w, alphabet := vector.NewTextWriter(nil, rows, 0), letters[:5+r.IntN(6)]
		for range rows {
			var text strings.Builder
			for range r.IntN(12) {
				text.WriteString(alphabet[r.IntN(len(alphabet))])
			}
			w.Add([]byte(text.String()))
		}
		a, v, want := vector.NewArena(pool), w.Vector(), regexp.MustCompile(expression+" *$")
		if r.IntN(2) == 0 {
			v = v.Take(a, a.Where(kernel.Mask{r.Uint64()&(1<<rows-1) | 1}))
		}
		got := pattern.Rows(a, v)
		for i := range v.Len {
			if got.Has(i) != want.Match(v.Bytes(i)) {
				t.Fatalf("%q LIKE %q under %s is %t", v.Bytes(i), source, collation, got.Has(i))
			}
		}
		a.Release()
	}
}
