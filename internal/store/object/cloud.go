package object

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // azblob://
	_ "gocloud.dev/blob/s3blob"    // s3://
	"gocloud.dev/gcerrors"
)

// cloud is an object store.
type cloud struct{ bucket *blob.Bucket }

var errNoBucket = errors.New("there is no such bucket or container")

// keepConnections spares parallel requests a new connection each.
var keepConnections = sync.OnceFunc(func() {
	blob.DefaultURLMux().SetOptions(&blob.URLOpenerOptions{ConfigureHTTPTransport: func(_ string, t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = 4*Parallel, 4*Parallel
	}})
})

func openCloud(ctx context.Context, u url.URL) (Service, error) {
	keepConnections()
	query := u.Query()
	if u.Scheme == "s3" && cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")) != "" {
		suitOtherServers(query)
	}
	prefix := strings.Trim(u.Path, "/")
	u.Path, u.RawQuery = "", query.Encode()
	bucket, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, err
	}
	if prefix != "" {
		bucket = blob.PrefixedBucket(bucket, prefix+"/")
	}
	return cloud{bucket}, nil
}

// suitOtherServers gives an S3 server that is not Amazon's the settings that most need, unless the URL says otherwise.
func suitOtherServers(query url.Values) {
	for name, value := range map[string]string{
		"use_path_style":               "true",
		"region":                       cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		"request_checksum_calculation": "when_required",
		"response_checksum_validation": "when_required",
	} {
		if !query.Has(name) {
			query.Set(name, value)
		}
	}
}

func (c cloud) Put(ctx context.Context, key string, body *io.SectionReader, exclusive bool) error {
	options := &blob.WriterOptions{ContentType: "application/octet-stream", IfNotExist: exclusive, MaxConcurrency: 4}
	if body.Size() > 1<<20 {
		options.BufferSize = 8 << 20
	}
	return ofBucket(c.bucket.Upload(ctx, key, body, options))
}

func (c cloud) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, int64, error) {
	body, err := c.bucket.NewRangeReader(ctx, key, offset, length, nil)
	if err != nil {
		return nil, 0, ofObject(err)
	}
	return body, body.Size(), nil
}

func (c cloud) List(ctx context.Context, folder string) (entries []Entry, _ error) {
	for objects := c.bucket.List(&blob.ListOptions{Prefix: folder}); ; {
		next, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, ofBucket(err)
		}
		entries = append(entries, Entry{strings.TrimPrefix(next.Key, folder), next.Size})
	}
}

func (c cloud) Delete(ctx context.Context, key string) error {
	return ofObject(c.bucket.Delete(ctx, key))
}

// ofObject translates the error of a request for an object.
func ofObject(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok { // which Azure's driver takes for a missing object
		return err
	}
	switch gcerrors.Code(err) {
	case gcerrors.NotFound:
		return fs.ErrNotExist
	case gcerrors.FailedPrecondition:
		return fs.ErrExist
	case gcerrors.PermissionDenied:
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	default:
		return err
	}
}

// ofBucket translates the error of a request for which only the bucket need exist.
func ofBucket(err error) error {
	err = ofObject(err)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoBucket
	}
	return err
}
