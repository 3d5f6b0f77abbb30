// Package cloud reaches Azure Blob Storage and S3.
//
// Each client is built from the credential that SQL gave, or from none. No
// code here loads an SDK's default configuration or credential chain, so the
// host's own identity, files and metadata service are never consulted.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
)

const (
	// attempts is how often in a row a request may fail. The SDKs retry until a response starts, and ReadAt after that.
	attempts = 4
	// longestRead ends a request that has stalled. It is for at most a few MiB.
	longestRead = 2 * time.Minute
)

// client follows no redirect, which could take a signed request to a server that nobody named.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxIdleConnsPerHost: 32,
		IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 30 * time.Second, ResponseHeaderTimeout: time.Minute,
	},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A bucket is one service's requests. It passes keys on as they are, and errors as its SDK gives them.
type bucket interface {
	stat(ctx context.Context, key string) (location.Entry, error)
	list(ctx context.Context, prefix string) ([]location.Entry, error)
	get(ctx context.Context, key string, offset, length int64) (download, error)
	put(ctx context.Context, key string, data []byte) error
	startMultipart(ctx context.Context, key string) (multipart, error)
	remove(ctx context.Context, key string) error
	// answer returns the HTTP status and the service's code in an error, or zero if no response came.
	answer(err error) (status int, code string)
}

// A download is the response to a request for a range.
type download struct {
	io.ReadCloser
	contentRange, etag string
}

// store is a location.Store over a bucket.
type store struct {
	bucket  bucket
	address location.Address
	advice  string // for when access is refused
}

var query = regexp.MustCompile(`\?[^\s"]*`)

// explain makes a SQL error. It leaves out what the SDK says of a response, which may quote a signature.
func (s *store) explain(ctx context.Context, path string, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	name := s.address.Name(path)
	switch status, code := s.bucket.answer(err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "%s refused access to %q (%d %s)", s.address.Service, name, status, code).Hint("%s", s.advice)
	case status == http.StatusNotFound:
		return location.NotFound(name).Hint("If the container is private: %s", s.advice)
	case status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed":
		return sqlerr.New(sqlerr.IOError, "%q is in another region", name).Hint("Give REGION.")
	case status >= http.StatusMultipleChoices:
		return sqlerr.New(sqlerr.IOError, "%s answered %d %s for %q", s.address.Service, status, code, name)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return sqlerr.New(sqlerr.IOError, "cannot reach %q: %s", name, query.ReplaceAllString(err.Error(), ""))
}

// List leaves out empty objects, which cannot be told from the markers that stand for folders.
// An object and a folder may have the same name, and then only a final slash means the folder.
func (s *store) List(ctx context.Context, path string, _ func(string) bool) ([]location.Entry, error) {
	exists, prefix := path == "", path
	if path != "" && !strings.HasSuffix(path, "/") {
		// A signature for one file allows no listing, so the file is tried first.
		entry, err := s.bucket.stat(ctx, path)
		if err == nil && entry.Size > 0 {
			return []location.Entry{entry}, nil
		}
		if status, _ := s.bucket.answer(err); err != nil && status/100 != 4 {
			return nil, s.explain(ctx, path, err)
		}
		exists, prefix = err == nil, path+"/"
	}
	objects, err := s.bucket.list(ctx, prefix)
	switch {
	case err != nil:
		return nil, s.explain(ctx, path, err)
	case len(objects) == 0 && !exists:
		return nil, location.NotFound(s.address.Name(path))
	}
	return slices.DeleteFunc(objects, func(object location.Entry) bool { return object.Size == 0 }), nil
}

func (s *store) Open(ctx context.Context, file location.Entry) (location.Reader, error) {
	o := &object{store: s, ctx: ctx, Entry: file}
	if file.Version != "" {
		o.etag.Store(file.Version)
	}
	return o, nil
}

// An object is read by ranges.
type object struct {
	store *store
	ctx   context.Context
	location.Entry
	etag atomic.Value // the string that the listing had, or else the first read
}

var errChanged = errors.New("it changed while it was being read")

// ReadAt goes on from where it was if a connection is cut.
func (o *object) ReadAt(p []byte, offset int64) (n int, _ error) {
	want := int(min(int64(len(p)), max(o.Size-offset, 0)))
	for failures := 0; n < want; {
		read, started, err := o.readRange(p[n:want], offset+int64(n))
		n, failures = n+read, failures+1
		if read > 0 {
			failures = 0
		}
		if err != nil && (!started || failures == attempts) {
			return n, o.store.explain(o.ctx, o.Path, err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (o *object) readRange(p []byte, offset int64) (n int, started bool, err error) {
	ctx, cancel := context.WithTimeout(o.ctx, longestRead)
	defer cancel()
	body, err := o.store.bucket.get(ctx, o.Path, offset, int64(len(p)))
	if err != nil {
		return 0, false, err
	}
	defer func() { _ = body.Close() }()
	o.etag.CompareAndSwap(nil, versionOf(body.etag))
	isResized := body.contentRange != "" && !strings.HasSuffix(body.contentRange, fmt.Sprint("/", o.Size))
	if isResized || o.etag.Load() != versionOf(body.etag) {
		return 0, false, errChanged
	}
	if body.contentRange == "" && offset > 0 {
		return 0, false, errors.New("the server does not read by ranges")
	}
	n, err = io.ReadFull(body, p)
	return n, true, err
}

func (*object) Close() error { return nil }

func (s *store) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return &upload{store: s, ctx: ctx, key: path}, nil
}

func (s *store) Remove(ctx context.Context, path string) error {
	return s.explain(ctx, path, s.bucket.remove(ctx, path))
}

func (*store) Close() error { return nil }

// versionOf drops the quotes that some responses put around an entity tag.
func versionOf[T ~string](etag T) string { return strings.Trim(string(etag), `"`) }

// valueOf returns a field of a response, or zero if the service left it out.
func valueOf[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}
