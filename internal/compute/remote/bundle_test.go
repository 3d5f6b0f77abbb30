package remote

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/marshal"
)

func TestChunksSurviveBundling(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var sent, got [][]byte
	receive := func(distribution int, chunk []byte) error {
		if distribution != len(got) {
			t.Errorf("chunk %d is for distribution %d", len(got), distribution)
		}
		got = append(got, slices.Clone(chunk))
		return nil
	}
	b := bundler{send: func(_ int, bundle []byte) error {
		if unbundle(bundle[:len(bundle)-1], func(int, []byte) error { return nil }) == nil {
			t.Error("a bundle that was cut short is accepted")
		}
		return unbundle(bundle, receive)
	}}
	for i := range 100 {
		sent = append(sent, bytes.Repeat([]byte{byte(i)}, r.IntN(1<<r.IntN(20))))
		if err := b.add(i, sent[i]); err != nil {
			t.Fatal(err)
		}
	}
	if err := b.flush(); err != nil || !slices.EqualFunc(got, sent, bytes.Equal) {
		t.Errorf("%d of %d chunks came, and not all whole: %v", len(got), len(sent), err)
	}
}

func TestASparseBitmapCrossesInFewBytes(t *testing.T) {
	sent := kernel.Bitmap{Bits: make(kernel.Mask, 1000), Min: -5, Max: 63_990}
	sent.Bits.Set(7)
	sent.Bits.Set(63_995)
	data, _ := marshal.Encode(codec, sent)
	got, err := marshal.Decode[kernel.Bitmap](codec, data)
	if err != nil || len(data) > 200 || !slices.Equal(got.Bits, sent.Bits) || got.Min != sent.Min || got.Max != sent.Max {
		t.Errorf("in %d bytes it came with %d bits from %d to %d: %v", len(data), got.Bits.Count(), got.Min, got.Max, err)
	}
}
