package collate

import (
	"math/rand/v2"
	"testing"
)

func TestWordsAndLeadsAgreeWithCompare(t *testing.T) {
	r, letters := rand.New(rand.NewPCG(1, 2)), []string{"a", "A", "Z", "z", "@", "[", "`", "{", " ", "\x00", "k", "\u212a", "e", "é", "É", "aaaa"}
	var data []byte
	offsets := []uint32{0}
	for range 600 {
		for range r.IntN(5) {
			data = append(data, letters[r.IntN(len(letters))]...)
		}
		offsets = append(offsets, uint32(len(data)))
	}
	data, starts, ends := data[:len(data):len(data)], offsets[:len(offsets)-1], offsets[1:]
	words, leads := make([]uint64, len(starts)), make([]uint64, len(starts))
	for _, c := range []Collation{Exact, Binary, ZeroPadded, Default, Caseless, Default | ignoreAccents, padded | linguistic} {
		c.Words(words, data, starts, ends)
		c.Leads(leads, data, starts, ends)
		for i := range starts {
			for j := range starts {
				x, y := data[starts[i]:ends[i]], data[starts[j]:ends[j]]
				if isEqual := c.Equal(x, y); isEqual != (words[i] == words[j]) && (isEqual || words[i]&Hashed == 0) {
					t.Fatalf("under %b, %q and %q have the words %x and %x", c, x, y, words[i], words[j])
				}
				if Precedes(leads[i], leads[j]) && c.Compare(x, y) >= 0 {
					t.Fatalf("under %b, the leads put %q before %q", c, x, y)
				}
			}
		}
	}
}
