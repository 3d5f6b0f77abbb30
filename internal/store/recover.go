package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

// FormatVersion is the version of the files that this build writes.
const FormatVersion = 1

const (
	formatFile       = "format.json"
	checkpointSuffix = ".checkpoint"
	logSuffix        = ".log"
	dataSuffix       = ".data"
	spillSuffix      = ".spill"
	// leastLog is the size below which a log is not worth a checkpoint.
	leastLog = 8 << 20
)

type format struct {
	Version       int    `json:"version"`
	Distributions int    `json:"distributions"`
	Checksum      uint32 `json:"checksum"`
}

// checksum guards the number of distributions: with another, joins would silently miss rows.
func (f format) checksum() uint32 {
	return crc32.ChecksumIEEE(fmt.Append(nil, f.Version, f.Distributions))
}

func formatText(distributions int) ([]byte, error) {
	f := format{Version: FormatVersion, Distributions: distributions}
	f.Checksum = f.checksum()
	text, err := json.Marshal(f)
	return append(text, '\n'), err
}

func fileName(number uint64, suffix string) string { return fmt.Sprintf("%08d%s", number, suffix) }

// numbered lists, in order, the numbers of the files with a suffix.
func numbered(names []string, suffix string) (numbers []uint64) {
	for _, name := range names {
		if digits, ok := strings.CutSuffix(name, suffix); ok {
			if n, err := strconv.ParseUint(digits, 10, 64); err == nil && name == fileName(n, suffix) {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}

func corrupt(file string, cause error) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %s of the data directory is damaged: %v", file, cause)
}

// Open recovers the store in a folder, or makes one there.
func Open(folder vfs.FS, options Options) (*Store, error) {
	s := &Store{fs: folder, options: options, wake: make(chan struct{}, 1)}
	s.mover.untidy = map[schema.ID]chore{}
	s.cache.limit, s.cache.queries = options.Budget, options.Memory
	options.Memory.OnGrowth = s.trimCache
	names, err := folder.List()
	if err != nil {
		return nil, err
	}
	if err := s.load(names); err != nil {
		return nil, err
	}
	changes := s.Latest().asChanges()
	s.files.update(0, segmentsOf(changes, AddSegment), nil)
	s.measureFiles()
	// Starting from a fresh checkpoint leaves a torn record behind for good.
	if err := s.checkpoint(); err != nil {
		return nil, err
	}
	if err := s.removeOrphans(names); err != nil {
		return nil, errors.Join(err, s.log.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.background.Go(func() { s.maintain(ctx) })
	return s, nil
}

// load finds the latest snapshot.
func (s *Store) load(names []string) (err error) {
	s.latest.Store(emptySnapshot())
	if s.distributions, err = s.readFormat(names); err != nil {
		return err
	}
	return s.replay(names)
}

// Exists reports whether a folder with these files holds a store, or what is left of one.
func Exists(names []string) bool {
	return slices.Contains(names, formatFile) || numbered(names, logSuffix) != nil || numbered(names, dataSuffix) != nil
}

func (s *Store) readFormat(names []string) (distributions int, err error) {
	text, err := vfs.ReadFile(s.fs, formatFile)
	if !Exists(names) {
		if text, err = formatText(s.options.Distributions); err == nil {
			err = vfs.WriteFile(s.fs, formatFile, text)
		}
	}
	if err != nil {
		return 0, err
	}
	var f format
	switch err := json.Unmarshal(text, &f); {
	case err != nil:
		return 0, corrupt(formatFile, err)
	case f.Version > FormatVersion:
		return 0, fmt.Errorf("%s has format version %d, and this build reads up to %d: run a newer mppd", formatFile, f.Version, FormatVersion)
	case f.Checksum != f.checksum():
		return 0, corrupt(formatFile, segment.ErrChecksum)
	}
	return f.Distributions, nil
}

func (s *Store) replay(names []string) error {
	logs, checkpoints := numbered(names, logSuffix), numbered(names, checkpointSuffix)
	first := uint64(1)
	if checkpoints != nil {
		first = slices.Max(checkpoints)
		if err := s.replayFile(fileName(first, checkpointSuffix), true); err != nil {
			return err
		}
	}
	// There is no gap from the checkpoint's log to the last one, unless a file has been lost.
	for n := first; n <= slices.Max(slices.Concat(logs, checkpoints, []uint64{0})); n++ {
		if err := s.replayFile(fileName(n, logSuffix), false); err != nil {
			return err
		}
		s.generation = n
	}
	return nil
}

func (s *Store) replayFile(name string, whole bool) error {
	data, err := vfs.ReadFile(s.fs, name)
	if err != nil {
		return err
	}
	end, err := wal.Records(data, func(payload []byte) error {
		last, changes, err := readRecord(payload)
		if err == nil {
			s.lastID.Store(max(last.id, s.lastID.Load()))
			s.lastNumber.Store(max(last.number, s.lastNumber.Load()))
			s.latest.Store(s.Latest().With(changes))
		}
		return err
	})
	if err == nil && whole && (end == 0 || end < len(data)) {
		err = wal.ErrDamaged
	}
	if err != nil {
		return corrupt(name, err)
	}
	return nil
}

func (s *Store) removeOrphans(names []string) (err error) {
	for _, n := range numbered(names, dataSuffix) {
		if s.files.usage[n].live == 0 {
			err = errors.Join(err, s.fs.Remove(fileName(n, dataSuffix)))
		}
	}
	for _, suffix := range []string{checkpointSuffix + vfs.TemporarySuffix, spillSuffix} {
		for _, n := range numbered(names, suffix) {
			err = errors.Join(err, s.fs.Remove(fileName(n, suffix)))
		}
	}
	return err
}

func (s *Store) checkpointIfDue() error {
	s.logMu.Lock()
	due := s.log.Size() > s.checkpointAt.Load()
	s.logMu.Unlock()
	if !due {
		return nil
	}
	return s.checkpoint()
}

// checkpoint starts a new log, and replaces all before it with one file. The
// next is due when the log has grown as large, so its cost per commit is constant.
func (s *Store) checkpoint() error {
	snapshot, generation, err := s.startLog()
	if err != nil {
		return err
	}
	record, err := appendRecord(nil, s.counters(), snapshot.asChanges())
	if err != nil {
		return err
	}
	s.checkpointAt.Store(max(int64(len(record)), leastLog))
	if err := vfs.WriteFile(s.fs, fileName(generation, checkpointSuffix), wal.AppendRecord(nil, record)); err != nil {
		return err
	}
	names, err := s.fs.List()
	for _, suffix := range []string{checkpointSuffix, logSuffix} {
		for _, n := range numbered(names, suffix) {
			if n < generation {
				err = errors.Join(err, s.fs.Remove(fileName(n, suffix)))
			}
		}
	}
	return err
}

// startLog returns the snapshot that the new log follows.
func (s *Store) startLog() (*Snapshot, uint64, error) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	old := s.log
	if old != nil {
		if err := old.Clean(); err != nil {
			return nil, 0, err
		}
	}
	log, err := wal.Create(s.fs, fileName(s.generation+1, logSuffix))
	if err != nil {
		return nil, 0, err
	}
	if s.log, s.generation = log, s.generation+1; old != nil {
		err = old.Close()
	}
	return s.Latest(), s.generation, err
}
