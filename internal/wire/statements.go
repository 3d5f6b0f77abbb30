package wire

import "mppd/internal/data/sqlerr"

// Deallocate implements session.Client.
func (c *conn) Deallocate(name string) bool {
	existed := c.statements[name] != nil
	delete(c.statements, name)
	return existed
}

// DeallocateAll implements session.Client.
func (c *conn) DeallocateAll() { clear(c.statements) }

// Complete implements session.Client. A portal has one result, which ends with the whole statement.
func (r *reply) Complete(tag string) {
	if r.describes {
		r.complete(tag)
	} else {
		r.portal.innerTag = tag
	}
}

func errSecondResult() error {
	return sqlerr.Unsupported("a second result from one prepared statement").
		Hint("Send it as a simple query. In JDBC that is preferQueryMode=simple.")
}
