package catalog

import (
	"iter"
	"slices"
	"strings"

	"mppd/internal/control/secrets"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// FileReader looks into external files.
type FileReader interface {
	FileColumns(files *plan.Files) ([]plan.FileColumn, error)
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

// Credential implements bind.Externals.
func (c Catalog) Credential(name string) (*schema.Credential, error) {
	entry, err := c.External(ast.CredentialObject, name)
	if err != nil {
		return nil, err
	}
	if c.Secrets == nil {
		return nil, sqlerr.Unsupported("using a credential here")
	}
	return c.Secrets.Open(*entry.Credential)
}

// SealSecrets returns the changes that seal the secrets that format 1 left in the clear, those of restore points too.
func SealSecrets(s *manifest.Snapshot, keeper *secrets.Keeper) (changes []manifest.Change, _ error) {
	for _, kind := range []string{"external", pointKind} {
		for key, entry := range s.Entries(key(kind)) {
			sealed, err := withSealedSecrets(entry, keeper)
			if err != nil {
				return nil, err
			}
			if sealed != entry {
				changes = append(changes, Define(key, sealed))
			}
		}
	}
	return changes, nil
}

// withSealedSecrets returns the entry itself if it has nothing to seal.
func withSealedSecrets(entry *schema.Entry, keeper *secrets.Keeper) (*schema.Entry, error) {
	if c := entry.Credential; c != nil && c.Secret != "" {
		sealed, err := keeper.Seal(*c)
		return &schema.Entry{Credential: sealed}, err
	}
	if entry.RestorePoint == nil {
		return entry, nil
	}
	point := *entry.RestorePoint
	point.Definitions = slices.Clone(point.Definitions)
	for i, d := range point.Definitions {
		sealed, err := withSealedSecrets(d.Entry, keeper)
		if err != nil {
			return nil, err
		}
		if sealed != d.Entry {
			point.Definitions[i].Entry, entry = sealed, &schema.Entry{RestorePoint: &point}
		}
	}
	return entry, nil
}

// FileColumns implements bind.Externals.
func (c Catalog) FileColumns(files *plan.Files) ([]plan.FileColumn, error) {
	if c.Files == nil {
		return nil, sqlerr.Unsupported("reading the columns of a file here")
	}
	return c.Files.FileColumns(files)
}
