package object

import (
	"context"
	"errors"
	"fmt"
	"net/url"
)

// Open returns the bucket of an s3://, azblob:// or file:// URL. Credentials come from the environment, as is usual for each cloud.
func Open(ctx context.Context, address string) (*Bucket, error) {
	u, err := url.Parse(address)
	if err != nil || u.User != nil { // neither is shown, as it may hold a secret
		return nil, errors.New("the storage must be a URL without a user or password; credentials come from the environment")
	}
	name := (&url.URL{Scheme: u.Scheme, Opaque: u.Opaque, Host: u.Host, Path: u.Path}).String()
	var service Service
	switch {
	case u.Scheme == "file" && u.Host == "" && u.Path != "":
		service, err = openFolder(u.Path)
	case (u.Scheme == "s3" || u.Scheme == "azblob") && u.Host != "":
		service, err = openCloud(ctx, *u)
	default:
		err = errors.New("it must be s3://bucket/path, azblob://container/path or file:///absolute/path")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the storage %s: %w", name, err)
	}
	return New(name, service), nil
}

// LocalFolder returns the folder that a file:// URL names, or false for any other.
func LocalFolder(address string) (string, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "file" {
		return "", false
	}
	return u.Path, true
}
