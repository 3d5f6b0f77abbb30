package location

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"mppd/internal/sql/plan"
)

// IsHidden reports whether a file or folder is one that jobs leave beside their output.
func IsHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// Pattern is a path, cut into the folder that it starts from and what it wants beneath that.
type Pattern struct {
	Folder string // with no final slash, or a file
	wanted *regexp.Regexp
	spelt  []*regexp.Regexp // the hidden names that it asks for
}

var anyPath = regexp.MustCompile("")

// FolderOf returns the Folder of the pattern of a path or a URL.
func FolderOf(path string) string {
	literals := plan.SplitAtWildcards(path)
	if len(literals) == 1 {
		return strings.TrimSuffix(literals[0], "/")
	}
	return literals[0][:max(strings.LastIndexByte(literals[0], '/'), 0)]
}

// PatternOf returns that of a path.
func PatternOf(path string) Pattern {
	p, literals := Pattern{Folder: FolderOf(path), wanted: anyPath}, plan.SplitAtWildcards(path)
	if len(literals) > 1 {
		literals[0] = literals[0][strings.LastIndexByte(literals[0], '/')+1:]
		p.wanted, p.spelt = compilePattern(literals)
	}
	return p
}

// Within returns the path of a file from the folder, which is empty if that is the file itself.
func (p Pattern) Within(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, p.Folder), "/")
}

// Wildcard returns what a *, counted from 1, stands for in a path from the folder.
func (p Pattern) Wildcard(within string, number int) string {
	if matches := p.wanted.FindStringSubmatch(within); number < len(matches) {
		return matches[number]
	}
	return ""
}

// Find lists the files that the place's path means, in order of path.
func (p *Place) Find(ctx context.Context) ([]Entry, error) {
	pattern := PatternOf(p.Path)
	skip := func(name string) bool {
		return IsHidden(name) && !slices.ContainsFunc(pattern.spelt, func(spelt *regexp.Regexp) bool { return spelt.MatchString(name) })
	}
	listed := pattern.Folder
	if listed != "" && (p.HasWildcard() || strings.HasSuffix(p.Path, "/")) {
		listed += "/" // not an object of the same name
	}
	files, err := p.List(ctx, listed, skip)
	files = slices.DeleteFunc(files, func(file Entry) bool {
		beneath := pattern.Within(file.Path)
		return isBackup(file.Path) || !pattern.wanted.MatchString(beneath) || slices.ContainsFunc(strings.Split(beneath, "/"), skip)
	})
	slices.SortFunc(files, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// HasWildcard reports whether the place's path is a pattern.
func (p *Place) HasWildcard() bool { return len(plan.SplitAtWildcards(p.Path)) > 1 }

// Beneath returns the path of a name in the place's folder.
func (p *Place) Beneath(name string) string {
	if folder := strings.TrimSuffix(plan.SplitAtWildcards(p.Path)[0], "/"); folder != "" {
		return folder + "/" + name
	}
	return name
}

// compilePattern returns what matches a file, or a file in a folder, that a pattern names.
func compilePattern(literals []string) (wanted *regexp.Regexp, hidden []*regexp.Regexp) {
	const anything = "((?s:.*?))"
	quoted := make([]string, len(literals))
	for i, literal := range literals {
		quoted[i] = regexp.QuoteMeta(literal)
	}
	pattern := strings.TrimSuffix(strings.Join(quoted, anything), "/")
	for name := range strings.SplitSeq(pattern, "/") {
		if IsHidden(strings.TrimPrefix(name, `\`)) {
			hidden = append(hidden, regexp.MustCompile("^"+name+"$"))
		}
	}
	return regexp.MustCompile("^" + pattern + "(/|$)"), hidden
}
