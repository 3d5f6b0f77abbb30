package server

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// Limits on the size of one message, in any protocol.
const (
	MaxLoginMessage = 10 << 10
	MaxMessage      = 256 << 20
)

const loginTime = 30 * time.Second

// LimitLogin ends the connection unless loggedIn is called in time. The context is for the work of logging in.
func (c *Conn) LimitLogin() (_ context.Context, loggedIn func()) {
	ctx, cancel := context.WithTimeout(c.Context(), loginTime)
	timer := time.AfterFunc(loginTime, c.Kill)
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}

// LogLogin records a login.
func (c *Conn) LogLogin(user string, isEncrypted bool) {
	if from := c.Socket.RemoteAddr(); from.Network() != "pipe" { // which is the server running its own first scripts
		c.server.log.Info("login", zap.String("user", user), zap.Stringer("from", from), zap.Bool("tls", isEncrypted))
	}
}

// LogFailedLogin records a wrong name or password.
func (c *Conn) LogFailedLogin(user string) {
	c.server.log.Info("login failed", zap.String("user", user), zap.Stringer("from", c.Socket.RemoteAddr()))
}
