package function

import (
	"bytes"
	bin "encoding/binary"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// SessionTopic is that of the functions which describe the session and the catalog.
const SessionTopic Topic = "Session and catalog"

func init() {
	SessionTopic.Define("SUSER_NAME", "SUSER_SNAME", "SYSTEM_USER").Does("Names the session's login.", "SUSER_NAME()", "admin").
		Varies(Stable).On("", Returns(types.NationalText), ofSession(func(s *Session) types.Value { return types.Value{Bytes: s.User} }))
	SessionTopic.Define("@@VERSION", "VERSION").Does("Describes the server.", "@@VERSION LIKE '%mppd%'", "t").
		Varies(Stable).On("", Returns(types.NationalText), ofSession(func(s *Session) types.Value { return types.Value{Bytes: s.Version} }))
	SessionTopic.Define("@@SPID", "PG_BACKEND_PID").Does("Gives the session's number.", "@@SPID > 0", "t").
		Varies(Stable).On("", Returns(types.Int), ofSession(func(s *Session) types.Value { return types.IntValue(int64(s.SessionID)) }))
}

func ofSession(value func(*Session) types.Value) Kernel {
	return func(c *Call) (*vector.Vector, error) {
		return vector.Repeat(c.Arena, c.Result, value(&c.Env.Session), c.Len), nil
	}
}

// ReadVariable gives the variable that its argument names.
var ReadVariable = Internal("VARIABLE", Stable, func(c *Call) (*vector.Vector, error) {
	name := c.Args[0].Bytes(0)
	i := slices.IndexFunc(c.Env.Variables, func(v *Variable) bool { return v.Name == string(name) })
	return vector.Repeat(c.Arena, c.Result, c.Env.Variables[i].Value, c.Len), nil
})

// NextIdentity numbers the rows that a statement inserts. Its argument is the step.
var NextIdentity = Internal("IDENTITY", Volatile, func(c *Call) (*vector.Vector, error) {
	first, err := c.Env.TakeIdentities(c.Len)
	if err != nil {
		return nil, err
	}
	return c.Ints(func(i int) int64 { return first + int64(i)*c.Args[0].Ints[0] })
})

// SequenceTopic is that of the functions whose first argument names a sequence.
const SequenceTopic Topic = "Sequences"

// TakeValues is the kernel of NEXTVAL. It asks control once for each run of rows with the same sequence,
// adding their number to the arguments, and is given 8 bytes for each.
func TakeValues(c *Call) (*vector.Vector, error) {
	names, out := c.Args[0], vector.NewInts(c.Arena, c.Len)
	for from, to := 0, 0; from < c.Len; from = to {
		for to < c.Len && bytes.Equal(names.Bytes(to), names.Bytes(from)) {
			to++
		}
		answers, err := c.Env.Answer(c.Function.Name, [][]types.Value{{names.Value(from), types.IntValue(int64(to - from))}})
		if err != nil {
			return nil, err
		}
		if _, err := bin.Decode([]byte(answers[0].Bytes), bin.LittleEndian, out.Ints[from:to]); err != nil {
			return nil, err
		}
	}
	return c.Checked(out)
}
