package ast

import (
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

// ObjectKind is a kind of thing in the catalog, as DROP spells it.
type ObjectKind string

// The kinds of object.
const (
	DatabaseObject ObjectKind = "DATABASE"
	SchemaObject   ObjectKind = "SCHEMA"
	TableObject    ObjectKind = "TABLE"
	ViewObject     ObjectKind = "VIEW"
	SequenceObject ObjectKind = "SEQUENCE"
)

// CreateTable is CREATE TABLE with column definitions or, for CTAS and SELECT
// INTO, with a query and perhaps column names.
type CreateTable struct {
	Start
	Name        Name
	IfNotExists bool
	Columns     []ColumnDefinition
	Like        []LikeTable
	Keys        []Key // but for those written on a column
	Options     TableOptions
	OnCommit    schema.OnCommit
	ColumnNames []Ident
	Query       *Query
}

// ColumnDefinition is one column of CREATE TABLE.
type ColumnDefinition struct {
	Name      Ident
	Type      TypeName
	Collation Ident
	NotNull   bool
	Default   Expr
	// DefaultText is the source of Default, which is what the catalog keeps.
	DefaultText string
	DefaultName Ident
	Identity    *schema.Identity
	Mask        *schema.Mask
	Keys        []Key
}

// TableOptions is the WITH clause of CREATE TABLE.
type TableOptions struct {
	HashColumns  []Ident
	Replicate    bool
	Storage      *Index
	Partitioning *Partitioning
}

type (
	// CreateView is CREATE [OR ALTER] VIEW or ALTER VIEW.
	CreateView struct {
		Start
		Name               Name
		Columns            []Ident
		Query              *Query
		Text               string // the source of Query
		Replace, MustExist bool
		// Dialect is set if the statement names one for the query.
		Dialect *dialect.Dialect
	}
	// CreateSchema is CREATE SCHEMA.
	CreateSchema struct {
		Start
		Name, Owner Ident
		IfNotExists bool
	}
	// CreateDatabase is CREATE DATABASE.
	CreateDatabase struct {
		Start
		Name, Collation Ident
		Options         []DatabaseOption
	}
	// Drop is DROP of some objects of one kind.
	Drop struct {
		Start
		Kind              ObjectKind
		Names             []Name
		IfExists, Cascade bool
	}
	// Truncate is TRUNCATE TABLE.
	Truncate struct {
		Start
		Tables []Name
		// RestartsIdentity is false for PostgreSQL's CONTINUE IDENTITY.
		RestartsIdentity bool
	}
	// LockTables is LOCK TABLE.
	LockTables struct {
		Start
		Tables []Name
		Mode   LockMode
	}
	// Rename gives a table or view, or the one part of a table that is set, another name.
	Rename struct {
		Start
		Object                    Name
		Column, Constraint, Index Ident
		To                        Ident
		// IndexSchema may qualify an index that is named without its table, and then Object is nil.
		IndexSchema string
		IfExists    bool
	}
)

// LockMode says what LOCK TABLE keeps others from doing.
type LockMode uint8

// The modes.
const (
	ForReading LockMode = iota // nothing, since a reader has its snapshot
	ForWriting                 // changing the definition
	AgainstWriters
)

// LikeTable is LIKE among the columns of CREATE TABLE.
type LikeTable struct {
	Table Name
	// Place is how many column definitions come before it.
	Place int
	// Including has the words, such as DEFAULTS, for what is copied beside names, types and NOT NULL.
	Including map[string]bool
}
