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
	// SignRanksWithAddition makes 6 / -2 * 3 mean 6 / -(2 * 3).
	SignRanksWithAddition = synapse
	// NullsSortHighest is the order where NULLS FIRST or LAST is not written.
	NullsSortHighest = postgres
)

// GuessesLogBase takes the first argument of LOG for the base if only that one is a constant.
const GuessesLogBase = mixed

// The switches of scripts.
const (
	// VariablesEndWithBatch drops them then. Otherwise they last for the session.
	VariablesEndWithBatch = synapse
	// ErrorsEndStatement lets a batch go on from some errors outside a transaction, and from RAISERROR anywhere.
	ErrorsEndStatement = synapse
	// FailedTransactionEndsWithBatch rolls it back then. Otherwise it waits for ROLLBACK.
	FailedTransactionEndsWithBatch = synapse
)

// PosesAsPool makes @@VERSION and SERVERPROPERTY name a dedicated SQL pool, since its tools go by those.
const PosesAsPool = synapse

// The switches by which synapse departs from mixed, most of which lose information.
const (
	// IntegerAggregates gives COUNT, and SUM and AVG of integers, an integer type no wider than int or the argument's.
	IntegerAggregates = synapse
	// ShortDefaultSizes makes a bare varchar hold 1 character, or 30 in a cast, and a bare decimal 18 whole digits.
	ShortDefaultSizes = synapse
	// TSQLConversions applies convert.TSQL, and converts a string constant as it would any other text.
	TSQLConversions = synapse
	// DeclaredResults gives each function's result the type and length that T-SQL declares, and cuts it to that.
	DeclaredResults = synapse
	// TSQLLike leaves a backslash in a pattern as it is, and makes the trailing blanks of nvarchar count.
	TSQLLike = synapse
	// VariantsKeepFamily makes a sql_variant unequal to every value of another family of types, such as 1 to '1'.
	VariantsKeepFamily = synapse
	// UnnamedColumnsEmpty names a result column only if it has an alias or is a column.
	UnnamedColumnsEmpty = synapse
	// TSQLInformationSchema gives those views T-SQL's columns and type names.
	TSQLInformationSchema = synapse
)
