package system

import (
	"strconv"
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// Caller is what the views know of the session that reads them.
type Caller struct {
	Session int
	// IsAdmin lets it see the activity of every database.
	IsAdmin bool
	Context map[string]ContextValue
}

// ContextValue is what sp_set_session_context has stored under a key.
type ContextValue struct {
	types.Value
	ReadOnly bool
}

// Oversees reports whether the caller may see, and KILL, the sessions of a database.
func (c *Context) Oversees(database schema.ID) bool {
	return c.Caller.IsAdmin || database == c.Catalog.Of.ID
}

// SessionID spells one as the activity views do.
func SessionID(id int) types.Value { return text("SID" + strconv.Itoa(id)) }

func init() {
	defineLookup("SESSION_ID", "", types.NationalText, func(c *Context, _ []types.Value) types.Value { return SessionID(c.Caller.Session) }).
		Does("Names the session as the activity views do.", "SESSION_ID() = CONCAT('SID', @@SPID)", "t")
	defineFunction("SESSION_CONTEXT", "text", types.Variant, func(c *Context, args []types.Value) (types.Value, error) {
		if stored, ok := c.Caller.Context[strings.ToLower(args[0].Bytes)]; ok {
			return stored.Value, nil
		}
		return types.Null, nil
	}).Does("Gives what sp_set_session_context stored under a key.", "SESSION_CONTEXT('tenant')", "NULL")
}
