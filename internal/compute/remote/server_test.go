package remote

import (
	"errors"
	"testing"
	"time"

	"mppd/internal/compute"
	"mppd/internal/data/marshal"
)

func TestStepThatComesAfterItsReleaseIsRefused(t *testing.T) {
	server := NewServer(idleNode{})
	defer server.Close()
	NewClient(compute.Peer{}, server).Release(1)
	if err := server.Direct().Run(t.Context(), &compute.Request{Query: 1}, nil); !errors.Is(err, compute.ErrGone) {
		t.Errorf("got %v, and nothing would ever release the query", err)
	}
}

func TestWorkThatHasNotEndedCrossesAsSuch(t *testing.T) {
	sent := compute.Work{Start: time.Now()}
	data, err := marshal.Encode(codec, sent)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := marshal.Decode[compute.Work](codec, data); err != nil || !got.Start.Equal(sent.Start) || !got.End.IsZero() {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestFetchFromAnEarlierTermFailsAtOnce(t *testing.T) {
	server := NewServer(idleNode{})
	defer server.Close()
	err := NewClient(compute.Peer{Term: server.Term + 2}, server).Fetch(t.Context(), compute.Partitions{Query: 1}, nil)
	if _, isLost := errors.AsType[*compute.LostError](err); !isLost {
		t.Errorf("got %v, and a real node would wait for rows that it will never make", err)
	}
}
