package statement

import (
	"io"

	"mppd/internal/compute"
	"mppd/internal/control/procedure"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/delimited"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Client is the other end of a session. What it is told is the same in every protocol.
type Client interface {
	// Rows starts a result, which the next completion ends.
	Rows(fields []plan.Field) (compute.Output, error)
	// CopyOut starts the result of COPY TO.
	CopyOut(fields []plan.Field, format CopyFormat) (compute.Output, error)
	// CopyIn asks for the input of COPY FROM.
	CopyIn(columns int, isBinary bool) (io.Reader, error)
	// BulkLoad asks for the rows of INSERT BULK, converted for storing in some columns of a table.
	BulkLoad(table string, columns []schema.Column) (vector.Stream, error)
	Notice(severity Severity, message *sqlerr.Error)
	// Complete is called for each statement inside a block or procedure, and last for the one that the client sent.
	Complete(done Completion)
	// Deallocate forgets a statement that the client prepared through the protocol, and reports whether there was one.
	Deallocate(name string) bool
	DeallocateAll()
}

// ErrorReceiver is a Client that can be told of an error and then of more results. Any other hears of errors only as a batch ends.
type ErrorReceiver interface {
	// Fail gives the error of the statement that has just completed as Failed.
	Fail(f *procedure.Failure)
}

// Severity is how much a notice matters.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// IsWanted reports whether client_min_messages lets a notice through.
func (s Severity) IsWanted(by *settings.Effect) bool {
	if s == Warning {
		return !by.HideWarnings
	}
	return !by.HideNotices
}

// CopyFormat is the form of the data of COPY.
type CopyFormat struct {
	delimited.Format // unless it is binary
	Binary           bool
	// Parquet is binary too. The statement makes the file, and its output delivers those bytes as they are.
	Parquet bool
}

// Command names a kind of statement by its leading words.
type Command string

// The commands that a protocol may have to tell from the rest.
const (
	Select           Command = "SELECT"
	Insert           Command = "INSERT"
	Update           Command = "UPDATE"
	Delete           Command = "DELETE"
	Merge            Command = "MERGE"
	Copy             Command = "COPY"
	Commit           Command = "COMMIT"
	CreateTableAs    Command = "CREATE TABLE AS"
	UpdateStatistics Command = "UPDATE STATISTICS"
	Block            Command = "BEGIN END" // or any other control of flow
	Exec             Command = "EXEC"
)

// Completion is the end of a statement.
type Completion struct {
	Command Command
	Rows    int64
	Counted bool // Rows means something
	// Nested says that more is to come of the statement that the client sent.
	Nested bool
	// InProcedure says that the statement is in one, or in dynamic SQL.
	InProcedure bool
	// Failed is set for a statement whose error does not end the batch.
	Failed bool
}

// None is the completion that goes with an error.
var None Completion

// Done returns the completion of a statement that counts no rows.
func Done(command Command) Completion { return Completion{Command: command} }

// Counted returns the completion of a statement that returned or changed so many rows.
func Counted(command Command, rows int64) Completion {
	return Completion{Command: command, Rows: rows, Counted: true}
}
