// Package monitor is the system views of what the server is doing: its sessions, requests, steps, queues and nodes.
package monitor

import (
	"mppd/internal/control/system"
	"mppd/internal/data/types"
)

// A reader makes the rows of views for one statement.
type reader struct{ *system.Context }

func defineTable(qualifiedName, columns string, rows func(c *reader, add func(row ...types.Value)) error) {
	system.DefineTable(qualifiedName, columns, func(c *system.Context, add func(...types.Value)) error { return rows(&reader{c}, add) })
}

var moment, sessionID = system.Moment, system.SessionID

func text(s string) types.Value { return types.Value{Bytes: s} }

func integer[T ~int | ~int64 | ~uint64](n T) types.Value { return types.IntValue(int64(n)) }

func optionalText(s string) types.Value { return onlyIf(s != "", text(s)) }

func onlyIf(holds bool, value types.Value) types.Value {
	if !holds {
		return types.Null
	}
	return value
}
