package remote

import (
	"context"
	"errors"
	"syscall"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/dms/transport"
)

// brokenLink fails every call, perhaps after an empty bundle.
type brokenLink struct {
	tellsFirst bool
	calls      int
}

func (l *brokenLink) Call(_ context.Context, _ []byte, from transport.Caller) ([]byte, error) {
	l.calls++
	if l.tellsFirst {
		return nil, errors.Join(from.Tell(0, nil), syscall.ECONNRESET)
	}
	return nil, syscall.ECONNRESET
}

func TestFetchIsRepeatedOnlyIfNothingCame(t *testing.T) {
	for tellsFirst, want := range map[bool]int{false: 2, true: 1} {
		link := &brokenLink{tellsFirst: tellsFirst}
		err := NewClient(compute.Peer{}, link).Fetch(t.Context(), compute.Partitions{}, func(int, []byte) error { return nil })
		if _, isLost := errors.AsType[*compute.LostError](err); !isLost || link.calls != want {
			t.Errorf("there were %d calls, not %d: %v", link.calls, want, err)
		}
	}
}
