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
	// FoldsNames puts a name that has no quotes in lower case.
	FoldsNames = postgres
	// PostgresTokens makes 0x1F, 0b11 and 1_000 integers.
	PostgresTokens = postgres
	// PostgresPrecedence ranks ^ above *, the bitwise operators below +, and IN and LIKE above comparisons.
	PostgresPrecedence = postgres
	// CaretIsPower makes ^ raise to a power. Otherwise it is exclusive or.
	CaretIsPower = postgres
	// FreesTSQLWords lets a word that only T-SQL reserves, such as top or print, be a name.
	FreesTSQLWords = postgres
	// NullsAreDistinct lets a new unique key hold any number of NULLs, unless it says otherwise.
	NullsAreDistinct = postgres
)

// The switches that make PostgreSQL's types and values.
const (
	// PostgresCasts makes every conversion PostgreSQL's, as :: always is: it rounds to an integer,
	// loses nothing as text, and sees an instant in the session's zone.
	PostgresCasts = postgres
	// PostgresNumbers types literals, arithmetic, aggregates and a numeric with no precision as PostgreSQL does.
	PostgresNumbers = postgres
	// PostgresTimes makes the difference of two timestamps an interval, and keeps new columns to microseconds.
	PostgresTimes = postgres
	// PostgresCalls gives functions the types of arguments and results that they have in PostgreSQL.
	PostgresCalls = postgres
	// ExactText gives literals and new columns the collation C, and ignores the padding of char(n) alone.
	ExactText = postgres
	// OwnCollationWins lets a column with the database's collation yield to one with another, and not conflict with it.
	OwnCollationWins = mixed | postgres
	// PostgresLike makes [ stand for itself in a pattern, and lets any character be escaped.
	PostgresLike = postgres
	// PostgresColumnNames names a result column that has no alias exactly as PostgreSQL does.
	PostgresColumnNames = postgres
	// UUIDsSortAsWritten orders them by their first group first. T-SQL starts with the last.
	UUIDsSortAsWritten = postgres
)

// The switches of statements and catalogs.
const (
	// LimitsAreUnsupported gives 0A000, and not an overflow, for a value that PostgreSQL would hold.
	LimitsAreUnsupported = postgres
	// InsertsFromLeft gives the values of an INSERT with no list to the first columns, even a serial, and defaults to the rest.
	InsertsFromLeft = postgres
	// TruncateKeepsIdentity lets the numbering go on, unless RESTART IDENTITY is written.
	TruncateKeepsIdentity = postgres
	// PostgresConstraintNames makes up names such as sale_pkey, and not PK_sale.
	PostgresConstraintNames = postgres
	// SchemaGrantsAreItsOwn refuses GRANT ALL ON SCHEMA, which in PostgreSQL does not reach the tables.
	SchemaGrantsAreItsOwn = postgres
)

// GuessesLogBase takes the first argument of LOG for the base if only that one is a constant.
const GuessesLogBase = mixed

// The switches of scripts.
const (
	// BatchMayStartWithCall lets the first statement be the name of a procedure, with no EXEC.
	BatchMayStartWithCall = synapse
	// VariablesEndWithBatch drops them then. Otherwise they last for the session.
	VariablesEndWithBatch = synapse
	// ErrorsEndStatement lets a batch go on from some errors outside a transaction, and from RAISERROR anywhere.
	ErrorsEndStatement = synapse
	// EmptyCommitFails makes it an error to COMMIT with no transaction, or with one that has failed.
	EmptyCommitFails = synapse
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
	// EveryKeyHasIndex lists an index in the catalog for a key that is NOT ENFORCED.
	EveryKeyHasIndex = synapse
	// TSQLInformationSchema gives those views T-SQL's columns and type names.
	TSQLInformationSchema = synapse
)
