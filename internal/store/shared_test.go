package store

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"

	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/object/objecttest"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

// A node is a control node with a disk of its own, which no other ever sees.
type node struct {
	*Store
	link *objecttest.Link
}

func sharedAt(link *objecttest.Link) Shared {
	return Shared{Bucket: link.Bucket, Scratch: vfs.NewMemory(), CacheBytes: 1 << 20, Grace: 20 * time.Millisecond}
}

func openNode(ctx context.Context, link *objecttest.Link) (node, error) {
	s, err := OpenShared(ctx, sharedAt(link), Options{DefaultDistributions: 1, Budget: 1 << 30, Memory: memory.NewPool(1 << 30), Log: zap.NewNop()})
	return node{s, link}, err
}

func startNode(t *testing.T, storage *objecttest.Memory) node {
	t.Helper()
	n, err := openNode(t.Context(), storage.Link())
	must(t, err)
	t.Cleanup(func() { must(t, n.Close()) })
	return n
}

// uploadedRow returns the changes that add one row, and writes its data file.
func uploadedRow(s *Store, numbers blob.Numbers, table schema.ID) ([]manifest.Change, error) {
	changes := inlineRow(s, table, 100)
	row := changes[0].Segment
	data, _ := s.blobs.Read(nil, row, 0, row.Size)
	file, err := numbers.TakeNumbers(1)
	if err != nil {
		return nil, err
	}
	row.Place(segment.Extent{File: file, Size: row.Size})
	sink, err := s.blobs.Create(file)
	if err != nil {
		return nil, err
	}
	_, err = sink.Write(data)
	return changes, errors.Join(err, sink.Finish())
}

func mustUpload(t *testing.T, s *Store, numbers blob.Numbers, table schema.ID) []manifest.Change {
	t.Helper()
	changes, err := uploadedRow(s, numbers, table)
	must(t, err)
	return changes
}

func awaitFiles(t *testing.T, storage *objecttest.Memory, want int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); storage.Count(blob.DataFolder) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("there are %d data files, want %d", storage.Count(blob.DataFolder), want)
		}
	}
}

func expectSoundShared(t *testing.T, storage *objecttest.Memory) {
	t.Helper()
	report, err := CheckShared(t.Context(), sharedAt(storage.Link()))
	must(t, err)
	if report.Damage != nil {
		t.Fatal(report.Damage[0].Err)
	}
}

func TestSharedFilesGoAfterTheirLastUse(t *testing.T) {
	storage := &objecttest.Memory{}
	n := startNode(t, storage)
	must(t, n.Commit(mustUpload(t, n.Store, n, 1)))
	pin := n.Pin(nil)
	must(t, n.Commit(truncate(1)))
	open := mustUpload(t, n.Store, n.NewLease(), 2)
	n.Discard(mustUpload(t, n.Store, n, 2))
	lost := n.NewLease()
	mustUpload(t, n.Store, lost, 2)
	lost.Abandon()
	awaitFiles(t, storage, 2)
	pin.Release()
	must(t, n.Commit(open))
	awaitFiles(t, storage, 1)

	mustUpload(t, n.Store, n, 2)
	expectRows(t, startNode(t, storage).Store, 2, 1)
	awaitFiles(t, storage, 1)
	expectSoundShared(t, storage)
}

func TestNumbersAreNeverGivenTwice(t *testing.T) {
	storage, last := &objecttest.Memory{}, uint64(0)
	for round, count := range []int{1, 3 * leaseNumbers, 1, 1} {
		n := startNode(t, storage)
		if round%2 == 0 {
			must(t, n.Checkpoint())
		}
		first, err := n.TakeNumbers(count)
		must(t, err)
		if first <= last {
			t.Fatalf("%d was given out again", first)
		}
		last = first + uint64(count) - 1
	}
}

func TestStorageThatLostItsLogIsLeftAlone(t *testing.T) {
	storage := &objecttest.Memory{}
	link := storage.Link()
	must(t, link.Bucket.Create(t.Context(), blob.Key(1), []byte("rows")))
	if _, err := openNode(t.Context(), link); err == nil || storage.Count(blob.DataFolder) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestRestoreAndFirstStartExcludeEachOther(t *testing.T) {
	storage := &objecttest.Memory{}
	to, err := IntoShared(t.Context(), sharedAt(storage.Link()))
	must(t, err)
	if _, err := openNode(t.Context(), storage.Link()); err == nil {
		t.Fatal("a server started during a restore")
	}
	disk := vfs.NewMemory()
	local := mustOpen(t, disk)
	must(t, local.Commit(fileRow(t, local, 1)))
	must(t, errors.Join(Copy(t.Context(), disk, to), to.Close()))
	expectRows(t, startNode(t, storage).Store, 1, 1)
	if _, err := IntoShared(t.Context(), sharedAt(storage.Link())); err == nil {
		t.Error("a restore may overwrite a warehouse")
	}
}

// A ledger is what clients know. Each of their commits adds a row to table 1 and one to table 2.
type ledger struct {
	t *testing.T
	// reign counts the nodes that have started.
	reign atomic.Int64

	mu    sync.Mutex
	pairs map[uint64]uint64 // the segments of each commit that was tried
	// durable has those that were acknowledged, or that a new node has shown.
	durable map[uint64]bool
}

// work commits on a node until it fails, or is told to stop. Table 3 is filled and emptied, to make garbage.
func (l *ledger) work(n node, reign int64, random *rand.Rand, stop *atomic.Bool, committed chan<- struct{}) {
	for !stop.Load() {
		replaced := l.reign.Load() > reign
		filed, err := uploadedRow(n.Store, n, 1)
		churn, churnErr := uploadedRow(n.Store, n, 3)
		if err != nil || churnErr != nil {
			return
		}
		inline := inlineRow(n.Store, 2, 10)
		l.mu.Lock()
		l.pairs[filed[0].Segment.ID] = inline[0].Segment.ID
		l.mu.Unlock()
		if n.Commit(slices.Concat(filed, inline, truncate(3), churn)) != nil {
			return
		}
		if replaced {
			l.t.Errorf("node %d committed after its successor had started", reign)
		}
		l.mu.Lock()
		l.durable[filed[0].Segment.ID] = true
		l.mu.Unlock()
		if random.IntN(6) == 0 {
			_ = n.Checkpoint() // it may fail like all else
		}
		select {
		case committed <- struct{}{}:
		case <-time.After(time.Millisecond):
		}
	}
}

func (l *ledger) audit(s *manifest.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	has := func(table schema.ID, id uint64) bool {
		_, found := s.Table(table).Find(0, id)
		return found
	}
	for first, second := range l.pairs {
		if has(1, first) != has(2, second) {
			l.t.Fatalf("commit %d is torn", first)
		}
		if l.durable[first] && !has(1, first) {
			l.t.Fatalf("commit %d is lost", first)
		}
		l.durable[first] = has(1, first)
	}
}

// Each round starts a node with an empty disk, over a link that loses requests and answers. The node before it is
// killed, frozen for some rounds, cut off for a moment or left running, at whatever point its requests have reached.
func TestTakeoversLoseNothing(t *testing.T) {
	const rounds = 200
	storage, random := &objecttest.Memory{}, rand.New(rand.NewPCG(21, 0))
	l := &ledger{t: t, pairs: map[uint64]uint64{}, durable: map[uint64]bool{}}
	var stop atomic.Bool
	var nodes sync.WaitGroup
	thaws := map[int][]chan struct{}{}
	defer func() {
		stop.Store(true)
		for _, thaw := range slices.Concat(slices.Collect(maps.Values(thaws))...) {
			close(thaw)
		}
		nodes.Wait()
		expectSoundShared(t, storage)
	}()
	for round := range rounds {
		link := storage.Link()
		link.SetFault(objecttest.Flaky(random.Uint64(), 12))
		n, err := openNode(t.Context(), link)
		if err != nil && sqlerr.From(err).Code != sqlerr.DataCorrupted && strings.Contains(err.Error(), objecttest.ErrLost.Error()) {
			continue // a start can be cut short too
		}
		must(t, err)
		reign := l.reign.Add(1)
		l.audit(n.Latest())
		committed, ended := make(chan struct{}), make(chan struct{})
		var clients sync.WaitGroup
		for range 2 {
			own := rand.New(rand.NewPCG(random.Uint64(), 0))
			clients.Go(func() { l.work(n, reign, own, &stop, committed) })
		}
		nodes.Go(func() {
			clients.Wait()
			close(ended)
			_ = n.Close()
		})
		for range random.IntN(4) {
			select {
			case <-committed:
			case <-ended:
			}
		}
		for _, thaw := range thaws[round] {
			close(thaw)
		}
		delete(thaws, round)
		switch thaw := make(chan struct{}); random.IntN(4) {
		case 0:
			link.SetFault(objecttest.Down)
		case 1:
			link.SetFault(func(objecttest.Request) error {
				<-thaw
				return nil
			})
			at := round + 1 + random.IntN(5)
			thaws[at] = append(thaws[at], thaw)
		case 2:
			link.SetFault(objecttest.Flaky(random.Uint64(), 2))
		}
	}
	l.audit(startNode(t, storage).Latest())
	if shown := len(slices.DeleteFunc(slices.Collect(maps.Values(l.durable)), func(is bool) bool { return !is })); shown < rounds {
		t.Errorf("only %d commits", shown)
	}
}
