// Package cloud reaches Azure Blob Storage and S3.
//
// Each client is built from the credential that SQL gave, or from none. No
// code here loads an SDK's default configuration or credential chain, so the
// host's own identity, files and metadata service are never consulted.
package cloud

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"mppd/internal/data/sqlerr"
	"mppd/internal/dms/location"
)

const (
	// attempts is how often in a row a request may fail. The SDKs retry until a response starts, and ReadAt after that.
	attempts = 4
	// longestRead ends a request that has stalled. It is for at most a few MiB.
	longestRead = 2 * time.Minute
	partBytes   = 8 << 20
)

// client follows no redirect, which could take a signed request to a server that nobody named.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxIdleConnsPerHost: 32,
		IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 30 * time.Second, ResponseHeaderTimeout: time.Minute,
	},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// store is a location.Store over a bucket.
type store struct {
	*blob.Bucket
	address location.Address
	// answer returns the HTTP status and the service's code in an error, or zero if no response came.
	answer func(error) (status int, code string)
	advice string // for when access is refused
}

var query = regexp.MustCompile(`\?[^\s"]*`)

// explain makes a SQL error. It leaves out what the SDK says of a response, which may quote a signature.
func (s *store) explain(ctx context.Context, path string, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	name := s.address.Name(path)
	switch status, code := s.answer(err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "%s refused access to %q (%d %s)", s.address.Service, name, status, code).Hint("%s", s.advice)
	case status == http.StatusNotFound || status == 0 && gcerrors.Code(err) == gcerrors.NotFound:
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
func (s *store) List(ctx context.Context, path string, _ func(string) bool) (files []location.Entry, _ error) {
	exists, prefix := path == "", ""
	if path != "" {
		// A signature for one file allows no listing, so the file is tried first.
		about, err := s.Attributes(ctx, path)
		if err == nil && about.Size > 0 {
			return []location.Entry{{Path: path, Size: about.Size}}, nil
		}
		if status, _ := s.answer(err); err != nil && status/100 != 4 && gcerrors.Code(err) != gcerrors.NotFound {
			return nil, s.explain(ctx, path, err)
		}
		exists, prefix = err == nil, path+"/"
	}
	for objects := s.Bucket.List(&blob.ListOptions{Prefix: prefix}); ; exists = true {
		switch object, err := objects.Next(ctx); {
		case isEnd(err) && exists:
			return files, nil
		case isEnd(err):
			return nil, location.NotFound(s.address.Name(path))
		case err != nil:
			return nil, s.explain(ctx, path, err)
		case object.Size > 0:
			files = append(files, location.Entry{Path: object.Key, Size: object.Size})
		}
	}
}

// isEnd tells the end of a listing from a failure that wraps io.EOF, as a closed connection does.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

func (s *store) Open(ctx context.Context, file location.Entry) (location.Reader, error) {
	return &object{store: s, ctx: ctx, Entry: file}, nil
}

// An object is read by ranges.
type object struct {
	store *store
	ctx   context.Context
	location.Entry
	modified atomic.Int64 // as the first read found it
}

var errChanged = errors.New("it changed while it was being read")

// ReadAt goes on from where it was if a connection is cut.
func (o *object) ReadAt(p []byte, offset int64) (n int, _ error) {
	want := int(min(int64(len(p)), max(o.Size-offset, 0)))
	for failures := 0; n < want; {
		read, started, err := o.readRange(p[n:want], offset+int64(n))
		if n, failures = n+read, failures+1; read > 0 {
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
	body, err := o.store.NewRangeReader(ctx, o.Path, offset, int64(len(p)), nil)
	if err != nil {
		return 0, false, err
	}
	defer func() { _ = body.Close() }()
	modified := body.ModTime().Unix()
	if o.modified.CompareAndSwap(0, modified); body.Size() != o.Size || o.modified.Load() != modified {
		return 0, false, errChanged
	}
	n, err = io.ReadFull(body, p)
	return n, true, err
}

func (*object) Close() error { return nil }

func (s *store) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	w, err := s.NewWriter(ctx, path, &blob.WriterOptions{ContentType: "application/octet-stream", BufferSize: partBytes, MaxConcurrency: 2})
	return upload{w, func(err error) error { return s.explain(ctx, path, err) }}, s.explain(ctx, path, err)
}

type upload struct {
	to      *blob.Writer
	explain func(error) error
}

func (u upload) Write(p []byte) (int, error) {
	n, err := u.to.Write(p)
	return n, u.explain(err)
}

func (u upload) Close() error { return u.explain(u.to.Close()) }

func (s *store) Remove(ctx context.Context, path string) error {
	return s.explain(ctx, path, s.Delete(ctx, path))
}
