package remote

import (
	"context"
	"errors"
	"syscall"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/compute/node"
	"mppd/internal/dms/transport"
)

// lossyLink delivers every call, but loses the first so many replies.
type lossyLink struct {
	*Server
	losses int
}

func (l *lossyLink) Call(ctx context.Context, message []byte, from transport.Caller) ([]byte, error) {
	data, err := l.Server.Call(ctx, message, from)
	l.losses--
	if l.losses >= 0 {
		return nil, syscall.ECONNRESET
	}
	return data, err
}

// The victim has given up the tasks, so the thief must learn of them or else fail the query.
func TestStolenTasksAreNotLostWithTheReply(t *testing.T) {
	for losses, want := range []int{2, 2, 0} {
		server := NewServer(node.New(node.Config{Pools: 1}))
		count, err := NewClient(compute.Peer{}, &lossyLink{server, losses}).Steal(t.Context(), compute.Tasks{Query: 1, Step: 1, Distributions: []int{9, 8, 7, 6}})
		if _, isLost := errors.AsType[*compute.LostError](err); count != want || isLost != (want == 0) {
			t.Errorf("after %d lost replies the thief has %d tasks, and %v", losses, count, err)
		}
		server.Close()
	}
}
