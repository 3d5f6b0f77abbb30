package importer

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// postgres is a Source. All its sessions read one snapshot, so the copy is of one moment.
type postgres struct {
	config   *pgconn.Config
	first    *pgconn.PgConn // keeps the snapshot
	snapshot string
}

// beginReading has names written with their schemas, and makes it an error for a policy to hide a row.
const beginReading = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL search_path = pg_catalog; SET LOCAL row_security = off; SET LOCAL statement_timeout = 0;
	SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;
	SET LOCAL standard_conforming_strings = on; `

func openPostgres(ctx context.Context, u url.URL) (Source, error) {
	// The PG variables are for the warehouse, so they must not fill in what the URL leaves out.
	options := u.Query()
	if u.Port() == "" && !options.Has("port") {
		options.Set("port", "5432")
	}
	u.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	if len(u.Path) <= 1 && !options.Has("dbname") {
		return nil, errors.New("its URL must name a database, as in postgres://LOGIN@HOST/DATABASE")
	}
	config, err := pgconn.ParseConfig(u.String())
	if err != nil {
		return nil, err
	}
	if _, isGiven := u.User.Password(); !isGiven && !options.Has("password") && os.Getenv("PGPASSWORD") != "" {
		config.Password = ""
	}
	config.RuntimeParams = map[string]string{"application_name": "mppd import", "client_encoding": "UTF8", "options": options.Get("options")}
	p := &postgres{config: config}
	if p.first, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	records, err := queryPostgres(ctx, p.first, beginReading+"SELECT pg_export_snapshot() AS name")
	if err != nil {
		p.Close()
		return nil, err
	}
	p.snapshot = records[0]["name"]
	return p, nil
}

func (p *postgres) Close() { _ = p.first.Close(context.Background()) } // it only read

func (*postgres) Format() Format { return binaryFormat }

func (p *postgres) Read(ctx context.Context, t *Table, to io.Writer) error {
	conn, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if err := conn.Exec(ctx, beginReading+"SET TRANSACTION SNAPSHOT "+literal(p.snapshot)).Close(); err != nil {
		return err
	}
	_, err = conn.CopyTo(ctx, to, "COPY ("+t.selection()+") TO STDOUT (FORMAT binary)")
	return err
}

// queryPostgres returns the rows of all the statements in a batch.
func queryPostgres(ctx context.Context, conn *pgconn.PgConn, batch string) (records []record, _ error) {
	results, err := conn.Exec(ctx, batch).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		for _, row := range result.Rows {
			r := record{}
			for i, field := range result.FieldDescriptions {
				r[field.Name] = string(row[i])
			}
			records = append(records, r)
		}
	}
	return records, nil
}
