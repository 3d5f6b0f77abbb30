package tds

import (
	"context"
	"strings"

	"mppd/internal/control/procedure"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
	"mppd/internal/wire/tds/datatype"
	"mppd/internal/wire/tds/packet"
)

// maxArguments is SQL Server's limit, which drivers keep to, and the three that sp_prepexec takes for itself.
const maxArguments = 2100 + 3

// numberedProcedures are those that a client may call by number.
var numberedProcedures = map[uint16]string{
	1: "sp_cursor", 2: "sp_cursoropen", 3: "sp_cursorprepare", 4: "sp_cursorexecute", 5: "sp_cursorprepexec",
	6: "sp_cursorunprepare", 7: "sp_cursorfetch", 8: "sp_cursoroption", 9: "sp_cursorclose",
	10: "sp_executesql", 11: "sp_prepare", 12: "sp_execute", 13: "sp_prepexec", 14: "sp_prepexecrpc", 15: "sp_unprepare",
}

// A call is one of those in a request.
type call struct {
	name ast.Name
	args []procedure.Argument
}

// runCalls runs one call after another. As in SQL Server, one that fails does not stop the next.
func (r *reply) runCalls(ctx context.Context, message *packet.Fields) error {
	r.isCall = true
	for len(*message) > 0 {
		next, err := r.readCall(message)
		if err != nil {
			return err
		}
		err = r.runCall(ctx, next)
		if err != nil && (len(*message) == 0 || ctx.Err() != nil || r.out.Err() != nil) {
			return err
		} else if err != nil {
			r.failWith(err)
		}
	}
	return nil
}

func (r *reply) readCall(f *packet.Fields) (c call, err error) {
	const byNumber, byReference, useDefault = 0xffff, 0x01, 0x02
	defer sqlerr.Recover(&err)
	var name string
	if length := f.Uint16(); length == byNumber {
		name = numberedProcedures[f.Uint16()]
	} else {
		name = strings.TrimSuffix(f.Text(int(length)), ";1") // the number of the only procedure in its group
	}
	if c.name = token.ObjectName(name); c.name == nil {
		return c, sqlerr.New(sqlerr.UndefinedFunction, "%q is not the name of a procedure", sqlerr.Excerpt(name))
	}
	f.Uint16() // options, which ask to plan again or to leave out columns that the client has. Neither need be heeded.
	for len(*f) > 0 && !r.acceptSeparator(f) {
		if len(c.args) == maxArguments {
			return c, sqlerr.New(sqlerr.LimitExceeded, "a call has at most 2100 parameters")
		}
		arg := procedure.Argument{Name: f.Name()}
		flags := f.Byte()
		arg.IsOutput, arg.IsDefault = flags&byReference != 0, flags&useDefault != 0
		info := r.peer.Read(f, datatype.InCall)
		arg.Type = info.Type
		arg.Value, err = info.ReadValue(f)
		if err != nil {
			return c, sqlerr.From(err).Where("parameter %d %s", len(c.args)+1, arg.Name)
		}
		c.args = append(c.args, arg)
	}
	return c, nil
}

// acceptSeparator takes the byte between two calls, which stands where the length of an argument's name would.
func (r *reply) acceptSeparator(f *packet.Fields) bool {
	separator := byte(0xff)
	if r.peer.Version < packet.TDS72 {
		separator = 0x80
	}
	if (*f)[0] != separator {
		return false
	}
	f.Byte()
	return true
}

func (r *reply) runCall(ctx context.Context, c call) (err error) {
	var result procedure.Result
	r.callFailed = false
	if procedure.IsSystemName(c.name, "sp_reset_connection") {
		err = r.reset(false)
	} else {
		result, err = r.session.Call(ctx, c.name, c.args, r)
	}
	if err != nil {
		return err
	}
	r.sendStatus(result.Status)
	for position, arg := range c.args {
		if arg.IsOutput && len(result.Outputs) > 0 {
			r.sendOutput(position, result.Outputs[0])
			result.Outputs = result.Outputs[1:]
		}
	}
	end := done{token: doneProcToken, command: execCommand}
	if r.callFailed {
		end.status = doneError
	}
	r.complete(end)
	return nil
}

func (r *reply) sendOutput(position int, arg procedure.Argument) {
	const ofProcedure = 0x01 // and not the result of a function
	value := vector.Repeat(nil, arg.Type, arg.Value, 1)
	column := r.peer.Describe(arg.Type, value)
	cell, _ := column.Encode(nil, value) // its type was chosen to fit
	data := packet.AppendName(order.AppendUint16([]byte{returnValueToken}, uint16(position)), arg.Name)
	data = appendColumnHead(append(data, ofProcedure), r.peer.Version, nullableFlag)
	r.send(append(r.peer.Append(data, column.Info, datatype.InCall), cell.Bytes(0)...))
}
