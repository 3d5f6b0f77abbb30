package sqlerr

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest hints at the candidate nearest to a misspelt name, if one is near enough.
func (e *Error) Suggest(name string, candidates iter.Seq[string]) *Error {
	name = strings.ToLower(name)
	nearest, least := "", min(len(name)/3, 2)+1
	for candidate := range candidates {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	if nearest == "" {
		return e
	}
	return e.Hint("Did you mean %q?", nearest)
}
