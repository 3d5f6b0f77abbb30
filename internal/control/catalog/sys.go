package catalog

import (
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// TSQLViews goes before the schema of a system view that T-SQL has in a form of its own.
const TSQLViews = "tsql"

// sysView returns the view that a name means in a database's sys schema, or nil.
// The compatibility views, such as sysobjects, are also found in dbo and with no schema.
func (c Catalog) sysView(sys string, name ast.Name) *schema.Entry {
	in, view := collate.FoldName(name.Qualifier(1)), collate.FoldName(name.Last().Text)
	isCompatibilityView := (in == "" || in == "dbo") && strings.HasPrefix(view, "sys")
	if c.Builtin == nil || in != "sys" && !isCompatibilityView {
		return nil
	}
	return c.Builtin(sys, view)
}
