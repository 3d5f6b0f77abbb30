package txn

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
	"mppd/internal/store/vfs"
	"mppd/test/model"
)

func openStore(t *testing.T) *store.Store {
	s, err := store.Open(vfs.NewMemory(), store.Options{Distributions: 1, Budget: 1 << 30, Memory: memory.NewPool(1 << 30), Log: zap.NewNop()})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// names is the model of a catalog.
type names map[string]string

func namesIn(s *manifest.Snapshot) names {
	found := names{}
	for key, entry := range s.Entries("") {
		found[key] = entry.Schema.Name
	}
	return found
}

func defineName(key, name string) manifest.Change {
	return manifest.Change{Kind: manifest.Define, Key: key, Entry: &schema.Entry{Schema: &schema.Schema{Object: schema.Object{Name: name}}}}
}

func TestATransactionSeesItsOwnWorkAndOthersOnlyItsCommit(t *testing.T) {
	model.Seeds(t, 30, func(t *testing.T, r *rand.Rand) {
		s, committed := openStore(t), names{}
		for range 5 {
			txn, seen := Begin(s, &Locks{}), maps.Clone(committed)
			txn.Refresh()
			mark, atMark, hooks, ended := txn.Mark(), maps.Clone(seen), 0, 0
			for i := range r.IntN(20) {
				switch key := fmt.Sprint(r.IntN(5)); r.IntN(7) {
				case 2, 3:
					key, name := "other "+key, fmt.Sprint(i)
					committed[key], seen[key], atMark[key] = name, name, name
					must(t, s.Commit([]manifest.Change{defineName(key, name)}))
					if current := namesIn(txn.Current()); !maps.Equal(current, seen) {
						t.Fatalf("the current names are %v, want %v", current, seen)
					}
					txn.Refresh()
				case 0:
					mark, atMark = txn.Mark(), maps.Clone(seen)
				case 1:
					txn.RollBackTo(mark)
					seen = maps.Clone(atMark)
				default:
					seen[key], hooks = fmt.Sprint(i), hooks+1
					must(t, txn.Apply(defineName(key, seen[key])))
					txn.OnEnd(func(bool) { ended++ })
				}
				if !maps.Equal(namesIn(txn.View()), seen) || !maps.Equal(namesIn(s.Latest()), committed) {
					t.Fatalf("it sees %v, want %v; others see %v, want %v", namesIn(txn.View()), seen, namesIn(s.Latest()), committed)
				}
			}
			if r.IntN(2) == 0 {
				txn.Rollback()
			} else {
				must(t, txn.Commit())
				committed = seen
			}
			if !maps.Equal(namesIn(s.Latest()), committed) || ended != hooks {
				t.Fatalf("the store has %v, want %v; %d of %d hooks ran", namesIn(s.Latest()), committed, ended, hooks)
			}
		}
	})
}

func TestALockWaitsJustWhenModesConflict(t *testing.T) {
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	for held := Shared; held <= Exclusive; held++ {
		for asked := Shared; asked <= Exclusive; asked++ {
			var locks Locks
			var holder, other Owner
			must(t, locks.Acquire(t.Context(), &holder, "t", held))
			conflicts := held == Exclusive || asked == Exclusive || held == Update && asked == Update
			if waited := locks.Acquire(expired, &other, "t", asked) != nil; waited != conflicts {
				t.Errorf("mode %d beside mode %d waits: %t", asked, held, waited)
			}
			locks.Release(&holder)
			must(t, locks.Acquire(t.Context(), &other, "t", asked))
		}
	}
}

func TestExactlyOneOwnerOfACycleFails(t *testing.T) {
	for size := 2; size <= 6; size++ {
		var locks Locks
		var failures atomic.Int32
		var wg sync.WaitGroup
		owners := make([]Owner, size)
		for i := range owners {
			must(t, locks.Acquire(t.Context(), &owners[i], fmt.Sprint(i), Exclusive))
		}
		for i := range owners {
			wg.Go(func() {
				if locks.Acquire(t.Context(), &owners[i], fmt.Sprint((i+1)%size), Exclusive) != nil {
					failures.Add(1)
				}
				locks.Release(&owners[i])
			})
		}
		wg.Wait()
		if failures.Load() != 1 {
			t.Errorf("%d of %d failed", failures.Load(), size)
		}
	}
}

// With no deadlock left unbroken, every owner ends. None may hold a lock beside one in a conflicting mode.
func TestRandomOwnersNeitherClashNorHang(t *testing.T) {
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		var locks Locks
		var wg sync.WaitGroup
		for range 12 {
			own := rand.New(rand.NewPCG(r.Uint64(), 0))
			wg.Go(func() {
				var owner Owner
				for range 50 {
					name, mode := fmt.Sprint(own.IntN(3)), Shared+Mode(own.IntN(3))
					err := locks.Acquire(t.Context(), &owner, name, mode)
					if err == nil && clashes(&locks, &owner, name, mode) {
						t.Errorf("lock %s was granted in mode %d beside a conflicting one", name, mode)
					}
					runtime.Gosched()
					if err != nil || own.IntN(4) == 0 {
						locks.Release(&owner)
					}
				}
				locks.Release(&owner)
			})
		}
		wg.Wait()
		if len(locks.locks) > 0 {
			t.Errorf("%d locks are left", len(locks.locks))
		}
	})
}

func clashes(locks *Locks, owner *Owner, name string, mode Mode) bool {
	locks.mu.Lock()
	defer locks.mu.Unlock()
	for holder, held := range locks.locks[name].holders {
		if holder != owner && held.conflicts(mode) {
			return true
		}
	}
	return false
}
