package schema

import "mppd/internal/data/sqlerr"

// Credential is what a storage service asks for. Its secret is shown nowhere.
type Credential struct {
	Object
	Identity string
	// Secret is in the clear, as a statement gives it and as format 1 stored it. The catalog keeps it Sealed.
	Secret string `json:",omitempty"`
	Sealed []byte `json:",omitempty"`
}

// DataSource is a place that holds files.
type DataSource struct {
	Object
	Location   string
	Endpoint   string `json:",omitempty"`
	Region     string `json:",omitempty"`
	Credential string `json:",omitempty"` // a name
	Hadoop     bool   `json:",omitempty"` // declared with TYPE = HADOOP, which changes nothing
}

// FileType is a family of file formats.
type FileType string

// The file types.
const (
	DelimitedText FileType = "DELIMITEDTEXT"
	Parquet       FileType = "PARQUET"
	ORC           FileType = "ORC"
	RCFile        FileType = "RCFILE"
	Delta         FileType = "DELTA"
	Iceberg       FileType = "ICEBERG"
)

// IsTable reports whether t is a table format: Parquet files, and metadata that says which of them count.
func (t FileType) IsTable() bool { return t == Delta || t == Iceberg }

// AsOf names an earlier version of a Delta or Iceberg table. The zero AsOf is the latest.
type AsOf struct {
	Version   string `json:",omitempty"`
	Timestamp string `json:",omitempty"`
}

// Codec is a way to compress, by the name of Hadoop's class for it.
type Codec string

// The codecs. The zero Codec writes plain data, and reads whatever a file shows itself to be.
const (
	Uncompressed Codec = "none"
	Gzip         Codec = "org.apache.hadoop.io.compress.GzipCodec"
	Zlib         Codec = "org.apache.hadoop.io.compress.DefaultCodec"
	Snappy       Codec = "org.apache.hadoop.io.compress.SnappyCodec"
)

// The two ways in which an RCFile spells its cells.
const (
	TextSerDe   = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe"
	BinarySerDe = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"
)

// FileFormat says how rows are laid out in a file.
type FileFormat struct {
	Object
	Type  FileType
	Codec Codec      `json:",omitempty"`
	SerDe string     `json:",omitempty"`
	Text  TextFormat `json:",omitzero"`
}

// TextFormat is the options of delimited text.
type TextFormat struct {
	FieldTerminator string
	RowTerminator   string   `json:",omitempty"` // empty for any of LF, CRLF and CR
	Quote           string   `json:",omitempty"` // empty for no quoting
	SkipLines       int      `json:",omitempty"`
	DatePattern     string   `json:",omitempty"`
	DateOrder       string   `json:",omitempty"` // such as "dmy"
	NullValues      []string `json:",omitempty"` // besides an empty field
	UseTypeDefault  bool     `json:",omitempty"`
	UTF16           bool     `json:",omitempty"`
	// OrLF lets LF end the rows of a file that does not have the RowTerminator. Only a statement's options set it.
	OrLF bool `json:"-"`
	// Detect is what a statement leaves for each file to show.
	Detect Detection `json:"-"`
}

// Detection is what is to be worked out from the start of a text file.
type Detection struct {
	Separator, DateOrder bool
	// Types says that the columns were inferred, so a value that they would not keep whole is an error.
	Types  bool
	Header HeaderRow
}

// HeaderRow says whether a line names the columns.
type HeaderRow uint8

// What a statement may say of a header.
const (
	HeaderUnstated HeaderRow = iota
	HeaderPresent
	HeaderAbsent
)

// External says where the rows of an external table are.
type External struct {
	DataSource, FileFormat string // names
	Location               string
	Rejects                RejectLimit `json:",omitzero"`
	RejectsFolder          string      `json:",omitempty"`
	AsOf                   AsOf        `json:",omitzero"`
	// Exported marks a table over files that it wrote itself, whose dates are ISO whatever the format says.
	Exported bool `json:",omitempty"`
}

// ReadOnlyError is the error for changing an external table.
func (t *Table) ReadOnlyError() *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, "%q is an external table, and cannot be changed", t.Name).
		Hint("Copy it to a stored table with CREATE TABLE AS SELECT.")
}

// RejectLimit is how many bad rows a statement may skip.
type RejectLimit struct {
	// Value is a count of rows or, if Sample is set, a percentage that is tested after each so many rows.
	Value  float64
	Sample int64 `json:",omitempty"`
}
