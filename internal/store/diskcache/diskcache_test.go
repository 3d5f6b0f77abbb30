package diskcache

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/object/objecttest"
	"mppd/internal/store/vfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*Cache
	link     *objecttest.Link
	disk     *vfs.Memory
	data     []byte // of the object "a"
	requests atomic.Int64
}

func newFixture(t *testing.T, size int, capacity int64) *fixture {
	f := &fixture{link: new(objecttest.Memory).Link(), disk: vfs.NewMemory(), data: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(f.data)
	must(t, f.link.Bucket.Put(t.Context(), "a", bytes.NewReader(f.data), int64(size)))
	f.link.SetFault(func(r objecttest.Request) error {
		if r.Done {
			f.requests.Add(1)
		}
		return nil
	})
	file, err := f.disk.Open("cache", true)
	must(t, err)
	f.Cache = New(f.link.Bucket, file, capacity)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func (f *fixture) expect(t *testing.T, offset, length int) {
	got, want := make([]byte, length), f.data[offset:min(offset+length, len(f.data))]
	n, err := f.ReadAt("a", got, int64(offset))
	if !bytes.Equal(got[:n], want) || (err != nil) != (len(want) < length) {
		t.Errorf("%d bytes at %d: got %d, and %v", length, offset, n, err)
	}
}

func TestRandomReadsAreRightAndBounded(t *testing.T) {
	for _, capacity := range []int64{0, blockSize, 5 * blockSize, 64 * blockSize} {
		f := newFixture(t, 20*blockSize+77, capacity)
		f.link.Bucket.Patience = 10 * time.Second
		f.link.SetFault(objecttest.Flaky(1, 20))
		var readers sync.WaitGroup
		for seed := range uint64(4) {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 50 {
					f.expect(t, random.IntN(len(f.data)), 1+random.IntN(3*blockSize))
					if random.IntN(10) == 0 {
						f.Evict("a")
					}
				}
			})
		}
		readers.Wait()
		if size, _ := f.Cache.disk.Size(); size > capacity {
			t.Errorf("a cache of %d bytes takes %d", capacity, size)
		}
	}
}

func TestNeighboursShareRequests(t *testing.T) {
	f := newFixture(t, 12*blockSize, 1<<30)
	f.expect(t, 0, len(f.data))
	f.expect(t, 1000, 5*blockSize)
	if f.requests.Load() != 1 {
		t.Errorf("%d requests", f.requests.Load())
	}
}

func TestScanReadsAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 64*blockSize, 1<<30)
		for offset := 0; offset < len(f.data); offset += blockSize / 4 {
			f.expect(t, offset, blockSize/4)
		}
		if f.requests.Load() > 8 {
			t.Errorf("%d requests for 64 blocks", f.requests.Load())
		}
	})
}

func TestWhatWasWrittenIsNotFetched(t *testing.T) {
	f := newFixture(t, 3*blockSize+1, 1<<30)
	f.Add("a", bytes.NewReader(f.data), int64(len(f.data)))
	f.link.SetFault(objecttest.Down)
	f.expect(t, 0, len(f.data))
}

func TestFailuresPass(t *testing.T) {
	f := newFixture(t, 3*blockSize, 1<<30)
	f.link.SetFault(objecttest.Down)
	if _, err := f.ReadAt("a", make([]byte, 10), 0); sqlerr.From(err).Code != sqlerr.IOError {
		t.Errorf("got %v", err)
	}
	f.link.SetFault(nil)
	f.disk.SetCapacity(blockSize + 100)
	f.expect(t, 0, len(f.data))
	if _, err := f.ReadAt("b", make([]byte, 10), 0); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
