package test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"mppd/internal/external/pgcopy"
	"mppd/internal/wire/tds/packet"
	"mppd/test/harness"
)

const (
	sampleRows, sampleCopies = 1_000_000, 10
	sampleColumns            = "id bigint, customer int, sold date, at datetime2(3), amount decimal(12, 2), ratio float, region varchar(20), note nvarchar(40)"
)

// BenchmarkProtocols gives the server's processor time to send and to load ten million rows over each port.
// A load repeats the bytes of a result, so that no client has to encode them.
func BenchmarkProtocols(b *testing.B) {
	mppd := harness.Command{Binary: harness.Build(b), Dir: b.TempDir(), Timeout: time.Hour}.With("MPPD_ADMIN_PASSWORD=" + harness.Password)
	server := mppd.Serve(b, "serve", "--tds", "127.0.0.1:0", "--memory", "4GiB")
	pg, tds := server.Connect(b), server.LogInTDS(b)
	pg.Run(fmt.Sprintf(`CREATE TABLE sample (%s); CREATE TABLE loaded (%[1]s);
		INSERT sample SELECT value, value * 31 %% 99991, DATEADD(day, value %% 2000, CAST('2020-01-01' AS date)), DATEADD(second, value, '2020-01-01'),
			value %% 100000 / 100.0, value / 7e0, CONCAT('region ', value %% 25), CONCAT('order number ', value) FROM GENERATE_SERIES(1, %d)`,
		sampleColumns, sampleRows))
	pg.Run(fmt.Sprintf("CREATE TABLE whole AS SELECT sample.* FROM sample, GENERATE_SERIES(1, %d)", sampleCopies))
	pg.Run("SELECT MAX(id), MAX(customer), MAX(sold), MAX(at), MAX(amount), MAX(ratio), MAX(region), MAX(note) FROM whole") // to fill the cache
	measure := func(name string, run func() error) {
		b.Run(name, func(b *testing.B) {
			before := server.ProcessorTime(b)
			for b.Loop() {
				harness.Must(b, run())
			}
			b.ReportMetric((server.ProcessorTime(b)-before).Seconds()/float64(b.N), "server-s/op")
		})
	}
	for format, name := range []string{"text", "binary"} {
		measure("fetch/postgres-"+name, func() error {
			_, err := pg.PgConn().ExecParams(b.Context(), "SELECT * FROM whole", nil, nil, nil, []int16{int16(format)}).Close()
			return err
		})
	}
	measure("fetch/tds", func() error {
		return cmp.Or(tds.Send(packet.Batch, harness.BatchMessage("SELECT * FROM whole")), tds.Receive(io.Discard))
	})
	for name, load := range map[string]func() error{
		"postgres-text": copyLoad(b, pg, "text", "", ""), "postgres-binary": copyLoad(b, pg, "binary", pgcopy.Header, pgcopy.Trailer), "tds": bulkLoad(b, tds),
	} {
		measure("load/"+name, func() error {
			pg.Run("TRUNCATE TABLE loaded")
			defer pg.Expect("SELECT COUNT(*) FROM loaded", fmt.Sprint(sampleRows*sampleCopies))
			return load()
		})
	}
}

func copyLoad(b *testing.B, pg harness.Conn, format, header, trailer string) func() error {
	var data strings.Builder
	_, err := pg.PgConn().CopyTo(b.Context(), &data, "COPY sample TO STDOUT (FORMAT "+format+")")
	harness.Must(b, err)
	rows := data.String()[len(header) : data.Len()-len(trailer)]
	return func() error {
		var pieces []io.Reader
		for _, piece := range slices.Concat([]string{header}, slices.Repeat([]string{rows}, sampleCopies), []string{trailer}) {
			pieces = append(pieces, strings.NewReader(piece))
		}
		_, err := pg.PgConn().CopyFrom(b.Context(), io.MultiReader(pieces...), "COPY loaded FROM STDIN (FORMAT "+format+")")
		return err
	}
}

func bulkLoad(b *testing.B, tds harness.RawTDS) func() error {
	const doneSize = 13
	result, err := tds.Ask(packet.Batch, harness.BatchMessage("SELECT * FROM sample"))
	harness.Must(b, err)
	lastName := harness.UTF16("note")
	rowsAt := bytes.Index(result, lastName) + len(lastName)
	pieces := append([][]byte{result[:rowsAt]}, slices.Repeat([][]byte{result[rowsAt : len(result)-doneSize]}, sampleCopies)...)
	return func() error {
		if _, err := tds.Ask(packet.Batch, harness.BatchMessage("INSERT BULK loaded ("+sampleColumns+")")); err != nil {
			return err
		}
		_, err := tds.Ask(packet.BulkLoad, pieces...)
		return err
	}
}
