package object_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/object"
	"mppd/internal/store/object/objecttest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCreateReadsBackALostAnswer(t *testing.T) {
	link, lost := new(objecttest.Memory).Link(), false
	link.SetFault(func(r objecttest.Request) error {
		if r.Done && !lost {
			lost = true
			return objecttest.ErrLost
		}
		return nil
	})
	must(t, link.Bucket.Create(t.Context(), "a", []byte("ours")))
	if err := link.Bucket.Create(t.Context(), "a", []byte("theirs")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second creation gives %v", err)
	}
}

func TestRetriesEndInAClearError(t *testing.T) {
	for _, failure := range []error{objecttest.ErrLost, fs.ErrPermission} {
		link, tries := new(objecttest.Memory).Link(), 0
		link.SetFault(func(objecttest.Request) error {
			tries++
			return failure
		})
		_, err := link.Bucket.Read(t.Context(), "a", 0)
		if e := sqlerr.From(err); e.Code != sqlerr.IOError || e.Message != "could not read a in the storage memory: "+failure.Error() {
			t.Errorf("got %v", err)
		}
		if (tries == 1) != errors.Is(failure, fs.ErrPermission) {
			t.Errorf("%v was tried %d times", failure, tries)
		}
	}
}

// careless ignores the condition of a write.
type careless struct{ objecttest.Memory }

func (c *careless) Put(ctx context.Context, key string, body *io.SectionReader, _ bool) error {
	return c.Memory.Put(ctx, key, body, false)
}

func TestProveExclusive(t *testing.T) {
	sound, unsound := new(objecttest.Memory).Link().Bucket, object.New("careless", &careless{})
	for range 2 {
		must(t, sound.ProveExclusive(t.Context()))
		if err := unsound.ProveExclusive(t.Context()); err == nil || !strings.Contains(err.Error(), "conditional writes") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOneOfRacingCreationsWinsInAFolder(t *testing.T) {
	url := "file://" + t.TempDir()
	var winners atomic.Int32
	var racers sync.WaitGroup
	for i := range 12 {
		bucket, err := object.Open(t.Context(), url)
		must(t, err)
		racers.Go(func() {
			if err := bucket.Create(t.Context(), "log/1", []byte{byte(i)}); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d won", winners.Load())
	}
}

func TestFolderThatHasGoneTakesNoWrites(t *testing.T) {
	dir := t.TempDir()
	bucket, err := object.Open(t.Context(), "file://"+dir)
	must(t, err)
	must(t, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))) // as a mount point looks
	bucket.Patience = time.Second / 10
	if err := bucket.Create(t.Context(), "log/1", nil); err == nil || !strings.Contains(err.Error(), "not mounted") {
		t.Errorf("got %v", err)
	}
}

func TestBadURLs(t *testing.T) {
	for _, url := range []string{"", "bucket", "/a/path", "file://relative/path", "gs://bucket", "s3://", "s3://id:hidden@bucket", "s3://id:hidden%@bucket"} {
		if _, err := object.Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%q gives %v", url, err)
		}
	}
}
