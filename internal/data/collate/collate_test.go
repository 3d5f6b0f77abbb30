package collate

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

var collations = []Collation{Exact, Binary, Default, Default | ignoreAccents, padded | linguistic, padded | linguistic | ignoreAccents}

func randomText(r *rand.Rand, most int) []byte {
	alphabet := []rune("aaAAbBeéÉkK\u212aſs @`[{ß")
	text := make([]rune, r.IntN(most+1))
	for i := range text {
		text[i] = alphabet[r.IntN(4+r.IntN(len(alphabet)-3))]
	}
	return []byte(string(text))
}

// foldedOneByOne is the definition that the word-at-a-time code must agree with.
func foldedOneByOne(c Collation, text []byte) (folded []byte) {
	for len(text) > 0 {
		char := c.Next(text)
		folded, text = append(folded, string(char.Rune)...), text[char.Size:]
	}
	return folded
}

func TestOperationsAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		c, a, b := collations[r.IntN(len(collations))], randomText(r, 30), randomText(r, 3)
		fa, fb := foldedOneByOne(c, a), foldedOneByOne(c, b)
		if start, end := c.Index(a, b); start >= 0 != bytes.Contains(fa, fb) ||
			start >= 0 && (len(foldedOneByOne(c, a[:start])) != bytes.Index(fa, fb) || !bytes.Equal(foldedOneByOne(c, a[start:end]), fb)) {
			t.Fatalf("%s: Index(%q, %q) = %d, %d", c, a, b, start, end)
		}
		if !bytes.Equal(c.AppendFolded(nil, a), fa) || !c.Equal(a, fa) || c.Hash(a) != c.Hash(fa) {
			t.Fatalf("%s: %q is not treated as %q", c, a, fa)
		}
		a = randomText(r, 3)
		order := bytes.Compare(c.AppendSortKey(nil, a), c.AppendSortKey(nil, b))
		if c.Compare(a, b) != order || c.Equal(a, b) != (order == 0) {
			t.Fatalf("%s: Compare, Equal and the sort keys disagree on %q and %q", c, a, b)
		}
	}
}
