package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mppd/internal/client/script"
	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dependency"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
)

// A unit is what is ordered and run: one statement or, where they may share variables or do not parse, a whole batch.
type unit struct {
	script.Batch
	// statement is the first, or nil if the batch does not parse.
	statement ast.Statement
	// subject is the statement, or the one within it, that decides its place.
	subject ast.Statement
	stage   stage
	// settings is the SET statements that came before it in its file.
	settings []script.Batch
	file     string // that was being read, which may have included the one that has the unit
}

var (
	preDeployment  = regexp.MustCompile(`(?i)pre[-_. ]?deploy`)
	postDeployment = regexp.MustCompile(`(?i)post[-_. ]?deploy`)
)

// Files lists the scripts under a folder, in order of path. It leaves out hidden files, and what Visual Studio builds.
func Files(folder string) (files []string, err error) {
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Clean(path) == filepath.Clean(folder) {
			return err
		}
		name := entry.Name()
		isHidden := strings.HasPrefix(name, ".")
		isBuilt := (name == "bin" || name == "obj") && filepath.Dir(path) == filepath.Clean(folder)
		if entry.IsDir() && (isHidden || isBuilt) {
			return filepath.SkipDir
		}
		if !entry.IsDir() && !isHidden && strings.EqualFold(filepath.Ext(name), ".sql") {
			files = append(files, path)
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no .sql files", folder)
	}
	return files, err
}

// Deployment is the statements of some files.
type Deployment struct {
	// Dialect is the session's.
	Dialect dialect.Dialect

	units []unit
	// included has the files that :r has read, which are not deployed a second time by themselves.
	included map[string]bool
	// These are of the file that is being read.
	settings []script.Batch
	current  dialect.Dialect
}

// Read adds files, with the variables of a reader.
func (d *Deployment) Read(reader *script.Reader, files []string) error {
	d.included = map[string]bool{}
	reader.OnInclude = func(path string) { d.included[absolute(path)] = true }
	for _, file := range files {
		d.settings, d.current = nil, d.Dialect
		reader.Run = func(batch script.Batch) error { return d.addBatch(batch, file) }
		if err := reader.ReadFile(file); err != nil {
			return err
		}
	}
	d.units = slices.DeleteFunc(d.units, func(u unit) bool { return d.included[absolute(u.file)] })
	return nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

func (d *Deployment) addBatch(batch script.Batch, file string) error {
	steps, err := parser.Script(batch.Text, d.current.Only())
	if err != nil { // which the server reports when its turn comes
		d.add(batch, nil, file)
		return nil //nolint:nilerr // see above
	}
	for _, step := range steps {
		switch step.Statement.(type) {
		case *ast.Begin, *ast.Commit, *ast.Rollback, *ast.Use:
			return fmt.Errorf("%s: a folder is deployed as one transaction in one database, so it cannot have this statement",
				batch.From(step.Offset(), len(batch.Text)).PlaceOf(1))
		}
	}
	if slices.ContainsFunc(steps, func(s *ast.Step) bool { return s.Declared != nil }) {
		d.add(batch, steps[0].Statement, file)
		return nil
	}
	for i, step := range steps {
		start, end := step.Offset(), len(batch.Text)
		if i+1 < len(steps) {
			end = steps[i+1].Offset()
		}
		d.add(batch.From(start, end), step.Statement, file)
	}
	return nil
}

func (d *Deployment) add(batch script.Batch, s ast.Statement, file string) {
	if set, ok := s.(*ast.Set); ok && set.From == nil {
		d.settings = append(slices.Clip(d.settings), batch)
		if chosen, ok := dialect.Lookup(set.Value); ok && strings.EqualFold(set.Names[0].Text, "dialect") {
			d.current = chosen
		}
		return
	}
	subject := d.subjectOf(s)
	u := unit{Batch: batch, statement: s, subject: subject, stage: stageOf(subject), settings: d.settings, file: file}
	switch name := filepath.Base(file); {
	case isDefinitionFile(name, subject):
	case preDeployment.MatchString(name):
		u.stage = before
	case postDeployment.MatchString(name):
		u.stage = after
	}
	if u.stage == drops && d.hasCreated(file, dependency.Names(subject)) {
		u.stage = others
	}
	d.units = append(d.units, u)
}

// hasCreated reports whether a file has so far created any of some objects, as a script does with a work table.
func (d *Deployment) hasCreated(file string, names []ast.Name) bool {
	for _, u := range slices.Backward(d.units) {
		if u.file != file {
			break
		}
		defined := definedBy(u.subject)
		if defined != nil && slices.ContainsFunc(names, func(name ast.Name) bool { return isSameObject(name, defined) }) {
			return true
		}
	}
	return false
}

func isSameObject(a, b ast.Name) bool {
	return collate.SameName(schemaOf(a), schemaOf(b)) && collate.SameName(a.Last().Text, b.Last().Text)
}

// isDefinitionFile tells the file of an object such as post_deploy_log from a script.
func isDefinitionFile(name string, s ast.Statement) bool {
	defined := definedBy(s)
	if defined == nil || !preDeployment.MatchString(defined.String()) && !postDeployment.MatchString(defined.String()) {
		return false
	}
	return strings.HasSuffix(strings.ToLower(name), strings.ToLower(defined.Last().Text)+".sql")
}
