package expr

// Program is the body of a scalar function that cannot be written as one
// expression, because it loops or calls itself. Its variables are columns.
type Program struct {
	// Variables starts with the parameters. Result is NULL until the program sets it.
	Variables []*Column
	Result    *Column
	Body      []Instruction
}

// Action is the kind of an instruction.
type Action uint8

// The actions.
const (
	Assign Action = iota // Target takes Value
	Branch               // Then if Value is true, and otherwise Else
	Loop                 // Then for as long as Value is true
	Break
	Continue
	Return
)

// Instruction is one statement of a program.
type Instruction struct {
	Action     Action
	Target     *Column
	Value      *Expr
	Then, Else []Instruction
}
