package catalog

import (
	"iter"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// FileReader looks into external files.
type FileReader interface {
	FileColumns(files *plan.Files) ([]schema.Column, error)
}

// ExternalKey returns the key of a credential, a data source or a file format.
func (c Catalog) ExternalKey(kind ast.ObjectKind, name string) string {
	return c.key("external", string(kind), name)
}

// Externals yields the database's credentials, data sources and file formats.
func (c Catalog) Externals() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key("external"))
}

// External implements bind.Externals.
func (c Catalog) External(kind ast.ObjectKind, name string) (*schema.Entry, error) {
	if entry := c.Snapshot.Entry(c.ExternalKey(kind, name)); entry != nil {
		return entry, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "%s %q does not exist", strings.ToLower(string(kind)), name)
}

// FileColumns implements bind.Externals.
func (c Catalog) FileColumns(files *plan.Files) ([]schema.Column, error) {
	if c.Files == nil {
		return nil, sqlerr.Unsupported("reading the columns of a file here")
	}
	return c.Files.FileColumns(files)
}
