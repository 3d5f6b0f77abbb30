package ast

// AllRows is the count of FETCH ALL.
const AllRows = 1<<63 - 1

type (
	// DeclareCursor is PostgreSQL's DECLARE.
	DeclareCursor struct {
		Start
		Name  Ident
		Hold  bool
		Query *Query
	}
	// Fetch is FETCH or MOVE. It takes Count rows or, with Only, just the last of them.
	Fetch struct {
		Start
		Cursor Ident
		Count  int64
		// Absolute counts from the cursor's start, not from where it is.
		Absolute, Only, Move bool
	}
	// CloseCursor is CLOSE.
	CloseCursor struct {
		Start
		Name Ident
		All  bool
	}
	// Prepare is PREPARE.
	Prepare struct {
		Start
		Name  Ident
		Types []TypeName
		Step  *Step
	}
	// Deallocate is DEALLOCATE.
	Deallocate struct {
		Start
		Name Ident
		All  bool
	}
	// Discard is DISCARD.
	Discard struct {
		Start
		What string // ALL, PLANS, SEQUENCES or TEMP
	}
)
