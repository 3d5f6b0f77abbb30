package remote

import (
	"errors"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
	"mppd/internal/sql/step"
)

// A step crosses as bytes of its own, which both ends remember. So a plan that runs again is neither encoded nor decoded.

const (
	rememberedSteps   = 256
	mostDetachedBytes = 32 << 10 // of a request, and of a step that is remembered
)

var encodedSteps = newLRU[*step.Step, []byte](rememberedSteps)

// detachSteps returns a copy of some shares without their steps, and the bytes of those. A share with files keeps its step, since they
// point into it. So do the rest once the bytes are many: each detached step repeats the definitions of its tables.
func detachSteps(shares []compute.Share) (detached []compute.Share, steps [][]byte, err error) {
	detached, steps = slices.Clone(shares), make([][]byte, len(shares))
	size := 0
	for i := 0; i < len(shares) && size < mostDetachedBytes && err == nil; i++ {
		if len(shares[i].Files) == 0 {
			steps[i], err = encodeStep(shares[i].Step)
			detached[i].Step = nil
			size += len(steps[i])
		}
	}
	return detached, steps, err
}

func encodeStep(s *step.Step) ([]byte, error) {
	if data, ok := encodedSteps.Get(s); ok {
		return data, nil
	}
	data, err := marshal.Encode(codec, s)
	if err == nil && len(data) <= mostDetachedBytes {
		encodedSteps.Add(s, data)
	}
	return data, err
}

// receivedSteps is the server's, by their bytes.
type receivedSteps struct{ *lru.Cache[string, *step.Step] }

// attach is the inverse of detachSteps.
func (r receivedSteps) attach(shares []compute.Share, steps [][]byte) (err error) {
	if len(steps) != len(shares) {
		return errors.New("a request does not have a step for each share")
	}
	for i := 0; i < len(shares) && err == nil; i++ {
		if shares[i].Step == nil {
			shares[i].Step, err = r.decode(steps[i])
		}
	}
	return err
}

func (r receivedSteps) decode(data []byte) (*step.Step, error) {
	if s, ok := r.Get(string(data)); ok {
		return s, nil
	}
	s, err := marshal.Decode[*step.Step](codec, data)
	if err == nil && len(data) <= mostDetachedBytes {
		r.Add(string(data), s)
	}
	return s, err
}
