package convert

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mppd/internal/data/wide"
)

func TestPlainNumbersAreReadAsOthersAre(t *testing.T) {
	r, plain := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^-?\d+(\.\d*)?$`)
	for range 200_000 {
		room := make([]byte, 32)
		for i := range room {
			room[i] = "0123456789059"[r.IntN(13)]
		}
		text := room[:r.IntN(24)]
		room[r.IntN(len(room))], room[r.IntN(2)*r.IntN(len(room))] = '.', "-1234/:\xb0 ."[r.IntN(10)]
		if r.IntN(2) == 0 {
			text = text[:len(text):len(text)]
		}
		n, ok := parsePlain(text)
		if want := plain.Match(text) && len(strings.NewReplacer("-", "", ".", "").Replace(string(text))) <= mostPlainDigits; ok != want {
			t.Fatalf("%q is plain: %t", text, ok)
		} else if !ok {
			continue
		}
		if want, _ := strconv.ParseFloat(string(text), 64); math.Float64bits(n.float()) != math.Float64bits(want) {
			t.Fatalf("%s is read as the float %v", text, n.float())
		}
		digits, places, _ := wide.Parse(text)
		scale := r.IntN(19)
		want, _ := digits.Shift(scale - places)
		if got, fits := n.scaled(scale); fits && wide.From(got) != want {
			t.Fatalf("%s is read as %d at scale %d", text, got, scale)
		}
	}
}

// randomField returns some text that is mostly digits, and a span of it.
func randomField(r *rand.Rand) (data []byte, start, end int) {
	data = make([]byte, 1+r.IntN(40))
	for i := range data {
		data[i] = '0' + byte(r.IntN(10))
		if r.IntN(8) == 0 {
			data[i] = "...--/:\xb0"[r.IntN(8)]
		}
	}
	start = r.IntN(len(data) + 1)
	return data, start, start + r.IntN(len(data)-start+1)
}

func TestShortFloatsAreReadAsGoReadsThem(t *testing.T) {
	parsers := []func([]float64, []byte, []uint32, []uint32){parseFloating[[1]uint64], parseFloating[[2]uint64]}
	r, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		data, start, end := randomField(r)
		got := []float64{0}
		parsers[r.IntN(len(parsers))](got, data, []uint32{uint32(start)}, []uint32{uint32(end)})
		if math.IsNaN(got[0]) {
			continue
		}
		read++
		if want, err := strconv.ParseFloat(string(data[start:end]), 64); err != nil || math.Float64bits(got[0]) != math.Float64bits(want) {
			t.Fatalf("%q is read as %g", data[start:end], got[0])
		}
	}
	if read < 5000 {
		t.Errorf("only %d were read", read)
	}
}

func TestFixedNumbersAreReadAsPlainOnesAre(t *testing.T) {
	parsers := []func([]int64, []byte, []uint32, []uint32, int){parseFixed[[1]uint64], parseFixed[[2]uint64], parseFixed[[3]uint64]}
	r, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		data, start, end := randomField(r)
		scale, got := r.IntN(2)*r.IntN(9), []int64{0}
		parsers[r.IntN(len(parsers))](got, data, []uint32{uint32(start)}, []uint32{uint32(end)}, scale)
		if got[0] == notFixed {
			continue
		}
		read++
		n, isPlain := parsePlain(data[start:end])
		if want, fits := n.scaled(scale); !isPlain || !fits || got[0] != want {
			t.Fatalf("%q is read as %d at scale %d", data[start:end], got[0], scale)
		}
	}
	if read < 5000 {
		t.Errorf("only %d were read", read)
	}
}

func TestAFloatHalfwayBetweenTwoIsRoundedToEven(t *testing.T) {
	for text, want := range map[string]float64{"9007199254740993": 1 << 53, "9007199254740995.0": 1<<53 + 4, "9007199254740993.001": 1<<53 + 2} {
		if n, _ := parsePlain([]byte(text)); n.float() != want {
			t.Errorf("%s is read as %f", text, n.float())
		}
	}
}
