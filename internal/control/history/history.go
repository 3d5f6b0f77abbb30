// Package history keeps what the server remembers of its own work across a restart.
//
// None of it is needed for a right answer, so it stays out of the log and out of backups. Each
// part is one gzip file of the data directory, which is replaced whole: when the server stops,
// and every so often while the part is changing. A file that cannot be read is left out with a warning.
package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"go.uber.org/zap"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/vfs"
)

// Suffix ends the name of each file.
const Suffix = ".history"

const (
	// largestPart is the bytes that a part may have, before compression.
	largestPart = 16 << 20
	// A part is saved after the shortest pause, or after pausePerWork times what its last save took if that is longer.
	shortestPause, pausePerWork = 5 * time.Second, 200
)

// Part is something that can be saved while it is in use.
type Part interface {
	// Changes returns a count that rises whenever there is something new to save.
	Changes() uint64
	// Save returns the latest of the part's contents, in at most so many bytes.
	Save(limit int) ([]byte, error)
	Load(saved []byte) error
}

// Keeper saves some parts until it is stopped.
type Keeper struct {
	folder vfs.FS
	log    *zap.Logger
	stop   context.CancelFunc
	saving sync.WaitGroup
}

// Keep loads each part from the file with its name, and starts saving it.
func Keep(folder vfs.FS, log *zap.Logger, parts map[string]Part) *Keeper {
	ctx, stop := context.WithCancel(context.Background())
	k := &Keeper{folder: folder, log: log, stop: stop}
	for name, part := range parts {
		file := name + Suffix
		if err := k.load(file, part); err != nil && !errors.Is(err, fs.ErrNotExist) {
			log.Warn("some history cannot be read, and is left out", zap.String("file", file), zap.Error(err))
		}
		loaded := part.Changes()
		k.saving.Go(func() { k.keep(ctx, file, part, loaded) })
	}
	return k
}

// Stop saves what has changed, for the last time.
func (k *Keeper) Stop() {
	k.stop()
	k.saving.Wait()
}

func (k *Keeper) keep(ctx context.Context, file string, part Part, saved uint64) {
	pause := shortestPause
	for stopping := false; !stopping; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			stopping = true
		}
		changes, start := part.Changes(), time.Now()
		if changes == saved {
			continue
		}
		data, err := pack(part)
		pause, saved = max(shortestPause, pausePerWork*time.Since(start)), changes
		if err == nil {
			err = vfs.WriteFile(k.folder, file, data)
		}
		if err != nil {
			k.log.Warn("some history could not be saved", zap.String("file", file), zap.Error(err))
		}
	}
}

func pack(part Part) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	data, err := part.Save(largestPart)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func (k *Keeper) load(file string, part Part) (err error) {
	defer sqlerr.Recover(&err)
	packed, err := vfs.ReadFile(k.folder, file)
	if err != nil {
		return err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(r, largestPart+1)) // the one more reaches the checksum
	if err != nil {
		return err
	}
	return part.Load(data)
}
