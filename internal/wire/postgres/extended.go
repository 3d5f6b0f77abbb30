package postgres

import (
	"slices"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/control/planner"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
)

// prepared is a statement that Parse has named.
type prepared struct {
	text      string
	statement *planner.Statement // nil if the text has none
	params    []pgtype.Type
	planner.Description
}

// extended handles a message of the extended protocol. With an error it returns the text that the error points into.
func (c *conn) extended(message pgproto3.FrontendMessage) (text string, err error) {
	switch m := message.(type) {
	case *pgproto3.Parse:
		return m.Query, c.parse(m)
	case *pgproto3.Bind:
		return "", c.bind(m)
	case *pgproto3.Describe:
		return "", c.describe(m)
	case *pgproto3.Execute:
		return c.execute(m.Portal, int(int32(m.MaxRows)))
	case *pgproto3.Close:
		if m.ObjectType == 'S' {
			delete(c.statements, m.Name)
		} else {
			c.closePortal(m.Name)
		}
		c.send(&pgproto3.CloseComplete{})
		return "", nil
	}
	c.broken = sqlerr.New(sqlerr.ProtocolViolation, "unexpected message")
	return "", c.broken
}

func (c *conn) parse(m *pgproto3.Parse) error {
	if m.Name != "" && c.statements[m.Name] != nil {
		return sqlerr.New(sqlerr.DuplicateStatement, "prepared statement %q already exists", m.Name)
	}
	delete(c.statements, "")
	ctx, done := c.cancellable()
	defer done()
	parsed, err := c.session.Prepare(ctx, m.Query)
	if err != nil {
		return err
	}
	p := &prepared{text: m.Query, statement: parsed}
	for _, oid := range m.ParameterOIDs {
		t, err := pgtype.Lookup(oid)
		if err != nil {
			return err
		}
		p.params, p.Params = append(p.params, t), append(p.Params, t.Holds)
	}
	if parsed != nil {
		if p.Description, err = c.session.Describe(ctx, p.statement, p.Params); err != nil {
			return err
		}
	}
	for i, t := range p.Params {
		if i == len(p.params) {
			p.params = append(p.params, pgtype.Of(t))
		} else if p.params[i].Holds.IsUnknown() {
			p.params[i] = pgtype.Of(t)
		}
	}
	c.statements[m.Name] = p
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) statement(name string) (*prepared, error) {
	if p := c.statements[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedStatement, "prepared statement %q does not exist", name)
}

func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedPortal, "portal %q does not exist", name)
}

func (f formats) suit(count int) bool {
	return (len(f) <= 1 || len(f) == count) && !slices.ContainsFunc(f, func(f pgtype.Format) bool { return f != pgtype.Text && f != pgtype.Binary })
}

func (c *conn) bind(m *pgproto3.Bind) error {
	s, err := c.statement(m.PreparedStatement)
	if err == nil && s.statement != nil && s.statement.ResultMayChange() {
		s = new(*s)
		s.Description, err = c.session.Describe(c.Context(), s.statement, s.Params)
	}
	switch {
	case err != nil:
		return err
	case m.DestinationPortal != "" && c.portals[m.DestinationPortal] != nil:
		return sqlerr.New(sqlerr.DuplicatePortal, "portal %q already exists", m.DestinationPortal)
	case len(m.Parameters) != len(s.params):
		return sqlerr.New(sqlerr.ProtocolViolation, "Bind has %d parameters, but the statement takes %d", len(m.Parameters), len(s.params))
	case !formats(m.ParameterFormatCodes).suit(len(s.params)) || !formats(m.ResultFormatCodes).suit(len(s.Fields)):
		return sqlerr.New(sqlerr.ProtocolViolation, "Bind has the wrong formats for the statement")
	}
	args := planner.Arguments{Types: make([]types.Type, len(s.params)), Values: make([]types.Value, len(s.params))}
	settings := c.session.Settings()
	for i, t := range s.params {
		args.Types[i], args.Values[i], err = t.Decode(m.Parameters[i], formats(m.ParameterFormatCodes).of(i), settings.DateOrder, settings.Zone)
		if err != nil {
			return sqlerr.From(err).Where("parameter $%d", i+1)
		}
	}
	c.closePortal(m.DestinationPortal)
	c.portals[m.DestinationPortal] = &portal{Portal: c.session.Bind(s.statement, args), conn: c, prepared: s, formats: slices.Clone(m.ResultFormatCodes)}
	c.send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) describe(m *pgproto3.Describe) error {
	if m.ObjectType != 'S' {
		if c.portals[m.Name] == nil {
			if fields := c.session.CursorFields(m.Name); fields != nil {
				c.send(rowDescription(fields, nil))
				return nil
			}
		}
		p, err := c.portal(m.Name)
		if err == nil && !p.deferDescription() {
			c.send(rowDescription(p.Fields, p.formats))
		}
		return err
	}
	s, err := c.statement(m.Name)
	if err != nil {
		return err
	}
	oids := make([]pgtype.OID, len(s.params))
	for i, t := range s.params {
		oids[i] = t.OID
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.send(rowDescription(s.Fields, nil))
	return nil
}
