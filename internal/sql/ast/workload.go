package ast

// Verb says what a statement does to a definition.
type Verb string

// The verbs.
const (
	Creates Verb = "CREATE"
	Alters  Verb = "ALTER"
	Drops   Verb = "DROP"
)

type (
	// Workload is CREATE, ALTER or DROP of a WORKLOAD GROUP or a WORKLOAD CLASSIFIER.
	Workload struct {
		Start
		Verb         Verb
		IsClassifier bool
		Name         Ident
		Options      []Option
	}
	// Kill is KILL of a session or request.
	Kill struct {
		Start
		Target Ident
	}
)
