package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := []string{"a", "b", "ab", "B", ".", "[ab]", "[^a]", `\w`, `\s`, "^", "$", `\b`, `\B`, `\z`, "", "é", "k"}
		return atoms[r.IntN(len(atoms))]
	}
	x, y := randomPattern(r, depth-1), randomPattern(r, r.IntN(depth))
	repeats := []string{"*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}"}
	return []string{x + y, x + y, "(" + x + ")" + y, "(?:" + x + "|" + y + ")", "(" + x + ")" + repeats[r.IntN(len(repeats))]}[r.IntN(5)]
}

func agree(t *testing.T, re *Regexp, text []byte) {
	t.Helper()
	for _, most := range []int{-1, 1} {
		got, want := re.FindAll(text, most), re.general.FindAllSubmatchIndex(text, most)
		if !slices.EqualFunc(got, want, slices.Equal) || re.Match(text) != (want != nil) {
			t.Fatalf("%q in %q gives %v and %v, want %v", re.general, text, got, re.Match(text), want)
		}
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		re, err := Compile([]string{"(?s)", "(?m)", "(?si)"}[r.IntN(3)] + randomPattern(r, 1+r.IntN(4)))
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			var text []byte
			for range r.IntN(9) {
				text = append(text, "aaabbB K\n"[r.IntN(9)])
			}
			agree(t, re, text)
		}
		agree(t, re, []byte("aé\xffb"))
	}
}

func TestPatternWithTooManyStatesStillMatches(t *testing.T) {
	re, err := Compile("([ab]*)a[ab]{14}c")
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		text := make([]byte, 400)
		for i := range text {
			text[i] = "ab"[r.IntN(2)]
		}
		agree(t, re, append(text, 'c'))
	}
	if re.automaton != nil {
		t.Error("the automaton was kept")
	}
}

func BenchmarkGroups(b *testing.B) {
	re, _ := Compile(`(?s)^.*id=([a-z]+-[0-9]+).*$`)
	text := []byte(strings.Repeat("some words ", 2) + "id=abc-12345 and more")
	b.Run("automaton", func(b *testing.B) {
		for b.Loop() {
			re.FindAll(text, 1)
		}
	})
	b.Run("regexp", func(b *testing.B) {
		for b.Loop() {
			re.general.FindAllSubmatchIndex(text, 1)
		}
	})
}
