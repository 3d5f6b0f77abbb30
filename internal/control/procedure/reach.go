package procedure

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

// Reach is how much an error ends.
type Reach uint8

// The reaches, from the widest.
const (
	FailsTransaction Reach = iota // and ends the batch
	EndsBatch
	EndsStatement
)

// reaches has the errors that spare the transaction when XACT_ABORT is off, beside those of compiling.
// As in T-SQL, text that does not convert, a deadlock and a write conflict are not among them.
var reaches = map[sqlerr.Code]Reach{
	sqlerr.NotNullViolation: EndsStatement, sqlerr.UniqueViolation: EndsStatement, sqlerr.CheckViolation: EndsStatement,
	sqlerr.StringTooLong: EndsStatement, sqlerr.OutOfRange: EndsStatement, sqlerr.DatetimeOverflow: EndsStatement,
	sqlerr.DivisionByZero: EndsStatement, sqlerr.SubstringError: EndsStatement, sqlerr.CardinalityViolation: EndsStatement,
	sqlerr.InsufficientPrivilege: EndsStatement, sqlerr.LockNotAvailable: EndsStatement, sqlerr.RaisedException: EndsStatement,

	sqlerr.QueryCanceled: EndsBatch, sqlerr.FeatureNotSupported: EndsBatch, sqlerr.InvalidParameter: EndsBatch,
	sqlerr.UndefinedSchema: EndsBatch, sqlerr.UndefinedSavepoint: EndsBatch,
}

// ReachIn returns how much the error ends if it arises in a statement, which is nil for one that did not parse.
func (f *Failure) ReachIn(s ast.Statement, xactAbort bool) Reach {
	if xactAbort {
		return FailsTransaction
	}
	reach, isListed := reaches[f.Cause.Code]
	if !isListed && f.IsOfText() {
		return EndsBatch
	}
	switch s.(type) {
	case *ast.Throw:
		return EndsBatch
	case *ast.Copy: // whose data is still on its way
		return min(reach, EndsBatch)
	}
	return reach
}
