package schema

// Workload is the workload groups and classifiers that users have added to a database.
type Workload struct {
	Groups      []Group      `json:",omitempty"`
	Classifiers []Classifier `json:",omitempty"`
}

// Percent is a share of query memory, in hundredths of a percent.
type Percent int

// Whole is 100 percent.
const Whole Percent = 100_00

// Importance orders the requests that wait. Zero is not stated.
type Importance int

// The levels of importance.
const (
	Low Importance = iota + 1
	BelowNormal
	Normal
	AboveNormal
	High
)

func (i Importance) String() string {
	return [...]string{"", "low", "below_normal", "normal", "above_normal", "high"}[i]
}

// Group is a workload group.
type Group struct {
	ID   int
	Name string
	// Min is kept for the group, and Cap limits it. Each request gets from MinGrant to MaxGrant.
	Min, Cap, MinGrant, MaxGrant Percent
	Importance                   Importance
	TimeoutSeconds               int `json:",omitempty"`
}

// Classifier sends the requests that meet all its conditions to a group. A condition that is empty always holds.
type Classifier struct {
	ID                  int
	Name, Group, Member string
	Label, Context      string     `json:",omitempty"`
	Start, End          string     `json:",omitempty"` // HH:MM in UTC
	Importance          Importance `json:",omitempty"`
}
