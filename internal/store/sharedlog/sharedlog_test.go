package sharedlog

import (
	"bytes"
	"errors"
	"strings"
	"testing"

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

// A writer is a log, and its own link to the storage.
type writer struct {
	*Log
	link *objecttest.Link
}

func start(t *testing.T) (*objecttest.Memory, writer) {
	storage := &objecttest.Memory{}
	must(t, Create(t.Context(), storage.Link().Bucket, nil))
	return storage, takeOver(t, storage)
}

func takeOver(t *testing.T, storage *objecttest.Memory) writer {
	link := storage.Link()
	contents, err := Read(t.Context(), link.Bucket)
	must(t, err)
	log, err := contents.TakeOver(t.Context())
	must(t, err)
	return writer{log, link}
}

// text gives the state, and then the records.
func text(c *Contents) string { return string(c.State()) + string(bytes.Join(c.Records(), nil)) }

func expect(t *testing.T, storage *objecttest.Memory, want string) {
	t.Helper()
	contents, err := Read(t.Context(), storage.Link().Bucket)
	must(t, err)
	if got := text(contents); got != want {
		t.Fatalf("the log has %q, want %q", got, want)
	}
}

func expectFenced(t *testing.T, w writer, err error) {
	t.Helper()
	if !errors.Is(err, ErrFenced) || w.Alive().Err() == nil {
		t.Fatalf("got %v, want a fenced writer", err)
	}
}

// appendInDoubt has the storage take a record, and the writer never hear of it.
func (w writer) appendInDoubt(t *testing.T, record string) {
	w.link.SetFault(func(r objecttest.Request) error {
		if r.Done {
			return objecttest.ErrLost
		}
		return nil
	})
	if err := w.Append([]byte(record)); sqlerr.From(err).Code != sqlerr.ResolutionUnknown || !w.InDoubt() {
		t.Fatalf("got %v", err)
	}
	w.link.SetFault(nil)
}

func TestFenceOutlivesCheckpoints(t *testing.T) {
	storage, old := start(t)
	must(t, old.Append([]byte("a")))
	for _, state := range []string{"ab", "abb"} {
		newcomer := takeOver(t, storage)
		must(t, newcomer.Append([]byte("b")))
		must(t, newcomer.Checkpoint(t.Context(), newcomer.Last(), []byte(state)))
	}
	expectFenced(t, old, old.Append([]byte("x")))
	expect(t, storage, "abb")
	if entries, checkpoints := storage.Count(logFolder), storage.Count(checkpointFolder); entries != 3 || checkpoints != 1 {
		t.Errorf("%d entries and %d checkpoints are left", entries, checkpoints)
	}
}

func TestIdleWriterLearnsThatItIsFenced(t *testing.T) {
	storage, old := start(t)
	must(t, old.Confirm(t.Context()))
	takeOver(t, storage)
	expectFenced(t, old, old.Confirm(t.Context()))
}

func TestSettledRecordNeverCounts(t *testing.T) {
	storage, w := start(t)
	must(t, w.Append([]byte("a")))
	w.appendInDoubt(t, "x")
	must(t, w.Append([]byte("b")))
	expect(t, storage, "ab")
	w.appendInDoubt(t, "y")
	must(t, w.Confirm(t.Context()))
	expect(t, storage, "ab")
}

func TestNumberInDoubtIsNoWayIntoTheGap(t *testing.T) {
	storage, old := start(t)
	old.appendInDoubt(t, "a")
	newcomer := takeOver(t, storage)
	must(t, newcomer.Checkpoint(t.Context(), newcomer.Last(), []byte("a")))
	expectFenced(t, old, old.Append([]byte("x")))
	expect(t, storage, "a")
}

func TestNewcomerThatSleptFindsNoGap(t *testing.T) {
	storage, old := start(t)
	stale, err := Read(t.Context(), storage.Link().Bucket)
	must(t, err)
	must(t, old.Append([]byte("a")))
	must(t, old.Checkpoint(t.Context(), old.Last(), []byte("a")))
	must(t, old.Append([]byte("b")))
	_, err = stale.TakeOver(t.Context())
	must(t, err)
	if text(stale) != "ab" {
		t.Errorf("the newcomer has %q", text(stale))
	}
	expectFenced(t, old, old.Append([]byte("x")))
}

func TestBusyWriterYields(t *testing.T) {
	storage, old := start(t)
	link := storage.Link()
	link.SetFault(func(r objecttest.Request) error {
		if r.Verb == "put" && !r.Done && old.Confirm(t.Context()) == nil {
			must(t, old.Append([]byte("a"))) // so it wins every race
		}
		return nil
	})
	contents, err := Read(t.Context(), link.Bucket)
	must(t, err)
	_, err = contents.TakeOver(t.Context())
	must(t, err)
	expectFenced(t, old, old.Append([]byte("x")))
	expect(t, storage, text(contents))
}

func TestDamageIsReported(t *testing.T) {
	for _, name := range []string{key(checkpointFolder, 0), key(logFolder, 2)} {
		for _, damage := range []func(*object.Bucket) error{
			func(b *object.Bucket) error { return b.Delete(t.Context(), name) },
			func(b *object.Bucket) error { return b.Put(t.Context(), name, strings.NewReader("other"), 5) },
		} {
			_, w := start(t)
			must(t, errors.Join(w.Append([]byte("a")), w.Append([]byte("b")), damage(w.bucket)))
			if _, err := Read(t.Context(), w.bucket); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("damage to %s gives %v", name, err)
			}
		}
	}
}
