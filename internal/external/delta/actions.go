package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"mppd/internal/external/location"
	"mppd/internal/external/table"
)

// An action is one line of a commit, or one row of a checkpoint. It has one of these.
type action struct {
	CommitInfo *commitInfo `json:"commitInfo,omitempty"`
	Protocol   *protocol   `json:"protocol,omitempty"`
	MetaData   *metaData   `json:"metaData,omitempty"`
	Add        *dataFile   `json:"add,omitempty"`
	Remove     *dataFile   `json:"remove,omitempty"`
	Sidecar    *sidecar    `json:"sidecar,omitempty"`
}

type commitInfo struct {
	Timestamp         int64  `json:"timestamp"`
	InCommitTimestamp int64  `json:"inCommitTimestamp,omitempty"`
	Operation         string `json:"operation"`
	EngineInfo        string `json:"engineInfo"`
}

type protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	MinWriterVersion int      `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitempty"`
	WriterFeatures   []string `json:"writerFeatures,omitempty"`
}

type metaData struct {
	ID               string            `json:"id"`
	Format           dataFormat        `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
	CreatedTime      int64             `json:"createdTime"`
}

type dataFormat struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options"`
}

type dataFile struct {
	Path             string            `json:"path"`
	PartitionValues  map[string]string `json:"partitionValues"` // empty for NULL
	Size             int64             `json:"size"`
	ModificationTime int64             `json:"modificationTime"`
	DataChange       bool              `json:"dataChange"`
	Stats            string            `json:"stats,omitempty"`
	StatsParsed      json.RawMessage   `json:"stats_parsed,omitempty"`
	DeletionVector   *deletionVector   `json:"deletionVector,omitempty"`
}

type deletionVector struct {
	StorageType    string `json:"storageType"`
	PathOrInlineDv string `json:"pathOrInlineDv"`
	Offset         int64  `json:"offset"`
	SizeInBytes    int64  `json:"sizeInBytes"`
}

type sidecar struct {
	Path string `json:"path"`
}

type statistics struct {
	NumRecords int64                      `json:"numRecords"`
	MinValues  map[string]json.RawMessage `json:"minValues"`
	MaxValues  map[string]json.RawMessage `json:"maxValues"`
	NullCount  map[string]json.RawMessage `json:"nullCount"`
}

func parseActions(data []byte) (actions []action, _ error) {
	for lines := json.NewDecoder(bytes.NewReader(data)); ; {
		var a action
		if err := lines.Decode(&a); errors.Is(err, io.EOF) {
			return actions, nil
		} else if err != nil {
			return nil, err
		}
		actions = append(actions, a)
	}
}

// A state is what the actions so far come to.
type state struct {
	*table.Folder
	protocol *protocol
	metaData *metaData
	files    map[fileKey]*dataFile
	sidecars []string
}

// A fileKey tells logical files apart: one data file may be added and removed with different deletion vectors.
type fileKey struct {
	path, vector string
	offset       int64
}

func (f *dataFile) key() fileKey {
	key := fileKey{path: f.Path}
	if decoded, err := url.PathUnescape(f.Path); err == nil { // writers differ in what they escape
		key.path = decoded
	}
	if v := f.DeletionVector; v != nil {
		key.vector, key.offset = v.StorageType+v.PathOrInlineDv, v.Offset
	}
	return key
}

func replay(folder *table.Folder, checkpoint, commits []location.Entry) (*table.Snapshot, error) {
	const sideBySide = 64
	s := &state{Folder: folder, files: map[fileKey]*dataFile{}}
	if err := s.readCheckpoint(checkpoint); err != nil {
		return nil, err
	}
	for some := range slices.Chunk(commits, sideBySide) {
		parsed, err := table.ReadEach(folder, some, func(_ int, data []byte) ([]action, error) { return parseActions(data) })
		if err != nil {
			return nil, err
		}
		for _, actions := range parsed {
			s.commit(actions)
		}
	}
	return s.snapshot()
}

// commit applies the actions of one version, whose order means nothing.
func (s *state) commit(actions []action) {
	for _, a := range actions {
		if a.Remove != nil {
			delete(s.files, a.Remove.key())
		}
	}
	for _, a := range actions {
		s.apply(a)
	}
}

func (s *state) apply(a action) {
	s.protocol, s.metaData = cmp.Or(a.Protocol, s.protocol), cmp.Or(a.MetaData, s.metaData)
	if a.Add != nil {
		s.files[a.Add.key()] = a.Add
	}
	if a.Sidecar != nil {
		s.sidecars = append(s.sidecars, a.Sidecar.Path)
	}
}

func (s *state) readCheckpoint(parts []location.Entry) error {
	for _, part := range parts {
		if err := s.readPart(part); err != nil {
			return err
		}
	}
	for _, name := range s.sidecars {
		at, err := s.pathOf(name, path.Join(logFolder, "_sidecars"))
		var part location.Entry
		if err == nil {
			part, err = s.Stat(at)
		}
		if err == nil {
			err = s.readPart(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readPart leaves out the removals of a checkpoint, which are only for those who delete old files.
func (s *state) readPart(part location.Entry) error {
	apply := func(lines []byte) error {
		actions, err := parseActions(lines)
		for _, a := range actions {
			s.apply(a)
		}
		return err
	}
	if path.Ext(part.Path) == ".json" {
		return s.Read(part, apply)
	}
	return s.ReadJSON(part, []string{"protocol", "metaData", "add", "sidecar"}, func(name string, value []byte) error {
		return apply(fmt.Appendf(nil, "{%q:%s}", name, value))
	})
}

// pathOf returns the path of a file that an action names by a URI, which may be relative to a subfolder.
func (s *state) pathOf(uri, subfolder string) (string, error) {
	name, err := url.PathUnescape(uri)
	scheme, _, _ := strings.Cut(uri, "/")
	switch {
	case err != nil || slices.Contains(strings.Split(name, "/"), ".."):
		return "", s.Damaged("it names the file %q", uri)
	case scheme == "" || strings.HasSuffix(scheme, ":"):
		return s.Resolve(name)
	}
	return s.Beneath(path.Join(subfolder, name)), nil
}
