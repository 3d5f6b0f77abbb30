package ast

// SequenceOptions is those of a sequence or an identity. What is nil was not written.
type SequenceOptions struct {
	Pos
	Type                  *TypeName
	Step, Start, Min, Max *int64
	NoMin, NoMax, Restart bool
	RestartAt             *int64
	Cycle                 *bool
	// OwnedBy is a table's name and a column's, or the one word NONE.
	OwnedBy Name
	// Name is that of an identity's sequence.
	Name Name
}

// DefineSequence is CREATE SEQUENCE or ALTER SEQUENCE.
type DefineSequence struct {
	Start
	Name    Name
	Options SequenceOptions
	// Skips is IF NOT EXISTS, or for ALTER, IF EXISTS.
	Create, Skips bool
}
