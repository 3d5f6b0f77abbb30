package test

import (
	"bytes"
	"io"
	"net"
	"slices"
	"testing"

	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/wire/tds/packet"
	"mppd/test/harness"
)

func TestTDSDeclines(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	says := func(c harness.RawTDS, kind packet.Type, message []byte, want string) {
		t.Helper()
		response, err := c.Ask(kind, message)
		if err != nil || !bytes.Contains(response, harness.UTF16(want)) {
			t.Errorf("want %q, got %q and %v", want, bytes.ReplaceAll(response, []byte{0}, nil), err)
		}
	}
	const optionFlags2, integrated = 25, 0x80
	login := harness.LoginMessage()
	login[optionFlags2] |= integrated
	says(server.DialTDS(t), packet.Login, login, "integrated authentication")
	says(server.DialTDS(t), packet.Batch, harness.BatchMessage("SELECT 1"), "this port speaks")
	says(server.LogInTDS(t), packet.Transaction, []byte(harness.NoHeaders+"\x00\x00"), "distributed transaction")
	says(server.LogInTDS(t), packet.BulkLoad, []byte{0}, "no INSERT BULK")

	const asksForMARS = "\x04\x00\x06\x00\x01\xff\x01"
	response, err := server.DialTDS(t).Ask(packet.PreLogin, []byte(asksForMARS))
	if err != nil || response[len(response)-1] != 0 { // the value of the last option
		t.Errorf("a pre-login gives %x and %v", response, err)
	}
}

func TestTDSEndsOnlyABadConnection(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	other := server.LogInTDS(t)
	for _, start := range []string{"\x01\x01\x00\x04", "\x01\x01\xff\xff", "\x63\x01\x00\x08"} {
		c := server.LogInTDS(t)
		_, err := io.WriteString(c, start+"\x00\x00\x00\x00")
		harness.Must(t, err)
		_, _ = io.Copy(io.Discard, c) // which returns when the server hangs up
	}
	c := server.DialTDS(t)
	_ = c.Send(packet.Login, make([]byte, 1<<20)) // the server need not wait for the end of it
	_, _ = io.Copy(io.Discard, c)
	_, err := other.Ask(packet.Batch, harness.BatchMessage("SELECT 1"))
	harness.Must(t, err)
}

// FuzzTDS sends any message before a login, after one, or as the rows of a bulk load. The harness fails it on an internal error.
func FuzzTDS(f *testing.F) {
	const beforeLogin, afterLogin, inBulkLoad = 0, 1, 2
	const columns = "n int, d decimal(20, 2), s varchar(9), l nvarchar(max), at datetimeoffset(3), u uniqueidentifier"
	const executeSQL, textArgument = "\xff\xff\x0a\x00\x00\x00", "\x00\x00\xe7\x10\x00\x09\x04\xd0\x00\x34\x10\x00"
	const bulkColumns = "\x81\x06\x00"
	column := func(info string) string { return "\x00\x00\x00\x00\x01\x00" + info + "\x00" }
	rows := bulkColumns + column("\x26\x04") + column("\x6a\x05\x09\x02") + column("\xa7\x09\x00\x09\x04\xd0\x00\x34") +
		column("\xe7\xff\xff\x09\x04\xd0\x00\x34") + column("\x2b\x00") + column("\x24\x10") +
		"\xd1\x04\x01\x00\x00\x00" + "\x05\x01\x07\x00\x00\x00" + "\x01\x00\xe9" + "\x02\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00a\x00\x00\x00\x00\x00" +
		"\x08\x01\x00\x00\x01\x00\x00\x00\x00" + "\x00"
	add := func(stage byte, kind packet.Type, message []byte) {
		for _, size := range []int{len(message), len(message) - 1, len(message) / 2, len(message) / 3} {
			f.Add(stage, byte(kind), message[:size])
		}
	}
	add(beforeLogin, packet.Login, harness.LoginMessage())
	add(beforeLogin, packet.PreLogin, []byte("\x01\x00\x06\x00\x01\xff\x02"))
	add(afterLogin, packet.RemoteCall, slices.Concat([]byte(harness.NoHeaders+executeSQL+textArgument), harness.UTF16("SELECT 1")))
	add(afterLogin, packet.Transaction, []byte(harness.NoHeaders+"\x07\x00\x00\x01\x02\x00"))
	add(inBulkLoad, packet.BulkLoad, []byte(rows))
	server := harness.Start(f, control.Config{Log: zap.NewNop()})
	server.Connect(f).Run("CREATE TABLE t (" + columns + ")")
	f.Fuzz(func(t *testing.T, stage, kind byte, message []byte) {
		c := server.DialTDS(t)
		if stage%3 >= afterLogin {
			_, err := c.Ask(packet.Login, harness.LoginMessage())
			harness.Must(t, err)
		}
		if stage%3 == inBulkLoad {
			_, err := c.Ask(packet.Batch, harness.BatchMessage("INSERT BULK t ("+columns+")"))
			harness.Must(t, err)
		}
		_ = c.Send(packet.Type(kind), message) // the server may hang up first
		if socket, ok := c.Conn.(*net.TCPConn); ok {
			_ = socket.CloseWrite()
		}
		_, _ = io.Copy(io.Discard, c)
	})
}
