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
	// Answer returns a function's result for each list of arguments.
	Answer(function string, calls [][]types.Value) ([]types.Value, error)
	// TakeIdentities returns the first of so many values for the IDENTITY column of the table being written.
	TakeIdentities(rows int) (int64, error)
}

// AskControl is the kernel of a function that only the control node can answer.
// It asks once for a batch, with one call for each run of rows that have the same arguments.
func AskControl(c *Call) (*vector.Vector, error) {
	var calls [][]types.Value
	args, callOf := make([]types.Value, len(c.Args)), vector.Make[int32](c.Arena, c.Len)
	for row := range c.Len {
		for i, arg := range c.Args {
			args[i] = arg.Value(row)
		}
		if row == 0 || c.Function.Volatility == Volatile || !slices.Equal(args, calls[len(calls)-1]) {
			calls = append(calls, slices.Clone(args))
		}
		callOf[row] = int32(len(calls) - 1)
	}
	answers, err := c.Env.Answer(c.Function.Name, calls)
	if err != nil {
		return nil, err
	}
	out := vector.NewBuilder(c.Arena, c.Result.Class(), c.Len)
	for _, call := range callOf {
		out.AppendValue(c.Arena, c.Result, answers[call])
	}
	return out.Vector(), nil
}
