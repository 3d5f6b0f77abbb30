package function

import (
	"slices"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Environment is what a statement's functions may know beyond their arguments.
type Environment struct {
	Session
	Control
}

// Session is the part of an Environment that is plain data, and so goes to each compute node.
type Session struct {
	Now            int64 // ticks, UTC
	Database, User string
	SessionID      int
	Version        string
	Variables      []*Variable

	// A function that reads these is at least Regional, so no plan depends on them.
	DateFirst int // the first day of the week: 1 is Monday, and 7 or 0 Sunday
	DateOrder calendar.Order
	Zone      *time.Location // from calendar.LookupZone; nil is UTC
	// DateOrderIsSet says that the session chose its DateOrder.
	DateOrderIsSet bool
}

// Variable is one of a script's. It never changes: an assignment makes a new one.
type Variable struct {
	Name  string // folded
	Type  types.Type
	Value types.Value
}

// Control is what a function must ask of the control node, since compute nodes have no catalog.
type Control interface {
	Answer(function string, args []types.Value) (types.Value, error)
	// TakeIdentities returns the first of so many values for the IDENTITY column of the table being written.
	TakeIdentities(rows int) (int64, error)
}

// AskControl is the kernel of a function that only the control node can answer. It asks once for each run of rows with the same arguments.
func AskControl(c *Call) (_ *vector.Vector, err error) {
	out := vector.NewBuilder(c.Arena, c.Result.Class(), c.Len)
	args, previous := make([]types.Value, len(c.Args)), make([]types.Value, len(c.Args))
	var answer types.Value
	for row := range c.Len {
		for i, arg := range c.Args {
			args[i] = arg.Value(row)
		}
		if row == 0 || c.Function.Volatility == Volatile || !slices.Equal(args, previous) {
			if answer, err = c.Env.Answer(c.Function.Name, args); err != nil {
				return nil, err
			}
			copy(previous, args)
		}
		out.AppendValue(c.Arena, c.Result, answer)
	}
	return out.Vector(), nil
}
