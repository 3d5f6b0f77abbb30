package ast

// TransactionMode is the options of a transaction, as values of its settings. One that is not stated is empty.
type TransactionMode struct {
	Pos
	Isolation, ReadOnly string
}

type (
	// Begin is BEGIN TRANSACTION.
	Begin struct {
		Start
		Name Ident
		Mode TransactionMode
		// Nests says that it was spelt as T-SQL does, so inside a transaction it takes another COMMIT.
		Nests bool
	}
	// Commit is COMMIT.
	Commit struct{ Start }
	// Rollback is ROLLBACK. To, if given, names a savepoint or the transaction itself.
	Rollback struct {
		Start
		To Ident
	}
	// Savepoint is SAVEPOINT or SAVE TRANSACTION.
	Savepoint struct {
		Start
		Name Ident
	}
	// Release is RELEASE SAVEPOINT.
	Release struct {
		Start
		Name Ident
	}
	// SetTransaction is SET TRANSACTION or SET SESSION CHARACTERISTICS.
	SetTransaction struct {
		Start
		Mode       TransactionMode
		ForSession bool
	}
	// Set gives some settings of the session one value.
	Set struct {
		Start
		Names            []Ident
		Value            string
		From             *Variable // if set, holds the value
		ToDefault, Local bool
	}
	// Reset is RESET.
	Reset struct {
		Start
		Name Ident
		All  bool
	}
	// Show is SHOW.
	Show struct {
		Start
		Name Ident
		All  bool
	}
	// Unlisten is UNLISTEN.
	Unlisten struct{ Start }
	// Use is USE.
	Use struct {
		Start
		Database Ident
	}
)
