package server

import (
	"time"

	"mppd/internal/control/session"
	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
)

// StartIdleTimer ends the connection unless its next message comes within the timeout, if one is set.
// As in PostgreSQL, only the wait for a request counts: a pause in a load or in a pipeline does not.
func (c *Conn) StartIdleTimer(effect *settings.Effect, status session.Status) {
	limit, code, name := effect.IdleSessionTimeout, sqlerr.IdleSessionTimeout, "idle-session"
	if status != session.Idle {
		limit, code, name = effect.IdleTransactionTimeout, sqlerr.IdleTransactionTimeout, "idle-in-transaction"
	}
	if limit > 0 {
		c.terminateAfter(limit, code, name)
	}
}

func (c *Conn) terminateAfter(limit time.Duration, code sqlerr.Code, name string) {
	c.idleTimer = time.AfterFunc(limit, func() { c.Terminate(sqlerr.New(code, "terminating connection due to %s timeout", name)) })
}

// StopIdleTimer reports whether it comes too late.
func (c *Conn) StopIdleTimer() (expired bool) {
	if c.idleTimer == nil {
		return false
	}
	expired = !c.idleTimer.Stop()
	c.idleTimer = nil
	return expired
}
