package blob

import (
	"context"
	"errors"
	"io"

	"mppd/internal/store/diskcache"
	"mppd/internal/store/object"
	"mppd/internal/store/vfs"
)

// DataFolder is where shared storage has the data files.
const DataFolder = "data/"

// Key returns that of a data file in shared storage.
func Key(number uint64) string { return DataFolder + Name(number, DataSuffix) }

// OpenShared opens the data files at a storage URL for a process that never deletes or commits. Its cache, of so
// many bytes or by default half of the free disk, and its spill files go in dir. The caller must close the folder.
func OpenShared(ctx context.Context, url, dir string, cacheBytes int64) (*Folder, error) {
	bucket, err := object.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	return Shared(bucket, vfs.Scratch(dir), cacheBytes, func(uint64) {})
}

// Shared is OpenShared for a bucket. Removing a file only passes its number to discard.
func Shared(bucket *object.Bucket, scratch vfs.FS, cacheBytes int64, discard func(number uint64)) (*Folder, error) {
	f := &Folder{fs: scratch}
	disk, err := f.TempFile()
	if err != nil {
		return nil, err
	}
	if cacheBytes == 0 {
		cacheBytes = scratch.Space().Free / 2
	}
	f.backend = &shared{bucket: bucket, cache: diskcache.New(bucket, disk, cacheBytes), tempFile: f.TempFile, discard: discard}
	return f, nil
}

// shared keeps the data files in a bucket.
type shared struct {
	bucket   *object.Bucket
	cache    *diskcache.Cache
	tempFile func() (vfs.File, error)
	discard  func(number uint64)
}

func (s *shared) Open(number uint64) (File, error) { return sharedFile{s.cache, Key(number)}, nil }

func (s *shared) Evict(number uint64) { s.cache.Evict(Key(number)) }

func (s *shared) Remove(number uint64) error {
	s.Evict(number)
	s.discard(number)
	return nil
}

func (s *shared) Close() error { return s.cache.Close() }

type sharedFile struct {
	cache *diskcache.Cache
	key   string
}

func (f sharedFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.cache.ReadAt(f.key, p, offset)
}

func (f sharedFile) Size() (int64, error) { return f.cache.Size(f.key) }

func (sharedFile) Close() error { return nil }

// Create writes to the local disk first, so that an upload which fails can start again.
func (s *shared) Create(number uint64) (Sink, error) {
	file, err := s.tempFile()
	if err != nil {
		return nil, err
	}
	return sharedSink{io.NewOffsetWriter(file, 0), file, s, Key(number)}, nil
}

type sharedSink struct {
	io.Writer
	file vfs.File
	to   *shared
	key  string
}

func (s sharedSink) Finish() error {
	size, err := s.file.Size()
	if err == nil {
		err = s.to.bucket.Put(context.Background(), s.key, s.file, size)
	}
	if err == nil {
		s.to.cache.Add(s.key, s.file, size)
	}
	return errors.Join(err, s.file.Close())
}

func (s sharedSink) Abandon() { _ = s.file.Close() } // which frees it
