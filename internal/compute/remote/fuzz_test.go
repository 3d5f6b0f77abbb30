package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/marshal"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/distribute"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/writer"
	"mppd/test/plantest"
)

// idleNode takes any call, and does nothing.
type idleNode struct{}

func (idleNode) Run(context.Context, *compute.Request, compute.Control) error             { return nil }
func (idleNode) Fetch(context.Context, compute.Partitions, func(int, []byte) error) error { return nil }
func (idleNode) Steal(context.Context, compute.Tasks) (int, error)                        { return 0, nil }
func (idleNode) Release(compute.QueryID)                                                  {}
func (idleNode) EmptyCache(context.Context) error                                         { return nil }
func (idleNode) Rewrite(context.Context, *compute.Rewrite, blob.Numbers) (writer.Result, error) {
	return writer.Result{}, nil
}

// answering gives every question the same answer.
type answering []byte

func (answering) Tell(int, []byte) error       { return nil }
func (a answering) Ask([]byte) ([]byte, error) { return a, nil }

// FuzzCalls checks that a server answers any bytes, with an error if they are malformed.
func FuzzCalls(f *testing.F) {
	const term = 7
	calls := []call{
		fetchCall{term, compute.Partitions{Query: 1, Step: 1, Distributions: kernel.Mask{5}}}, stealCall{Term: term},
		releaseCall{1}, pingCall{term}, emptyCacheCall{}, rewriteCall{Term: term},
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, s := range distribute.Plan(f.Context(), plantest.Optimized(f, plantest.RandomJoin(r, r.Uint())), distribute.Processes(2)).Steps {
		shares, steps, err := detachSteps([]compute.Share{{Step: s, Tasks: kernel.Mask{1}}})
		if err != nil {
			f.Fatal(err)
		}
		calls = append(calls, runCall{Term: term, Request: compute.Request{Shares: shares}, Steps: steps, Tables: []tableName{{1, 1}}})
	}
	for _, c := range calls {
		data, err := marshal.Encode(codec, c)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, encodeReply(reply{Patch: manifest.Patch{{{Kept: 1}}}}))
	}
	f.Fuzz(func(t *testing.T, request, answer []byte) {
		server := NewServer(idleNode{})
		server.Term = term
		defer server.Close()
		data, err := server.Call(t.Context(), request, answering(answer))
		if e, ok := errors.AsType[*sqlerr.Error](err); ok {
			t.Fatal(e, e.Stack)
		}
		if _, err := marshal.Decode[reply](codec, data); err != nil {
			t.Fatal(err)
		}
	})
}
