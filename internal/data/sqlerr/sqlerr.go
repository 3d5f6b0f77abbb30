// Package sqlerr defines the errors that reach a client: a SQLSTATE, a
// message, and where known a place and a hint.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"syscall"
)

// Error is a failure of one statement.
type Error struct {
	Code    Code
	Message string
	Details string
	Advice  string
	Context string // the data being worked on, such as a line of COPY input
	Routine string // a name that drivers react to
	// Constraint names the key that was violated.
	Constraint string
	// Limit names what was asked for, if it is past a limit that PostgreSQL does not have.
	Limit string
	Stack string // for the server's log only

	Position int // byte offset in the query text plus one, or zero
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported reports a feature that is not built.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// At points the error at a byte offset of the query text, unless it has a place already.
func (e *Error) At(offset int) *Error {
	if e.Position == 0 {
		e.Position = offset + 1
	}
	return e
}

// Unplaced drops the offset, for an error in text that the client did not send.
func (e *Error) Unplaced() *Error {
	e.Position = 0
	return e
}

// Offset returns the byte offset given to At.
func (e *Error) Offset() (int, bool) { return e.Position - 1, e.Position > 0 }

// Hint says what to do about the error.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Advice = fmt.Sprintf(format, args...)
	return e
}

// Detail adds a secondary message.
func (e *Error) Detail(format string, args ...any) *Error {
	e.Details = fmt.Sprintf(format, args...)
	return e
}

// PastLimit sets Limit.
func (e *Error) PastLimit(what string) *Error {
	e.Limit = what
	return e
}

// LimitAsUnsupported words an error that has a Limit as a feature that is not built.
func LimitAsUnsupported(err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Limit == "" {
		return err
	}
	unsupported := Unsupported("%s", e.Limit)
	unsupported.Details, unsupported.Context, unsupported.Position = e.Message, e.Context, e.Position
	return unsupported
}

// Where names the data that was being worked on.
func (e *Error) Where(format string, args ...any) *Error {
	e.Context = fmt.Sprintf(format, args...)
	return e
}

// From returns the SQL error in err's chain, or classifies err as one.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	_, isFile := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return New(DiskFull, "%v", err)
	case isFile:
		return New(IOError, "%v", err)
	}
	return New(Internal, "%v", err)
}

// Recover turns a panic into the error of the deferring function, so that a
// fault fails one request instead of the server.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		e := New(Internal, "internal error: %v", cause)
		e.Stack = string(debug.Stack())
		*err = e
	}
}

// Checkpoint panics, for Recover, if ctx has ended. It is for long work that reports its errors in that way.
func Checkpoint(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		panic(From(err))
	}
}

// Excerpt shortens a user's value for use in a message.
func Excerpt[T string | []byte](value T) string {
	const most = 100
	if len(value) <= most {
		return string(value)
	}
	return string(value[:most]) + "..."
}

// WithCause replaces the error of a statement that was interrupted by the reason for that.
func WithCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// WithoutValues takes the values out of an error of a statement that reads masked columns.
func WithoutValues(err error) error {
	if err == nil {
		return nil
	}
	e := From(err)
	if class := e.Code[:2]; class != "22" && class != "23" {
		return err
	}
	return New(e.Code, "the statement failed on a value, which is not shown because it may be masked")
}
