package ast

import "mppd/internal/sql/schema"

// AlterTable is the forms of ALTER TABLE that change columns and constraints.
type AlterTable struct {
	Start
	Table    Name
	IfExists bool
	Actions  []TableAction
}

// TableAction is one change of an AlterTable.
type TableAction interface{ isTableAction() }

type (
	// AddColumn is ADD column.
	AddColumn struct {
		ColumnDefinition
		IfNotExists bool
		// WithValues gives the old rows the default even if the column allows NULL.
		WithValues bool
	}
	// AddKey is ADD key.
	AddKey struct{ Key }
	// DropColumn is DROP COLUMN.
	DropColumn struct {
		Name     Ident
		IfExists bool
	}
	// DropConstraint drops a key or a default.
	DropConstraint struct {
		Name     Ident
		IfExists bool
	}
	// SetType gives a column another type, and its rows the value of Using if there is one.
	SetType struct {
		Column    Ident
		Type      TypeName
		Collation Ident
		Using     Expr
		// RebuildsIndexes is set for PostgreSQL's spelling. With T-SQL's, an index on the column is an error.
		RebuildsIndexes bool
	}
	// SetNotNull says whether a column allows NULL.
	SetNotNull struct {
		Column  Ident
		NotNull bool
	}
	// SetDefault gives a column a default or, with no Value, takes it away.
	SetDefault struct {
		Column, Name Ident
		Value        Expr
		Text         string
		Replace      bool
	}
	// ValidateConstraint tests the stored rows against a check that was added without.
	ValidateConstraint struct{ Name Ident }
	// ClusterOn is CLUSTER ON.
	ClusterOn struct{ Index Ident }
	// SetIdentity makes a column an identity, restarts its numbering, or makes it a plain column again.
	SetIdentity struct {
		Column    Ident
		Verb      Verb
		Identity  *schema.Identity
		RestartAt *int64 // nil for its seed
		IfExists  bool
	}
	// SetMask gives a column a mask or, with nil, takes it away.
	SetMask struct {
		Column Ident
		Mask   *schema.Mask
	}
)

func (AddColumn) isTableAction()          {}
func (AddKey) isTableAction()             {}
func (DropColumn) isTableAction()         {}
func (DropConstraint) isTableAction()     {}
func (SetType) isTableAction()            {}
func (SetNotNull) isTableAction()         {}
func (SetDefault) isTableAction()         {}
func (ValidateConstraint) isTableAction() {}
func (ClusterOn) isTableAction()          {}
func (SetIdentity) isTableAction()        {}
func (SetMask) isTableAction()            {}

// DatabaseOption is one setting of CREATE DATABASE or ALTER DATABASE. Name is in upper case.
type DatabaseOption struct {
	Pos
	Name, Value string
}

type (
	// Transfer moves an object to another schema.
	Transfer struct {
		Start
		Object   Name
		To       Ident
		IfExists bool
	}
	// AlterDatabase renames a database or changes its settings. An empty Name means the session's.
	AlterDatabase struct {
		Start
		Name, NewName Ident
		Options       []DatabaseOption
	}
	// SetIdentityInsert is SET IDENTITY_INSERT.
	SetIdentityInsert struct {
		Start
		Table Name
		On    bool
	}
)
