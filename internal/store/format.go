package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

// FormatVersion is the version of the files that this build writes.
const FormatVersion = 2

const (
	formatFile       = "format.json"
	checkpointSuffix = ".manifest"
	format1Suffix    = ".checkpoint" // named apart, so that an upgrade can have both
	logSuffix        = ".log"
	orphanSuffix     = ".orphan"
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

// numbered lists, in order, the numbers of the files with a suffix.
func numbered(names []string, suffix string) (numbers []uint64) {
	for _, name := range names {
		if digits, ok := strings.CutSuffix(name, suffix); ok {
			if n, err := strconv.ParseUint(digits, 10, 64); err == nil && name == blob.Name(n, suffix) {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}

var errMissing = errors.New("it is missing")

// readFile reads a file that the store cannot do without.
func readFile(folder vfs.FS, name string) ([]byte, error) {
	data, err := vfs.ReadFile(folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, blob.Corrupt(name, errMissing)
	}
	return data, err
}

// Exists reports whether a folder with these files holds a store, or what is left of one.
func Exists(names []string) bool {
	has := func(suffix string) bool { return numbered(names, suffix) != nil }
	return slices.Contains(names, formatFile) || has(checkpointSuffix) || has(format1Suffix) || has(logSuffix) || has(blob.DataSuffix)
}

func readFormat(folder vfs.FS) (f format, err error) {
	text, err := readFile(folder, formatFile)
	if err != nil {
		return f, err
	}
	return parseFormat(text)
}

func parseFormat(text []byte) (f format, _ error) {
	switch err := json.Unmarshal(text, &f); {
	case err != nil:
		return f, blob.Corrupt(formatFile, err)
	case f.Version > FormatVersion:
		return f, fmt.Errorf("%s has format version %d, and this build reads up to %d: run a newer mppd", formatFile, f.Version, FormatVersion)
	case f.Checksum != f.checksum():
		return f, blob.Corrupt(formatFile, segment.ErrChecksum)
	}
	return f, nil
}

// writeFormat makes a folder a store of the current version. The control file comes first, so that no such store lacks one.
func writeFormat(folder vfs.FS, distributions int, c control) error {
	text, err := formatText(distributions)
	if err != nil {
		return err
	}
	if err := vfs.WriteFile(folder, controlFile, c.encode()); err != nil {
		return err
	}
	return vfs.WriteFile(folder, formatFile, text)
}

func (o Options) newDistributions() int { return cmp.Or(o.Distributions, o.DefaultDistributions) }

func (o Options) checkDistributions(has int) error {
	if o.Distributions != 0 && o.Distributions != has {
		return fmt.Errorf("the warehouse has %d distributions, and that number never changes; leave out --distributions", has)
	}
	return nil
}
