package postgres

import (
	"cmp"
	"context"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"mppd/internal/control"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/wire/server"
)

const mechanism = "SCRAM-SHA-256"

// startUp takes a new connection as far as having a session. A cancel request gets none.
func (c *conn) startUp() error {
	ctx, loggedIn := c.LimitLogin()
	defer loggedIn()
	for {
		message, err := c.receiveStartup()
		switch m := message.(type) {
		case *pgproto3.SSLRequest:
			err = c.startTLS(ctx)
		case *pgproto3.GSSEncRequest:
			err = c.write([]byte{'N'})
		case *pgproto3.CancelRequest:
			c.protocol.cancel(m)
			return nil
		case *pgproto3.StartupMessage:
			if err := c.CheckRoom(); err != nil {
				return err
			}
			return c.logIn(ctx, m.Parameters)
		}
		if err != nil {
			return err
		}
	}
}

func (c *conn) logIn(ctx context.Context, parameters map[string]string) (err error) {
	if err := c.checkEncrypted(); err != nil {
		return err
	}
	user := parameters["user"]
	login := c.protocol.warehouse.Login(user)
	if err := c.authenticate(login); err != nil {
		if c.broken != nil {
			return c.broken
		}
		c.LogFailedLogin(user)
		return sqlerr.New(sqlerr.InvalidPassword, "password authentication failed for user %q", user)
	}
	c.LogLogin(login.Name, c.encrypted != nil)
	c.send(&pgproto3.AuthenticationOk{})
	if c.session, err = c.protocol.warehouse.Connect(ctx, login, cmp.Or(parameters["database"], control.DefaultDatabase)); err != nil {
		return err
	}
	if err := c.configure(parameters); err != nil {
		return err
	}
	c.limit = server.MaxMessage
	c.send(c.protocol.giveKey(c))
	return nil
}

func (c *conn) authenticate(login *schema.Login) error {
	// The name in the exchange itself is ignored: clients leave it empty.
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		factors := scram.KeyFactors{Salt: string(login.Salt), Iters: login.Iterations}
		return scram.StoredCredentials{KeyFactors: factors, StoredKey: login.StoredKey, ServerKey: login.ServerKey}, nil
	})
	if err != nil {
		return err
	}
	exchange := verifier.NewConversation()
	challenge, err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}}, pgproto3.AuthTypeSASL, exchange)
	if err != nil {
		return err
	}
	signature, err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: challenge}, pgproto3.AuthTypeSASLContinue, exchange)
	if err != nil || !exchange.Valid() {
		return sqlerr.New(sqlerr.InvalidPassword, "the proof is wrong")
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: signature})
	return nil
}

// ask sends a message of the exchange, and returns what to say to the client's answer.
func (c *conn) ask(question pgproto3.BackendMessage, stage uint32, exchange *scram.ServerConversation) ([]byte, error) {
	c.send(question)
	if err := cmp.Or(c.flush(), c.backend.SetAuthType(stage)); err != nil {
		return nil, err
	}
	message, err := c.receive()
	var answer []byte
	switch m := message.(type) {
	case *pgproto3.SASLInitialResponse:
		answer = m.Data
	case *pgproto3.SASLResponse:
		answer = m.Data
	}
	if err != nil {
		return nil, err
	}
	next, err := exchange.Step(string(answer))
	return []byte(next), err
}
