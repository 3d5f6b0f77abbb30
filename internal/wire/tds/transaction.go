package tds

import (
	"cmp"
	"context"
	"strings"

	"mppd/internal/control/session"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/wire/tds/packet"
)

// The requests of a transaction manager. Those with other numbers are for distributed transactions.
const (
	beginRequest    = 5
	commitRequest   = 7
	rollbackRequest = 8
	saveRequest     = 9
)

var isolationLevels = map[byte]string{1: "READ UNCOMMITTED", 2: "READ COMMITTED", 3: "REPEATABLE READ", 4: "SERIALIZABLE", 5: "SNAPSHOT"}

// changeTransaction runs the statements that a request stands for.
func (r *reply) changeTransaction(ctx context.Context, f *packet.Fields) error {
	const beginsNext = 0x01
	var text string
	switch request := f.Uint16(); request {
	case beginRequest:
		return r.begin(ctx, readBegin(f))
	case saveRequest:
		text = "SAVE TRANSACTION" + readTransactionName(f)
	case commitRequest, rollbackRequest:
		text = "COMMIT TRANSACTION"
		if request == rollbackRequest {
			text = "ROLLBACK TRANSACTION"
		}
		text += readTransactionName(f)
		if f.Byte()&beginsNext != 0 {
			return r.endAndBegin(ctx, text, readBegin(f))
		}
	default:
		return sqlerr.Unsupported("a distributed transaction")
	}
	return r.runAsOne(ctx, text)
}

// endAndBegin begins the next transaction even if a commit fails. Otherwise a client that has
// turned autocommit off would go on with each statement committing by itself.
func (r *reply) endAndBegin(ctx context.Context, end, begin string) error {
	err := r.runAsOne(ctx, end)
	r.reportChanges(false)
	if r.session.Status() != session.Idle {
		return err
	}
	return cmp.Or(err, r.begin(r.Context(), begin))
}

func (r *reply) begin(ctx context.Context, text string) error {
	err := r.runAsOne(ctx, text)
	r.session.NoteDriverTransaction()
	return err
}

// runAsOne runs statements whose ends the client does not expect to hear of.
func (r *reply) runAsOne(ctx context.Context, text string) error {
	return r.session.RunBatch(ctx, text, changesOnly{r})
}

type changesOnly struct{ *reply }

func (c changesOnly) Complete(done statement.Completion) {
	c.reportChanges(done.Command == statement.Commit)
}

// readBegin sets the isolation level for the session, as SQL Server does.
func readBegin(f *packet.Fields) (text string) {
	if level, changes := isolationLevels[f.Byte()]; changes {
		text = "SET TRANSACTION ISOLATION LEVEL " + level + "; "
	}
	return text + "BEGIN TRANSACTION" + readTransactionName(f)
}

// readTransactionName returns the name as SQL. Unlike those of other names, its length counts bytes.
func readTransactionName(f *packet.Fields) string {
	name := f.Text(int(f.Byte()) / 2)
	if name == "" {
		return ""
	}
	return ` "` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
