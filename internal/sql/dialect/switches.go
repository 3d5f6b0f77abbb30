package dialect

// A Switch is one behaviour, and its value is the set of dialects that have it.
type Switch uint8

// Has reports whether a switch is on in d.
func (d Dialect) Has(s Switch) bool { return s&(1<<d) != 0 }

const (
	mixed    Switch = 1 << Mixed
	synapse  Switch = 1 << Synapse
	postgres Switch = 1 << Postgres
)

// The switches of the grammar.
const (
	// EqualsNamesColumn makes SELECT a = b an alias, and not a comparison.
	EqualsNamesColumn = synapse | mixed
	// NullsSortHighest is the order where NULLS FIRST or LAST is not written.
	NullsSortHighest = postgres
)

// The switches of scripts.
const (
	// VariablesEndWithBatch drops them then. Otherwise they last for the session.
	VariablesEndWithBatch = synapse
)

// PosesAsPool makes @@VERSION and SERVERPROPERTY name a dedicated SQL pool, since its tools go by those.
const PosesAsPool = synapse
