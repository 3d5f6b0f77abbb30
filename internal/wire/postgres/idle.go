package postgres

import (
	"time"

	"mppd/internal/control/session"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
)

// startIdleTimer ends the connection unless its next message comes within the timeout, if one is set.
// As in PostgreSQL, only the wait after ReadyForQuery counts: a pause in COPY or in a pipeline does not.
func (c *conn) startIdleTimer(effect *settings.Effect) {
	limit, code, name := effect.IdleSessionTimeout, sqlerr.IdleSessionTimeout, "idle-session"
	if c.session.Status() != session.Idle {
		limit, code, name = effect.IdleTransactionTimeout, sqlerr.IdleTransactionTimeout, "idle-in-transaction"
	}
	if limit > 0 {
		c.terminateAfter(limit, code, name)
	}
}

func (c *conn) terminateAfter(limit time.Duration, code sqlerr.Code, name string) {
	c.idleTimer = time.AfterFunc(limit, func() { c.Terminate(sqlerr.New(code, "terminating connection due to %s timeout", name)) })
}

// stopIdleTimer reports whether it comes too late.
func (c *conn) stopIdleTimer() (expired bool) {
	if c.idleTimer == nil {
		return false
	}
	expired = !c.idleTimer.Stop()
	c.idleTimer = nil
	return expired
}
