package procedure

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
)

// Failure is an error as a CATCH block sees it.
type Failure struct {
	Cause                   *sqlerr.Error
	Number, Severity, State int
	Procedure               string
	Line                    int
	// Reach is set with Line, by the options that held where the error arose.
	Reach Reach
	place string // the last line of the context, if the error arose in a procedure or dynamic SQL
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// IsOfText reports whether the error is in how a statement is written, so that its offset says more than its Line.
func (f *Failure) IsOfText() bool { return strings.HasPrefix(string(f.Cause.Code), "42") }

// OwnContext returns the context of the cause, without the line that repeats Procedure and Line.
func (f *Failure) OwnContext() string {
	return strings.TrimSpace(strings.TrimSuffix(f.Cause.Context, f.place))
}

// userError is T-SQL's number for an error that has none of its own.
const userError = 50000

// numbers has T-SQL's number for the errors that it has one for.
var numbers = map[sqlerr.Code]int{
	sqlerr.CardinalityViolation: 512, sqlerr.StringTooLong: 8152, sqlerr.OutOfRange: 8115, sqlerr.InvalidDatetime: 241,
	sqlerr.DatetimeOverflow: 242, sqlerr.SubstringError: 537, sqlerr.DivisionByZero: 8134, sqlerr.InvalidText: 245,
	sqlerr.NotNullViolation: 515, "23503": 547, "23505": 2627, "23514": 547, sqlerr.ReadOnlyTransaction: 3906,
	sqlerr.NoActiveTransaction: 628, sqlerr.FailedTransaction: 3930, sqlerr.UndefinedSavepoint: 6401,
	sqlerr.UndefinedDatabase: 911, sqlerr.UndefinedSchema: 2760, sqlerr.SerializationFailure: 3960, sqlerr.Deadlock: 1205,
	sqlerr.InsufficientPrivilege: 229, sqlerr.Syntax: 102, sqlerr.NameTooLong: 103, sqlerr.DuplicateColumn: 2705,
	sqlerr.AmbiguousColumn: 209, sqlerr.UndefinedColumn: 207, sqlerr.Grouping: 8120, sqlerr.TypeMismatch: 206,
	sqlerr.CannotCast: 529, sqlerr.UndefinedFunction: 4121, sqlerr.UndefinedTable: 208, sqlerr.UndefinedParameter: 137,
	sqlerr.DuplicateDatabase: 1801, sqlerr.DuplicateSchema: 2714, sqlerr.DuplicateTable: 2714, sqlerr.CollationMismatch: 468,
	sqlerr.DiskFull: 1105, sqlerr.OutOfMemory: 701, sqlerr.TooComplex: 217, sqlerr.LockNotAvailable: 1222,
	sqlerr.FeatureNotSupported: 40514, sqlerr.UndefinedFile: 4860, sqlerr.BadCopyFormat: 4864, sqlerr.DuplicateObject: 2714,
	sqlerr.DependentObjects: 3729, sqlerr.UndefinedObject: 15151, sqlerr.GeneratedAlways: 544, sqlerr.DuplicateAlias: 1011,
	sqlerr.Windowing: 4108, sqlerr.TooManyColumns: 1702, sqlerr.ActiveTransaction: 226, sqlerr.InvalidEscape: 506,
	sqlerr.InvalidNtile: 4116, sqlerr.InvalidBinary: 8023, sqlerr.ProtocolViolation: 4002, sqlerr.TooManyConnections: 17809,
	sqlerr.AdminShutdown: 596, sqlerr.QueryCanceled: 3617, sqlerr.Internal: 8624, sqlerr.DataCorrupted: 824,
}

var severities = map[int]int{102: 15, 103: 15, 137: 15, 229: 14, 701: 17, 1105: 17, 1205: 13, 2627: 14, 4060: 11, 18456: 14}

// Numbered gives an error a number other than that of its SQLSTATE.
func Numbered(number int, cause *sqlerr.Error) *Failure {
	return &Failure{Cause: cause, Number: number, Severity: cmp.Or(severities[number], 16), State: 1}
}

// Classify returns an error with its T-SQL number.
func Classify(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	cause := sqlerr.From(err)
	return Numbered(cmp.Or(numbers[cause.Code], userError), cause)
}

// failure gives an error the place where it arose, unless a step inside this one has.
func (in *interpreter) failure(err error, step *ast.Step) *Failure {
	f := Classify(err)
	in.LastError = f.Number
	if f.Line != 0 {
		return f
	}
	_, isRaised := step.Statement.(*ast.RaiseError)
	isSpared := isRaised && in.Dialect.Has(dialect.ErrorsEndStatement)
	f.Line, f.Reach = step.Line, f.ReachIn(step.Statement, in.host.XactAbort() && !isSpared)
	if in.Level == 0 {
		f.Cause = f.Cause.At(step.Offset())
		return f
	}
	place := "dynamic SQL"
	if in.Routine != nil {
		f.Procedure, place = in.Routine.Name, "procedure "+in.Routine.QualifiedName()
	}
	f.place = fmt.Sprintf("%s, line %d", place, f.Line)
	f.Cause = f.Cause.Where("%s", strings.TrimSpace(f.Cause.Context+"\n"+f.place))
	return f
}

func (in *interpreter) try(s *ast.Try) (exit, error) {
	in.Tries++
	how, err := in.steps(s.Steps)
	in.Tries--
	if err == nil {
		return how, nil
	}
	f := Classify(err)
	if in.ctx.Err() != nil || !isCatchable(f.Cause.Code) {
		return onward, err
	}
	in.host.Abort(f)
	defer func(around *Failure) { in.Caught = around }(in.Caught)
	in.Caught, in.RowCount = f, 0
	return in.steps(s.Catch)
}

// isCatchable leaves out a cancel, a broken connection, and a fault of the server's own, which must reach the log.
func isCatchable(code sqlerr.Code) bool {
	return code != sqlerr.QueryCanceled && code != sqlerr.Internal && !strings.HasPrefix(string(code), "08")
}

func (in *interpreter) throw(s *ast.Throw) error {
	if s.Values == nil {
		again := *in.Caught
		again.Reach = again.ReachIn(s, in.host.XactAbort())
		return &again
	}
	row, err := in.values(s.Values, types.Int, types.Text, types.TinyInt)
	if err != nil {
		return err
	}
	if row[0].Null || row[0].Int() < userError {
		return Numbered(35100, sqlerr.New(sqlerr.InvalidParameter, "the number of THROW must be at least %d", userError))
	}
	return raised(int(row[0].Int()), 16, int(row[2].Int()), row[1].Bytes)
}

func raised(number, severity, state int, message string) *Failure {
	cause := sqlerr.New(sqlerr.RaisedException, "%s", message).Detail("Msg %d, Level %d, State %d", number, severity, state)
	return &Failure{Cause: cause, Number: number, Severity: severity, State: state}
}

func (in *interpreter) raise(s *ast.RaiseError) error {
	const mildest, gravest = 10, 25
	row, err := in.values(s.Values, types.Text, types.Int, types.Int)
	if err != nil {
		return err
	}
	if row[0].Type.IsNumber() {
		return sqlerr.Unsupported("RAISERROR with a message number")
	}
	message, err := in.format(row[0].Bytes, row[3:])
	if err != nil {
		return err
	}
	if severity := min(int(row[1].Int()), gravest); severity > mildest {
		state := int(row[2].Int())
		if state < 0 {
			state = 1
		}
		return raised(userError, severity, state, message)
	}
	in.host.Print(message)
	in.Succeeded(0)
	return nil
}

// conversion is printf's: flags, width, precision, size and type.
var conversion = regexp.MustCompile(`%([-+0# ]*)(\d{0,4}|\*)(?:\.(\d{1,4}|\*))?(?:[hl]|I64)?([diousxX%])`)

func (in *interpreter) format(format string, args []Datum) (message string, failed error) {
	next := func(t types.Type) types.Value {
		if len(args) == 0 {
			return types.Null
		}
		value, err := in.host.Convert(args[0], t)
		args, failed = args[1:], cmp.Or(failed, err)
		return value
	}
	size := func(written string) string {
		if written == "*" {
			return strconv.FormatInt(min(max(next(types.Int).Int(), 0), 9999), 10)
		}
		return written
	}
	return conversion.ReplaceAllStringFunc(format, func(whole string) string {
		parts := conversion.FindStringSubmatch(whole)
		if parts[4] == "%" {
			return "%"
		}
		verb := "%" + parts[1] + size(parts[2])
		if parts[3] != "" {
			verb += "." + size(parts[3])
		}
		if parts[4] == "s" {
			if value := next(types.Text); !value.Null {
				return fmt.Sprintf(verb+"s", value.Bytes)
			}
		} else if value := next(types.BigInt); !value.Null {
			return formatInteger(verb, parts[4], value.Int(), strings.Contains(whole, "I64"))
		}
		return "(null)"
	}), failed
}

// formatInteger gives a negative number as its two's complement, unless the letter is that of a signed conversion.
func formatInteger(verb, letter string, n int64, isWide bool) string {
	if letter == "d" || letter == "i" {
		return fmt.Sprintf(verb+"d", n)
	}
	bits := uint64(n)
	if !isWide && n == int64(int32(n)) {
		bits = uint64(uint32(n))
	}
	return fmt.Sprintf(verb+strings.Replace(letter, "u", "d", 1), bits)
}
