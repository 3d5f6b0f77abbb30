package catalog

import (
	"iter"
	"strconv"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// A temporary table is stored like any other, so it is distributed and transactional like any other.
// Only its key differs, which no other session can name.

// TempDB is the database that T-SQL keeps temporary tables in.
const TempDB = "tempdb"

// IsTemporary reports whether a name can only mean a temporary table.
func IsTemporary(name ast.Name) bool {
	return strings.HasPrefix(name.Last().Text, "#") || collate.SameName(name.Qualifier(1), schema.Temporary)
}

func (c Catalog) checkTemporary(name ast.Name) error {
	switch {
	case strings.HasPrefix(name.Last().Text, "##"):
		return sqlerr.Unsupported("a global temporary table").At(name.Offset()).Hint("Use #name, or an ordinary table.")
	case c.Session == 0:
		return sqlerr.Unsupported("a temporary table in a view or function").At(name.Offset())
	}
	return nil
}

func (c Catalog) temporaryKey(name ...string) string {
	return key(append([]string{"temporary", strconv.Itoa(c.Session)}, name...)...)
}

// Temporaries yields the session's temporary tables and views.
func (c Catalog) Temporaries() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.temporaryKey())
}

// Discard removes some definitions in a commit of its own. No transaction may be using them.
func Discard(s *store.Store, entries iter.Seq2[string, *schema.Entry]) error {
	var changes []manifest.Change
	for key, entry := range entries {
		changes = append(changes, Remove(key, entry)...)
	}
	if changes == nil {
		return nil
	}
	for _, c := range changes {
		if c.Kind == manifest.ClearTable {
			defer s.Claim(c.Table)() // or else a merge of its segments could be queued behind its removal
		}
	}
	return s.Commit(changes)
}
