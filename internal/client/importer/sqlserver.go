package importer

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"
)

// sqlServer is a Source: a dedicated SQL pool, or SQL Server. Each table is read at its own moment.
type sqlServer struct{ pool *sql.DB }

func openSQLServer(ctx context.Context, u url.URL) (Source, error) {
	options := url.Values{"app name": {"mppd import"}, "packet size": {"32767"}}
	// The driver's default leaves rows unencrypted, and trusts any certificate with the password.
	if host := u.Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		options.Set("encrypt", "true")
	}
	for name, values := range u.Query() {
		options[strings.ToLower(name)] = values
	}
	if !options.Has("database") {
		return nil, errors.New("its URL must name a database, as in sqlserver://LOGIN@HOST?database=NAME")
	}
	u.RawQuery = options.Encode()
	connector, err := mssql.NewConnector(u.String())
	if err != nil {
		return nil, err
	}
	connector.SessionInitSQL = "SET TEXTSIZE 2147483647"
	s := &sqlServer{sql.OpenDB(connector)}
	if err := s.pool.PingContext(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *sqlServer) Close() { _ = s.pool.Close() } // it only read

func (*sqlServer) Format() Format { return textFormat }

func (s *sqlServer) Read(ctx context.Context, t *Table, to io.Writer) error {
	var line []byte
	return s.scan(ctx, t.selection(), func(_ []string, row []driver.Value) error {
		line = line[:0]
		for i, value := range row {
			if value == nil {
				line = append(line, `\N`...)
			} else {
				line = t.Columns[i].encode(line, value)
			}
			line = append(line, '\t')
		}
		line[len(line)-1] = '\n'
		_, err := to.Write(line)
		return err
	})
}

func (s *sqlServer) query(ctx context.Context, query string) (records []record, _ error) {
	err := s.scan(ctx, query, func(names []string, row []driver.Value) error {
		r := record{}
		for i, value := range row {
			r[names[i]] = catalogText(value)
		}
		records = append(records, r)
		return nil
	})
	return records, err
}

// scan passes each row to take, with the names of the columns.
func (s *sqlServer) scan(ctx context.Context, query string, take func(names []string, row []driver.Value) error) error {
	rows, err := s.pool.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	row, places := make([]driver.Value, len(names)), make([]any, len(names))
	for i := range row {
		places[i] = (*any)(&row[i])
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if err := take(names, row); err != nil {
			return err
		}
	}
	return cmp.Or(rows.Err(), rows.Close())
}
