package ast

import "mppd/internal/sql/schema"

// IndexColumn is one column of an index's key.
type IndexColumn struct {
	Name       Ident
	Descending bool
}

// Index is an index, or the storage option of CREATE TABLE.
type Index struct {
	Pos
	Name                  Ident // may be empty
	Kind                  schema.IndexKind
	Unique, NullsDistinct bool
	Columns               []IndexColumn // of a columnstore, its ORDER
	Included              []Ident
}

// Key is a PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK constraint.
type Key struct {
	Pos
	Name                   Ident // may be empty
	Kind                   schema.ConstraintKind
	Columns                []IndexColumn
	Clustered, NotEnforced bool
	NullsDistinct          bool
	References             Name
	Referenced             []Ident // nil for the other table's primary key
	// Condition is that of CHECK, and Text its source. Unvalidated leaves the stored rows untested.
	Condition   Expr
	Text        string
	TextPos     Pos
	Unvalidated bool
}

// Partitioning is the PARTITION option of CREATE TABLE.
type Partitioning struct {
	Column     Ident
	Right      bool
	Boundaries []Expr
}

// PartitionNumber is a partition as a statement gives it, counting from one. A nil Value means none or ALL.
type PartitionNumber struct{ Value Expr }

// Upkeep is what ALTER INDEX does.
type Upkeep string

// The kinds of upkeep.
const (
	Rebuild    Upkeep = "REBUILD"
	Reorganize Upkeep = "REORGANIZE"
	Disable    Upkeep = "DISABLE"
)

// StorageCommand is a DBCC command about storage.
type StorageCommand string

// The commands.
const (
	ShowSpaceUsed      StorageCommand = "PDW_SHOWSPACEUSED"
	ShowPartitionStats StorageCommand = "PDW_SHOWPARTITIONSTATS"
	DropCleanBuffers   StorageCommand = "DROPCLEANBUFFERS"
	FreeProcCache      StorageCommand = "FREEPROCCACHE"
)

type (
	// Inspect is DBCC with a StorageCommand, and perhaps a table.
	Inspect struct {
		Start
		Command StorageCommand
		Table   Name
	}
	// Diagnose is any other DBCC. It fails when it runs, unless it is PDW_SHOWEXECUTIONPLAN.
	Diagnose struct {
		Start
		Command string
		Args    []Expr
	}
	// CreateIndex is CREATE INDEX of any kind.
	CreateIndex struct {
		Start
		Table                     Name
		Index                     Index
		IfNotExists, DropExisting bool
	}
	// DropIndex is DROP INDEX.
	DropIndex struct {
		Start
		Indexes  []IndexName
		IfExists bool
	}
	// IndexName names an index. PostgreSQL's form has no Table, but perhaps a Schema.
	IndexName struct {
		Table  Name
		Schema string
		Name   Ident
	}
	// AlterIndex is ALTER INDEX, or ALTER TABLE REBUILD. An empty Index means ALL.
	AlterIndex struct {
		Start
		Table       Name
		Index       Ident
		Upkeep      Upkeep
		Partition   PartitionNumber
		CompressAll bool
	}
	// AlterRange is ALTER TABLE SPLIT RANGE or MERGE RANGE.
	AlterRange struct {
		Start
		Table    Name
		Split    bool
		Boundary Expr
	}
	// Switch is ALTER TABLE SWITCH.
	Switch struct {
		Start
		Source, Target Name
		From, To       PartitionNumber
		TruncateTarget bool
	}
)
