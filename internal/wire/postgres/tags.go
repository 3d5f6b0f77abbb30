package postgres

import (
	"cmp"
	"strconv"

	"mppd/internal/control/statement"
)

// tags picks the completions that a client is told of. It expects one for each
// result of a block or procedure, and exactly one for any statement that has none.
type tags struct {
	inResult bool
	results  int // that nested statements have ended
	// lastCount is that of the last nested statement that changed rows. It stands for the whole, if that has no result.
	lastCount statement.Completion
}

func (t *tags) next(done statement.Completion, noCount bool) (_ statement.Completion, isSent bool) {
	before := *t
	switch {
	case !done.Nested && done.Failed:
		*t, done = tags{}, statement.Counted(statement.Select, 0)
	case !done.Nested:
		*t = tags{}
		if !before.inResult && before.lastCount.Counted {
			done = before.lastCount
		}
		return done, before.inResult || before.results == 0
	case t.inResult:
		t.inResult, t.results = false, t.results+1
		if done.Failed {
			done = statement.Counted(statement.Select, 0)
		}
	case done.Counted && !done.Failed && !noCount:
		t.lastCount = done
	}
	return done, before.inResult
}

// tagWords has those that are not the command's own. Clients expect a count in a tag that starts with UPDATE.
var tagWords = map[statement.Command]string{
	statement.Insert: "INSERT 0", statement.CreateTableAs: "SELECT", statement.UpdateStatistics: "ANALYZE",
	statement.Block: "DO", statement.Exec: "CALL",
}

func commandTag(done statement.Completion) []byte {
	tag := append(make([]byte, 0, 32), cmp.Or(tagWords[done.Command], string(done.Command))...)
	if done.Counted {
		tag = strconv.AppendInt(append(tag, ' '), done.Rows, 10)
	}
	return tag
}
