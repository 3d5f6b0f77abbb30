package tds

import (
	"encoding/binary"
	"math"
	"strings"

	"mppd/internal/control/statement"
	"mppd/internal/wire/tds/packet"
)

var order = binary.LittleEndian

// The tokens.
const (
	returnStatusToken = 0x79
	columnsToken      = 0x81
	errorToken        = 0xaa
	infoToken         = 0xab
	returnValueToken  = 0xac
	loginAckToken     = 0xad
	featureAckToken   = 0xae
	rowToken          = 0xd1
	environmentToken  = 0xe3
	doneToken         = 0xfd // ends a statement of a batch
	doneProcToken     = 0xfe // ends a procedure
	doneInProcToken   = 0xff // ends a statement of a procedure
)

// The changes that an environment token tells of.
const (
	databaseChanged   = 1
	languageChanged   = 2
	packetSizeChanged = 4
	collationChanged  = 7
	transactionBegun  = 8
	committed         = 9
	rolledBack        = 10
	connectionReset   = 18
)

// The flags of a done.
const (
	doneMore      = 0x01
	doneError     = 0x02
	doneCounted   = 0x10
	doneAttention = 0x20
)

// A done is the end of a statement or procedure. Its token is zero if there is none.
type done struct {
	token   byte
	status  uint16
	command uint16
	rows    int64
}

func (d done) appendTo(dst []byte, version packet.Version) []byte {
	dst = order.AppendUint16(order.AppendUint16(append(dst, d.token), d.status), d.command)
	if version < packet.TDS72 {
		return order.AppendUint32(dst, uint32(min(d.rows, math.MaxInt32)))
	}
	return order.AppendUint64(dst, uint64(d.rows))
}

// The codes of commands. Drivers tell by them whether a count is of rows read or of rows changed.
const (
	selectCommand = 0xc1
	execCommand   = 0xe0
)

var commandCodes = map[statement.Command]uint16{
	statement.Select: selectCommand, statement.CreateTableAs: 0xc2, statement.Insert: 0xc3, statement.Delete: 0xc4,
	statement.Update: 0xc5, statement.Merge: 0x117, statement.Copy: 0xf0, statement.Exec: execCommand,
	"CREATE": 0xc6, "DROP": 0xc7, "ALTER": 0xd8,
}

func commandCode(command statement.Command) uint16 {
	if code, ok := commandCodes[command]; ok || command == statement.UpdateStatistics {
		return code
	}
	verb, _, _ := strings.Cut(string(command), " ")
	return commandCodes[statement.Command(verb)]
}

// The flags of a column or an output parameter.
const (
	nullableFlag = 0x01
	writableFlag = 0x08
	identityFlag = 0x10
)

// appendColumnHead writes what comes before a type: the number of a user's type, which is none, and flags.
func appendColumnHead(dst []byte, version packet.Version, flags uint16) []byte {
	if version >= packet.TDS72 {
		dst = order.AppendUint16(dst, 0)
	}
	return order.AppendUint16(order.AppendUint16(dst, 0), flags)
}
