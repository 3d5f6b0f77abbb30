package test

import (
	"io"
	"strconv"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestStalledCopyHoldsNoPlace(t *testing.T) {
	s := startBusy(t)
	const clients = 3
	var inputs [clients]*io.PipeWriter
	done := make(chan error, clients)
	for i := range inputs {
		conn := s.Connect(t)
		rows, input := io.Pipe()
		inputs[i] = input
		go func() {
			_, err := conn.PgConn().CopyFrom(t.Context(), rows, "COPY t FROM STDIN")
			done <- err
		}()
		_, err := io.WriteString(input, "10\n")
		harness.Must(t, err)
	}
	for s.admin.Run("SELECT COUNT(*) FROM sys.dm_pdw_exec_requests WHERE command LIKE 'COPY%' AND group_name = 'single'") != "3" {
		time.Sleep(time.Millisecond)
	}
	s.admin.Expect("SET statement_timeout = '1min'; SELECT SUM(n) FROM t", "1")
	for _, input := range inputs {
		_, err := io.WriteString(input, "100\n")
		harness.Must(t, err)
		harness.Must(t, input.Close())
		harness.Must(t, <-done)
	}
	s.admin.Expect("SELECT SUM(n) FROM t", "331")
}

func TestStalledReaderHoldsNoPlace(t *testing.T) {
	s := startBusy(t)
	const rows = 100_000 // of 1,000 bytes, which no socket's buffers hold
	results := s.Connect(t).PgConn().Exec(t.Context(), "SELECT value, REPLICATE('x', 1000) FROM t, generate_series(1, 100000)")
	if !results.NextResult() {
		t.Fatal(results.Close())
	}
	reader, read := results.ResultReader(), 0
	for reader.NextRow() {
		read++
		if read == 1 {
			s.admin.Expect("SET statement_timeout = '1min'; SELECT n FROM t", "1")
		}
	}
	harness.Must(t, results.Close())
	if read != rows {
		t.Errorf("read %d rows, want %d", read, rows)
	}
}

func TestStalledReaderGetsItsSpooledRowsInOrder(t *testing.T) {
	t.Parallel()
	const rows = 30_000 // of 1,000 bytes
	c := harness.Start(t, control.Config{AlwaysSpill: true}).Connect(t)
	results := c.PgConn().Exec(t.Context(), "SELECT 30001 - value, REPLICATE('x', 1000) FROM generate_series(1, 30000) ORDER BY 1")
	if !results.NextResult() {
		t.Fatal(results.Close())
	}
	reader, read := results.ResultReader(), 0
	for reader.NextRow() {
		read++
		if read == 1 {
			time.Sleep(time.Second) // after which a server that always spills takes the memory back
		}
		if got := string(reader.Values()[0]); got != strconv.Itoa(read) {
			t.Fatalf("row %d is %s", read, got)
		}
	}
	harness.Must(t, results.Close())
	if read != rows {
		t.Errorf("read %d rows, want %d", read, rows)
	}
}
