// Package hdfs reaches Hadoop's file system, with simple authentication.
//
// The client is told the NameNode and the user. It reads no Hadoop configuration and no Kerberos ticket of the host.
package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
)

// anonymous is the user of a data source with no credential.
const anonymous = "mppd"

type store struct {
	*hdfs.Client
	address location.Address
}

// Connect is the location.Connector of HDFS.
func Connect(ctx context.Context, a location.Address) (location.Store, error) {
	// The client takes no context, so a statement that ends cuts its connections.
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &connection{conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
	}
	client, err := hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{a.Host}, User: cmp.Or(a.Identity, anonymous), NamenodeDialFunc: dial, DatanodeDialFunc: dial,
	})
	s := &store{client, a}
	return s, s.explain("", err)
}

type connection struct {
	net.Conn
	forget func() bool
}

func (c *connection) Close() error {
	c.forget()
	return c.Conn.Close()
}

func (s *store) explain(name string, err error) error {
	name = s.address.Name(name)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return location.NotFound(name)
	case errors.Is(err, fs.ErrPermission):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "HDFS refused access to %q", name).Hint("The user is the IDENTITY of the credential.")
	}
	return sqlerr.New(sqlerr.IOError, "cannot use %q: %v", name, err)
}

func (s *store) List(_ context.Context, name string, skip func(string) bool) ([]location.Entry, error) {
	name = strings.TrimSuffix(name, "/")
	info, err := s.Stat("/" + name)
	if err != nil {
		return nil, s.explain(name, err)
	}
	return s.walk(nil, name, info, skip)
}

func (s *store) walk(files []location.Entry, name string, info fs.FileInfo, skip func(string) bool) ([]location.Entry, error) {
	if !info.IsDir() {
		return append(files, location.Entry{Path: name, Size: info.Size(), Version: versionOf(info)}), nil
	}
	children, err := s.ReadDir("/" + name)
	err = s.explain(name, err)
	for _, child := range children {
		if err == nil && !skip(child.Name()) {
			files, err = s.walk(files, path.Join(name, child.Name()), child, skip)
		}
	}
	return files, err
}

func (s *store) Open(_ context.Context, entry location.Entry) (location.Reader, error) {
	opened, err := s.Client.Open("/" + entry.Path)
	if err == nil && entry.Version != "" && versionOf(opened.Stat()) != entry.Version {
		return nil, errors.Join(location.Changed(s.address.Name(entry.Path)), opened.Close())
	}
	return &reader{store: s, name: entry.Path, file: opened}, s.explain(entry.Path, err)
}

// versionOf rests on this: a file in HDFS only grows, or is replaced by a new one.
func versionOf(info fs.FileInfo) string {
	status, _ := info.Sys().(*hdfs.FileStatus)
	return fmt.Sprint(status.GetFileId(), info.Size(), info.ModTime().UnixMilli())
}

// A reader takes turns, as the client's has one position.
type reader struct {
	store *store
	name  string
	mu    sync.Mutex
	file  *hdfs.FileReader
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, r.store.explain(r.name, err)
}

func (r *reader) Close() error { return r.file.Close() }

// Create writes under a hidden name, so that no reader finds half a file.
func (s *store) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	if err := s.MkdirAll(path.Dir("/"+name), 0o755); err != nil {
		return nil, s.explain(name, err)
	}
	file, err := s.Client.Create(location.Unfinished("/" + name))
	return &writer{s, ctx, name, file}, s.explain(name, err)
}

type writer struct {
	store *store
	ctx   context.Context
	name  string
	file  *hdfs.FileWriter
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, w.store.explain(w.name, err)
}

func (w *writer) Close() error {
	const pause, patience = 50 * time.Millisecond, time.Minute
	err := w.file.Close()
	for waited := time.Duration(0); hdfs.IsErrReplicating(err) && waited < patience && w.ctx.Err() == nil; waited += pause {
		time.Sleep(pause)
		err = w.file.Close()
	}
	unfinished := location.Unfinished("/" + w.name)
	if err = cmp.Or(w.ctx.Err(), err); err != nil {
		_ = w.store.Client.Remove(unfinished) // it is hidden, and the first error is the one to report
		return w.store.explain(w.name, err)
	}
	return w.store.explain(w.name, w.store.Rename(unfinished, "/"+w.name))
}

func (s *store) Remove(_ context.Context, name string) error {
	_ = s.Client.Remove(location.Unfinished("/" + name)) // which a writer leaves if its connection is cut
	return s.explain(name, s.Client.Remove("/"+name))
}
