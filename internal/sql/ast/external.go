package ast

// The kinds of object that describe external files. They belong to a database, not to a schema.
const (
	CredentialObject ObjectKind = "DATABASE SCOPED CREDENTIAL"
	DataSourceObject ObjectKind = "EXTERNAL DATA SOURCE"
	FileFormatObject ObjectKind = "EXTERNAL FILE FORMAT"
)

// FileOption is a name, in upper case, with some values or with options of its own.
type FileOption struct {
	Pos
	Name    string
	Values  []string
	Options []FileOption
}

// FileColumn is a column that COPY INTO or OPENROWSET reads.
type FileColumn struct {
	ColumnDefinition
	Field int // from 1, or zero if none is given
}

type (
	// MasterKey is a statement about the master key, which nothing here needs.
	MasterKey struct {
		Start
		Verb string
	}
	// DefineExternal creates or alters a credential, or creates a data source or a file format.
	DefineExternal struct {
		Start
		Kind    ObjectKind
		Name    Ident
		Options []FileOption
		Alter   bool
	}
	// DropExternal drops a credential, a data source or a file format.
	DropExternal struct {
		Start
		Kind     ObjectKind
		Name     Ident
		IfExists bool
	}
	// CreateExternalTable is CREATE EXTERNAL TABLE, with columns or with a query whose rows it writes.
	CreateExternalTable struct {
		Start
		Table   *CreateTable
		Options []FileOption
	}
	// DropExternalTable is DROP EXTERNAL TABLE.
	DropExternalTable struct {
		Start
		Name     Name
		IfExists bool
	}
	// CopyInto is COPY INTO.
	CopyInto struct {
		Start
		Table   Name
		Columns []FileColumn
		From    []string
		Options []FileOption
		Bulk    bool // written as BULK INSERT, which has options of its own
	}
	// OpenRowset is OPENROWSET(BULK ...) in FROM.
	OpenRowset struct {
		Pos
		From    []string
		Options []FileOption
		Columns []FileColumn
		Alias   Alias
	}
)

func (*OpenRowset) isSource() {}
