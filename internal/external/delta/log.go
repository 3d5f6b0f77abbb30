// Package delta reads and writes the logs of Delta Lake tables, by the Delta Transaction Log Protocol.
//
// A table's folder _delta_log has a file of actions for each version, and now and then a checkpoint that sums them up:
//
//	00000000000000000007.json                                       a commit
//	00000000000000000010.checkpoint.parquet                         a checkpoint
//	00000000000000000020.checkpoint.0000000001.0000000003.parquet   one part of three
//	00000000000000000030.checkpoint.UUID.json or .parquet           one whose files may be listed in sidecars
//
// A version is its latest whole checkpoint, and then each commit after that.
package delta

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"sort"
	"strconv"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/schema"
)

// Format is the table.Format of Delta Lake.
type Format struct{}

const logFolder = "_delta_log"

var logName = regexp.MustCompile(`^(\d{20})\.(?:(json)|checkpoint(?:\.\d{10}\.(\d{10})|\.([0-9a-fA-F-]{36}))?\.(?:parquet|json))$`)

// A log is the files of a table's versions.
type log struct {
	*table.Folder
	commits     map[int64]location.Entry
	checkpoints map[checkpoint][]location.Entry
	latest      int64
}

type checkpoint struct {
	version int64
	parts   int
	uuid    string
}

func listLog(folder *table.Folder) (*log, error) {
	entries, err := folder.List(logFolder)
	if err != nil {
		return nil, err
	}
	l := &log{Folder: folder, commits: map[int64]location.Entry{}, checkpoints: map[checkpoint][]location.Entry{}, latest: -1}
	for _, e := range entries {
		name := logName.FindStringSubmatch(path.Base(e.Path))
		if name == nil {
			continue
		}
		version, err := strconv.ParseInt(name[1], 10, 63)
		if err != nil {
			return nil, folder.Damaged("its log has the version %s", name[1])
		}
		l.latest = max(l.latest, version)
		if name[2] != "" {
			l.commits[version] = e
		} else if e.Size > 0 {
			parts, _ := strconv.Atoi(cmp.Or(name[3], "1")) // it is ten digits
			key := checkpoint{version, parts, name[4]}
			l.checkpoints[key] = append(l.checkpoints[key], e)
		}
	}
	if l.latest < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFile, "there is no Delta table at %q", folder.Name()).Hint("Name the folder that holds %s.", logFolder)
	}
	return l, nil
}

// Find implements table.Format.
func (Format) Find(folder *table.Folder, asOf schema.AsOf) (*table.Version, error) {
	l, err := listLog(folder)
	if err != nil {
		return nil, err
	}
	version, err := l.versionOf(asOf)
	if err != nil {
		return nil, err
	}
	start := l.checkpointFor(version)
	parts := l.checkpoints[start]
	var commits []location.Entry
	for v := start.version + 1; v <= version; v++ {
		commit, ok := l.commits[v]
		if !ok {
			return nil, sqlerr.New(sqlerr.UndefinedFile, "version %d of the table at %q cannot be read, as its log lacks version %d", version, l.Name(), v).
				Hint("Old versions are removed from a log after a while.")
		}
		commits = append(commits, commit)
	}
	return &table.Version{Entries: slices.Concat(parts, commits), Read: func() (*table.Snapshot, error) { return replay(folder, parts, commits) }}, nil
}

// checkpointFor returns the latest that is whole and not past a version, or else one of version -1.
func (l *log) checkpointFor(version int64) checkpoint {
	best := checkpoint{version: -1}
	for c, parts := range l.checkpoints {
		isBetter := cmp.Or(cmp.Compare(c.version, best.version), cmp.Compare(c.parts, best.parts), cmp.Compare(c.uuid, best.uuid)) > 0
		if c.version <= version && len(parts) == c.parts && isBetter {
			best = c
		}
	}
	return best
}

func (l *log) versionOf(asOf schema.AsOf) (int64, error) {
	switch {
	case asOf.Timestamp != "":
		return l.versionAt(asOf)
	case asOf.Version == "":
		return l.latest, nil
	}
	version, err := strconv.ParseInt(asOf.Version, 10, 64)
	if err != nil || version < 0 || version > l.latest {
		return 0, sqlerr.New(sqlerr.InvalidParameter, "the table at %q has no version %s", l.Name(), asOf.Version).Hint("Its latest is %d.", l.latest)
	}
	return version, nil
}

// versionAt goes by the times that commits give themselves, which unlike those of their files survive a copy.
func (l *log) versionAt(asOf schema.AsOf) (int64, error) {
	moment, err := table.Time(asOf)
	versions := slices.Sorted(maps.Keys(l.commits))
	after := sort.Search(len(versions), func(i int) bool {
		var committed int64
		if err == nil {
			committed, err = l.timeOf(versions[i])
		}
		return committed > moment.UnixMilli()
	})
	switch {
	case err != nil:
		return 0, err
	case after == 0:
		return 0, sqlerr.New(sqlerr.InvalidParameter, "the table at %q has no version as old as %s", l.Name(), asOf.Timestamp)
	}
	return versions[after-1], nil
}

func (l *log) timeOf(version int64) (millis int64, err error) {
	err = l.Read(l.commits[version], func(data []byte) error {
		actions, err := parseActions(data)
		for _, a := range actions {
			if a.CommitInfo != nil {
				millis = cmp.Or(a.CommitInfo.InCommitTimestamp, a.CommitInfo.Timestamp)
			}
		}
		return err
	})
	if err == nil && millis == 0 {
		err = sqlerr.New(sqlerr.InvalidParameter, "version %d of the table at %q does not give its time", version, l.Name()).Hint("Use VERSION_AS_OF.")
	}
	return millis, err
}
