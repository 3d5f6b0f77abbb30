package external

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/external/location"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// nullFolder is the value that Hive, and every writer since, gives the folder of NULLs.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// folders yields the key and the value of each folder key=value between a location and one of its files.
func (f listedFile) folders(yield func(key string, value types.Value) bool) {
	unescaped := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
			return plain
		}
		return text
	}
	for name := range strings.SplitSeq(path.Dir(f.of.pattern.Within(f.Path)), "/") {
		key, text, ok := strings.Cut(name, "=")
		value := types.Value{Bytes: unescaped(text), Null: text == "" || text == nullFolder}
		if value.Null {
			value = types.Null
		}
		if ok && key != "" && !yield(unescaped(key), value) {
			return
		}
	}
}

// folderKeys returns the keys of all the files' folders, in the order that they first come.
func folderKeys(all []listedFile) (keys []string) {
	seen := map[string]bool{}
	for _, f := range all {
		for key := range f.folders {
			if folded := collate.FoldName(key); !seen[folded] {
				seen[folded], keys = true, append(keys, key)
			}
		}
	}
	return keys
}

// folderValue returns that of the innermost folder with a key, or NULL.
func (f listedFile) folderValue(name string) types.Value {
	found := types.Null
	for key, value := range f.folders {
		if collate.SameName(key, name) {
			found = value
		}
	}
	return found
}

// pathValue returns, as text, a column that comes from a file's path.
func (f listedFile) pathValue(files *plan.Files, c plan.FileColumn) types.Value {
	within := f.of.pattern.Within(f.Path)
	switch c.Path.Kind {
	case plan.FolderValue:
		return f.folderValue(c.Name)
	case plan.FileName:
		return types.Value{Bytes: path.Base(f.Path)}
	case plan.WildcardMatch:
		return types.Value{Bytes: f.of.pattern.Wildcard(within, c.Path.Wildcard)}
	}
	whole := f.Name
	if files.Source != "" && within != f.Path {
		whole = strings.TrimPrefix(location.FolderOf(files.Locations[f.location].URL), strings.TrimSuffix(files.Source, "/"))
		whole = strings.Trim(whole+"/"+within, "/")
	} else if files.Source != "" {
		whole = f.Path
	}
	return types.Value{Bytes: whole}
}

// folderColumns returns a column for each key that is not the name of one already.
func folderColumns(all []listedFile, stored []plan.FileColumn) (columns []plan.FileColumn) {
	for _, key := range folderKeys(all) {
		if slices.ContainsFunc(stored, func(c plan.FileColumn) bool { return collate.SameName(c.Name, key) }) {
			continue
		}
		var values []string
		for _, f := range all {
			if value := f.folderValue(key); !value.Null {
				values = append(values, value.Bytes)
			}
		}
		columns = append(columns, plan.FileColumn{Column: schema.Column{Name: key, Type: folderType(values)}, Path: &plan.PathPart{Kind: plan.FolderValue}})
	}
	return columns
}

// folderType is text unless every value is an integer or a date that would be written back just as it is.
func folderType(values []string) types.Type {
	isInteger := func(text string) bool {
		n, err := strconv.ParseInt(text, 10, 64)
		return err == nil && strconv.FormatInt(n, 10) == text
	}
	isDate := func(text string) bool {
		day, err := time.Parse(time.DateOnly, text)
		return err == nil && day.Year() > 0
	}
	switch {
	case len(values) > 0 && list.Every(values, isInteger):
		return types.BigInt
	case len(values) > 0 && list.Every(values, isDate):
		return types.Date
	}
	return types.Text
}

// findFolderColumns marks the declared columns that are keys of folders, and that the files do not store.
func (s *scanFiles) findFolderColumns(ctx context.Context) {
	keys := folderKeys(s.all)
	has := func(names []string, c plan.FileColumn) bool {
		return slices.ContainsFunc(names, func(name string) bool { return collate.SameName(name, c.Name) })
	}
	declared := slices.DeleteFunc(slices.Clone(s.files.Columns), func(c plan.FileColumn) bool { return c.Path != nil })
	if !slices.ContainsFunc(declared, func(c plan.FileColumn) bool { return has(keys, c) }) {
		return
	}
	fields := s.fieldNames(ctx)
	isByName := s.files.Match == plan.NamedFields || list.Every(declared, func(c plan.FileColumn) bool { return has(keys, c) || has(fields, c) })
	if !isByName && !slices.ContainsFunc(declared, func(c plan.FileColumn) bool { return c.Field >= len(fields) }) {
		return // the files have a field for every column
	}
	taken := 0
	for i := range s.files.Columns {
		switch c := &s.files.Columns[i]; {
		case c.Path == nil && has(keys, *c) && !has(fields, *c):
			c.Path, taken = &plan.PathPart{Kind: plan.FolderValue}, taken+1
		case !c.IsNumbered:
			c.Field -= taken
		}
	}
}

// fieldNames returns those of the first file that has any. For text, they are the fields of its header or first row.
func (s *scanFiles) fieldNames(ctx context.Context) (names []string) {
	const mostTried = 8
	source := s.Source(ctx, s.files)
	defer source.Close()
	for _, f := range s.all[:min(len(s.all), mostTried)] {
		if names, _ = source.FieldNames(f.split()); names != nil { // a file that cannot be read is for the scan to report, unless it is pruned
			break
		}
	}
	return names
}
