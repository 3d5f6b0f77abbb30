// Package object is the shared storage of a warehouse: S3, Azure Blob Storage or a shared folder.
//
// A Service makes one attempt at a request. A Bucket tries again while that may help, and then
// fails with an error that names the storage.
package object

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"time"

	"mppd/internal/data/sqlerr"
)

// Service keeps objects by key. An object appears whole and durable, or not at all, and every later request sees it.
// The errors fs.ErrExist, fs.ErrNotExist and fs.ErrPermission have their usual meanings.
type Service interface {
	// Put writes an object. If exclusive, it fails unless there is none with the key.
	Put(ctx context.Context, key string, body *io.SectionReader, exclusive bool) error
	// Get opens up to length bytes of an object, or the rest if that is negative. Size is that of the whole.
	Get(ctx context.Context, key string, offset, length int64) (body io.ReadCloser, size int64, err error)
	// List returns the objects whose keys start with a folder's name and its slash.
	List(ctx context.Context, folder string) ([]Entry, error)
	Delete(ctx context.Context, key string) error
}

// Entry is an object in a listing. Its name is its key without the folder.
type Entry struct {
	Name string
	Size int64
}

// Parallel is the number of requests that one job should have under way.
const Parallel = 32

// Bucket is a Service with retries.
type Bucket struct {
	// Name is for messages, and holds no secret.
	Name string
	// Patience is how long a request is tried again.
	Patience time.Duration

	service Service
}

// New returns the bucket of a service.
func New(name string, service Service) *Bucket {
	return &Bucket{Name: name, Patience: 20 * time.Second, service: service}
}

// Put writes an object that nobody else writes.
func (b *Bucket) Put(ctx context.Context, key string, body io.ReaderAt, size int64) error {
	return b.retry(ctx, "write", key, size, func(ctx context.Context) error {
		return b.service.Put(ctx, key, io.NewSectionReader(body, 0, size), false)
	})
}

var errRaced = errors.New("another write of it is under way")

// Create writes an object unless there is one, and fails with fs.ErrExist if there is one with other bytes.
// After any other error it may have been written, or may yet be.
func (b *Bucket) Create(ctx context.Context, key string, data []byte) error {
	return b.retry(ctx, "write", key, int64(len(data)), func(ctx context.Context) error {
		err := b.service.Put(ctx, key, sectionOf(data), true)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		// It may be that of an earlier attempt, whose answer was lost.
		switch found, err := b.readOnce(ctx, key); {
		case errors.Is(err, fs.ErrNotExist):
			return errRaced
		case err == nil && !bytes.Equal(found, data):
			return fs.ErrExist
		default:
			return err
		}
	})
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// Read returns a whole object, which should be of about the given size.
func (b *Bucket) Read(ctx context.Context, key string, size int64) (data []byte, err error) {
	err = b.retry(ctx, "read", key, size, func(ctx context.Context) error {
		data, err = b.readOnce(ctx, key)
		return err
	})
	return data, err
}

func (b *Bucket) readOnce(ctx context.Context, key string) ([]byte, error) {
	body, size, err := b.service.Get(ctx, key, 0, -1)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(body, data)
	return data, errors.Join(err, body.Close())
}

// ReadRange passes up to length bytes of an object, and the size of the whole, to consume. If that fails, it starts again.
func (b *Bucket) ReadRange(ctx context.Context, key string, offset, length int64, consume func(body io.Reader, size int64) error) error {
	return b.retry(ctx, "read", key, length, func(ctx context.Context) error {
		body, size, err := b.service.Get(ctx, key, offset, length)
		if err != nil {
			return err
		}
		return errors.Join(consume(body, size), body.Close())
	})
}

// List returns the objects of a folder, whose name ends with a slash.
func (b *Bucket) List(ctx context.Context, folder string) (entries []Entry, err error) {
	const manyPages = 64 << 20
	err = b.retry(ctx, "list", folder, manyPages, func(ctx context.Context) error {
		entries, err = b.service.List(ctx, folder)
		return err
	})
	return entries, err
}

// Delete removes an object, if there is one.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	err := b.retry(ctx, "delete", key, 0, func(ctx context.Context) error { return b.service.Delete(ctx, key) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// ProveExclusive fails unless the service refuses to create an object that exists. Some ignore the condition.
func (b *Bucket) ProveExclusive(ctx context.Context) error {
	const key = "probe"
	if err := b.Create(ctx, key, []byte("first")); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	switch err := b.Create(ctx, key, []byte("second")); {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return errors.Join(b.Delete(ctx, key), sqlerr.New(sqlerr.IOError,
		"the storage %s does not honour conditional writes (If-None-Match), without which commits could be lost", b.Name))
}

// retry gives each attempt a time that grows with its bytes, so that a connection which hangs is given up.
func (b *Bucket) retry(ctx context.Context, verb, key string, size int64, attempt func(context.Context) error) error {
	const leastBytesPerSecond = 1 << 20
	limit, start := b.Patience/2+time.Duration(size/leastBytesPerSecond)*time.Second, time.Now()
	for tries, pause := 1, b.Patience/1000; ; tries, pause = tries+1, min(2*pause, b.Patience/10) {
		limited, cancel := context.WithTimeout(ctx, limit)
		err := attempt(limited)
		cancel()
		switch {
		case err == nil || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, errNoBucket) || tries > 1 && time.Since(start) > b.Patience:
			return sqlerr.New(sqlerr.IOError, "could not %s %s in the storage %s: %v", verb, key, b.Name, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
		}
	}
}
