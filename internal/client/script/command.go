package script

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// maxIncludes limits how deep :r goes, which stops a file that includes itself.
const maxIncludes = 32

var (
	commandLine    = regexp.MustCompile(`^\s*(:[A-Za-z]|:?!!)`)
	setvarCommand  = regexp.MustCompile(`^(?i):setvar\s+([^\s"]+)(?:\s+("(?:[^"]|"")*"|[^\s"]+))??\s*(?:--.*)?$`)
	includeCommand = regexp.MustCompile(`^(?i):r\s+(.+?)(?:\s+--.*)?$`)
	onErrorCommand = regexp.MustCompile(`^(?i):on\s+error\s+(exit|ignore)\s*(?:--.*)?$`)
	switchCommand  = regexp.MustCompile(`^(?i):variables\s+(on|off)\s*(?:--.*)?$`)
	variable       = regexp.MustCompile(`^\$\(([\pL_][\pL\d_.-]*)\)`)
)

// Set gives a variable a value. Names ignore case.
func (r *Reader) Set(name, value string) {
	if r.variables == nil {
		r.variables = map[string]string{}
	}
	r.variables[strings.ToUpper(name)] = value
}

func (r *Reader) lookup(name string) (string, error) {
	if value, ok := r.variables[strings.ToUpper(name)]; ok {
		return value, nil
	}
	if value, ok := os.LookupEnv(name); ok {
		return value, nil
	}
	return "", fmt.Errorf("$(%s) has no value; give it one with --var %[1]s=VALUE, :setvar or the environment", name)
}

// expand replaces the variables of a line, and follows its quotes and comments.
func (r *Reader) expand(line string) (string, error) {
	var expanded strings.Builder
	copied := 0
	for at := 0; at < len(line); {
		if line[at] == '$' && !r.Literal && !r.verbatim && r.quoting.comments == 0 {
			if match := variable.FindStringSubmatch(line[at:]); match != nil {
				value, err := r.lookup(match[1])
				if err != nil {
					return "", err
				}
				expanded.WriteString(line[copied:at] + value)
				at += len(match[0])
				copied = at
				continue
			}
		}
		at += r.quoting.step(line[:at], line[at:])
	}
	return expanded.String() + line[copied:], nil
}

func (r *Reader) command(at Place, line string) error {
	if match := setvarCommand.FindStringSubmatch(line); match != nil {
		if match[2] == "" {
			delete(r.variables, strings.ToUpper(match[1]))
		} else {
			r.Set(match[1], unquote(match[2]))
		}
		return nil
	}
	if match := onErrorCommand.FindStringSubmatch(line); match != nil {
		r.KeepGoing = strings.EqualFold(match[1], "ignore")
		return nil
	}
	if match := switchCommand.FindStringSubmatch(line); match != nil {
		r.verbatim = strings.EqualFold(match[1], "off")
		return nil
	}
	if match := includeCommand.FindStringSubmatch(line); match != nil {
		return r.includeFrom(at, strings.NewReplacer(`"`, "", `\`, "/").Replace(match[1]))
	}
	return fmt.Errorf(`%s: %q is not supported; the commands are :setvar NAME "VALUE", :variables on|off, :r FILE and :on error exit|ignore`,
		at, strings.Fields(line)[0])
}

// includeFrom looks for a file in the working directory, as sqlcmd does, and then beside the script, as Visual Studio does.
func (r *Reader) includeFrom(at Place, path string) error {
	if r.depth == maxIncludes {
		return fmt.Errorf("%s: :r is nested more than %d deep; does a file include itself?", at, maxIncludes)
	}
	_, err := os.Stat(path)
	if err != nil && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(at.File), path)
		_, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", at, err)
	}
	if r.OnInclude != nil {
		r.OnInclude(path)
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.include(path)
}

func unquote(value string) string {
	if value[0] != '"' {
		return value
	}
	return strings.ReplaceAll(value[1:len(value)-1], `""`, `"`)
}
