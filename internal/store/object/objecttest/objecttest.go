// Package objecttest is an object store in memory, and links to it that fail as networks and machines do.
package objecttest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"mppd/internal/store/object"
)

// Memory is a service that never fails. Its zero value is empty.
type Memory struct {
	objects sync.Map // of []byte, by key
}

// Put implements object.Service.
func (m *Memory) Put(_ context.Context, key string, body *io.SectionReader, exclusive bool) error {
	data := make([]byte, body.Size())
	if _, err := io.ReadFull(body, data); err != nil {
		return err
	}
	if !exclusive {
		m.objects.Store(key, data)
	} else if _, exists := m.objects.LoadOrStore(key, data); exists {
		return fs.ErrExist
	}
	return nil
}

// Get implements object.Service.
func (m *Memory) Get(_ context.Context, key string, offset, length int64) (io.ReadCloser, int64, error) {
	found, ok := m.objects.Load(key)
	if !ok {
		return nil, 0, fs.ErrNotExist
	}
	data := bytes.NewReader(found.([]byte))
	if length < 0 {
		length = data.Size()
	}
	return io.NopCloser(io.NewSectionReader(data, offset, length)), data.Size(), nil
}

// List implements object.Service.
func (m *Memory) List(_ context.Context, folder string) (entries []object.Entry, _ error) {
	for key, data := range m.objects.Range {
		if name, ok := strings.CutPrefix(key.(string), folder); ok {
			entries = append(entries, object.Entry{Name: name, Size: int64(len(data.([]byte)))})
		}
	}
	return entries, nil
}

// Delete implements object.Service.
func (m *Memory) Delete(_ context.Context, key string) error {
	m.objects.Delete(key)
	return nil
}

// Count returns the number of objects in a folder.
func (m *Memory) Count(folder string) int {
	entries, _ := m.List(context.Background(), folder)
	return len(entries)
}

// Request is one that passes over a link.
type Request struct {
	Verb, Key string
	// Done says that the store has carried it out, and the answer is on its way.
	Done bool
}

// Fault sees each request on its way there and back. It may hold it up, or lose it by returning an error.
type Fault func(Request) error

// ErrLost is a failure that is worth another try.
var ErrLost = errors.New("the connection was lost")

// Down loses every request.
func Down(Request) error { return ErrLost }

// Flaky returns a fault that loses about one in so many requests, and as many answers.
func Flaky(seed uint64, oneIn int) Fault {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(Request) error {
		mu.Lock()
		defer mu.Unlock()
		if random.IntN(oneIn) == 0 {
			return ErrLost
		}
		return nil
	}
}

// Link is one process's way to a store.
type Link struct {
	// Bucket gives up on a request that keeps failing after a fifth of a second.
	Bucket *object.Bucket

	to    *Memory
	mu    sync.Mutex
	fault Fault
}

// Link returns a new one, with no fault.
func (m *Memory) Link() *Link {
	l := &Link{to: m}
	l.Bucket = object.New("memory", l)
	l.Bucket.Patience = time.Second / 5
	return l
}

// SetFault replaces the link's. Nil is none.
func (l *Link) SetFault(fault Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = fault
}

func (l *Link) meet(r Request) error {
	l.mu.Lock()
	fault := l.fault
	l.mu.Unlock()
	if fault == nil {
		return nil
	}
	return fault(r)
}

func (l *Link) pass(verb, key string, do func() error) error {
	if err := l.meet(Request{verb, key, false}); err != nil {
		return err
	}
	answer := do()
	if err := l.meet(Request{verb, key, true}); err != nil {
		return err
	}
	return answer
}

// Put implements object.Service.
func (l *Link) Put(ctx context.Context, key string, body *io.SectionReader, exclusive bool) error {
	return l.pass("put", key, func() error { return l.to.Put(ctx, key, body, exclusive) })
}

// Get implements object.Service.
func (l *Link) Get(ctx context.Context, key string, offset, length int64) (body io.ReadCloser, size int64, err error) {
	err = l.pass("get", key, func() (err error) {
		body, size, err = l.to.Get(ctx, key, offset, length)
		return err
	})
	return body, size, err
}

// List implements object.Service.
func (l *Link) List(ctx context.Context, folder string) (entries []object.Entry, err error) {
	err = l.pass("list", folder, func() (err error) {
		entries, err = l.to.List(ctx, folder)
		return err
	})
	return entries, err
}

// Delete implements object.Service.
func (l *Link) Delete(ctx context.Context, key string) error {
	return l.pass("delete", key, func() error { return l.to.Delete(ctx, key) })
}
