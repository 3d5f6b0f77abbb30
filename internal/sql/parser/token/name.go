package token

import (
	"fmt"
	"regexp"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
)

var namePart = regexp.MustCompile(`^(?:\s*\[((?:[^]]|]])*)]\s*|\s*"((?:[^"]|"")*)"\s*|([^."\[]*))(\.|$)`)

// ObjectName splits a dotted name that is given as a string, as to OBJECT_ID. There a part
// needs quotes only if it holds a dot. It returns nil for what is not a name.
func ObjectName(text string) (name ast.Name) {
	const mostParts = 4
	for len(name) < mostParts {
		m := namePart.FindStringSubmatch(text)
		if m == nil {
			return nil
		}
		part := strings.ReplaceAll(m[1], "]]", "]") + strings.ReplaceAll(m[2], `""`, `"`) + strings.TrimSpace(m[3])
		name, text = append(name, ast.Ident{Text: part}), text[len(m[0]):]
		if last := m[4] == ""; last && part != "" {
			return withoutEmptyStart(name)
		}
	}
	return nil
}

func withoutEmptyStart(name ast.Name) ast.Name {
	for name[0].Text == "" {
		name = name[1:]
	}
	return name
}

// NumberVariables writes $1 in a text for the first of some variables, and so on. It adds those that it meets to the list.
func NumberVariables(text string, names []string) (numbered string, all []string) {
	numbers := map[string]int{}
	for i, name := range names {
		numbers[collate.FoldName(name)] = i + 1
	}
	var out strings.Builder
	tokens, _ := leadingTokens(text)
	copied := 0
	for _, t := range tokens {
		if t.Kind != Variable || strings.HasPrefix(t.Text, "@@") {
			continue
		}
		key := collate.FoldName(t.Text)
		if numbers[key] == 0 {
			names = append(names, t.Text)
			numbers[key] = len(names)
		}
		fmt.Fprintf(&out, "%s$%d", text[copied:t.Pos], numbers[key])
		copied = t.End
	}
	return out.String() + text[copied:], names
}
