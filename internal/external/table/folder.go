package table

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mppd/internal/compute"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/filescan"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Folder is where a table lies, open for its metadata to be read.
type Folder struct {
	// Path is that of the folder, with no final slash, or of a file if the location names one.
	Path    string
	Scratch *vector.Arena

	ctx    context.Context
	place  *location.Place
	source *filescan.Source
}

// OpenFolder returns the one at a place, which is the only location of a source. The caller must close it.
func OpenFolder(ctx context.Context, place *location.Place, source *filescan.Source) *Folder {
	return &Folder{Path: strings.TrimSuffix(place.Path, "/"), Scratch: vector.NewArena(source.Memory), ctx: ctx, place: place, source: source}
}

// Close frees the folder's memory.
func (f *Folder) Close() { f.Scratch.Release() }

// Name returns the URL of the folder.
func (f *Folder) Name() string { return f.place.Name(f.Path) }

// Beneath returns the path of a name in the folder.
func (f *Folder) Beneath(name string) string { return path.Join(f.Path, name) }

// Damaged is the error for metadata that does not follow its specification.
func (f *Folder) Damaged(format string, args ...any) error {
	return sqlerr.New(sqlerr.BadCopyFormat, "the table at %q is damaged: %s", f.Name(), fmt.Sprintf(format, args...))
}

// Unsupported is the error for a table that needs some feature.
func (f *Folder) Unsupported(format string, args ...any) error {
	return sqlerr.Unsupported("%s, which the table at %q uses,", fmt.Sprintf(format, args...), f.Name())
}

// List returns the files that lie directly in a subfolder, or none if there is no such folder.
func (f *Folder) List(name string) ([]location.Entry, error) {
	folder := f.Beneath(name)
	entries, err := f.place.List(f.ctx, folder+"/", location.IsHidden)
	if err != nil && sqlerr.From(err).Code == sqlerr.UndefinedFile {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(e location.Entry) bool { return path.Dir(e.Path) != folder }), err
}

// Stat returns the file at a path.
func (f *Folder) Stat(path string) (location.Entry, error) { return f.place.Stat(f.ctx, path) }

// Resolve returns the path of a file that the metadata names by its URL. The credential is only for the table's own container.
func (f *Folder) Resolve(url string) (string, error) {
	if rest, ok := strings.CutPrefix(url, "file:"); ok { // Hadoop writes one slash after it, and others three
		url = "/" + strings.TrimLeft(rest, "/")
	}
	a, err := location.Parse(plan.Location{URL: url})
	if err != nil || !a.SharesContainer(f.place.Address) {
		return "", f.Unsupported("a file in another container, %q", plan.Location{URL: url})
	}
	return a.Path, nil
}

// Split returns the one for a file that the metadata names, which never changes once it is written.
// The stamp tells it from a file of the same name in a table that was here before.
func (f *Folder) Split(path string, size, stamp int64) compute.Split {
	return compute.Split{Name: f.place.Name(path), Path: path, Size: size, Version: fmt.Sprint(size, stamp), IsImmutable: true}
}

func (f *Folder) splitOf(e location.Entry) *compute.Split {
	return &compute.Split{Name: f.place.Name(e.Path), Path: e.Path, Size: e.Size, Version: e.Version}
}

// Read passes the bytes of a file to parse, which must not keep them. Goroutines may call it side by side.
func (f *Folder) Read(e location.Entry, parse func(data []byte) error) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	return f.source.Use(f.splitOf(e), func(file *format.File) error {
		const parsedGain = 4
		a := vector.NewArena(file.Memory)
		defer a.Release()
		data := file.Bytes(a, 0, file.Size)
		format.Charge(a, parsedGain*len(data))
		return parse(data)
	})
}

// ReadEach parses some files side by side, and returns the results in their order.
func ReadEach[T any](f *Folder, entries []location.Entry, parse func(i int, data []byte) (T, error)) ([]T, error) {
	results := make([]T, len(entries))
	var readers errgroup.Group
	readers.SetLimit(f.source.Concurrency(len(entries)))
	for i, e := range entries {
		readers.Go(func() error {
			return f.Read(e, func(data []byte) (err error) {
				results[i], err = parse(i, data)
				return err
			})
		})
	}
	return results, readers.Wait()
}

// ReadJSON passes to visit, as JSON, each value that is not NULL in some nested columns of a Parquet file.
func (f *Folder) ReadJSON(e location.Entry, names []string, visit func(name string, value []byte) error) error {
	var columns []plan.FileColumn
	for _, name := range names {
		column := schema.Column{Name: name, Type: types.Text}
		columns = append(columns, plan.FileColumn{Column: column, Stored: &plan.StoredField{Names: []string{name}}, Default: types.Null})
	}
	return f.source.ReadParquet(f.splitOf(e), columns, func(values []*vector.Vector) error {
		for i, v := range values {
			for row := range v.Len {
				if v.IsNull(row) {
					continue
				}
				if err := visit(names[i], v.Bytes(row)); err != nil {
					return err
				}
			}
		}
		return f.ctx.Err()
	})
}
