// Package dialect says what a spelling means where T-SQL and PostgreSQL both have it, and disagree.
//
// There is one grammar, one binder and one set of kernels. The parser and the binder ask a Dialect
// for the switches in switches.go, and a function lists its own differences beside its overloads.
// Nothing of a dialect is left in a plan.
package dialect

import (
	"fmt"
	"slices"
	"strings"
)

// Dialect is a set of meanings.
type Dialect uint8

// The dialects. A stored definition that names none is Mixed.
const (
	Mixed    Dialect = iota // T-SQL, except where that silently loses information
	Synapse                 // a dedicated SQL pool
	Postgres                // PostgreSQL 16
)

// Names has the name of each dialect.
var Names = []string{Mixed: "mixed", Synapse: "synapse", Postgres: "postgres"}

func (d Dialect) String() string { return Names[d] }

// Lookup returns the dialect with a name, in any case.
func Lookup(name string) (Dialect, bool) {
	i := slices.Index(Names, strings.ToLower(name))
	return Dialect(max(i, 0)), i >= 0
}

// MarshalText stores a dialect by name.
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (d *Dialect) UnmarshalText(text []byte) error {
	found, ok := Lookup(string(text))
	if !ok {
		return fmt.Errorf("unknown dialect %q", text)
	}
	*d = found
	return nil
}

// Choice is how a text gets its dialect.
type Choice struct {
	Dialect Dialect
	// UnlessTSQL makes a text Mixed if it has anything that only T-SQL has.
	UnlessTSQL bool
}

// Detect is the choice for a PostgreSQL client of which nothing more is known.
var Detect = Choice{Dialect: Postgres, UnlessTSQL: true}

// Only returns the choice of d for every text.
func (d Dialect) Only() Choice { return Choice{Dialect: d} }
