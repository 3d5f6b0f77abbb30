package settings

import "math"

// ProtocolVersion is the PostgreSQL whose clients the server is written for.
const ProtocolVersion = "16.0"

// The isolation levels, as SHOW spells them.
const (
	ReadUncommitted = "read uncommitted" // which reads committed data too
	ReadCommitted   = "read committed"
	RepeatableRead  = "repeatable read"
)

var isolation = oneOf(map[string]string{
	ReadCommitted: ReadCommitted, ReadUncommitted: ReadUncommitted, RepeatableRead: RepeatableRead, "snapshot": RepeatableRead,
})

// dialectSetting has the value of the client's own dialect until it is set.
var dialectSetting = &Setting{Name: "dialect", Reported: true, accept: dialectName, Doc: "What the spellings mean that T-SQL and PostgreSQL share."}

var all = []*Setting{
	{Name: "application_name", Reported: true, accept: anything, Doc: "Names the client in the activity views."},
	fixed("bytea_output", "hex", "The text form of binary data."),
	{Name: "check_function_bodies", Initial: "on", accept: onOrOff, Doc: "Is for the languages of PostgreSQL's functions, of which there are none."},
	{Name: "client_encoding", Initial: "UTF8", Reported: true, accept: encoding, Doc: "The client's character set."},
	{
		Name: "client_min_messages", Initial: "notice", Doc: "The least severe message that the client is sent.",
		accept: among("debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"),
	},
	{Name: "DateStyle", Initial: "ISO, MDY", Reported: true, accept: dateStyle, amends: true, Doc: "How dates are written and read."},
	fixed("default_table_access_method", "heap", "PostgreSQL's name for ordinary tables."),
	{Name: "default_tablespace", accept: among("", "pg_default"), Doc: "There is one tablespace."},
	{Name: "default_transaction_isolation", Initial: ReadCommitted, accept: isolation, Doc: "The isolation of new transactions."},
	{Name: "default_transaction_read_only", Initial: "off", Reported: true, accept: onOrOff, Doc: "Makes new transactions read-only."},
	dialectSetting,
	{Name: "dry_run", Initial: "off", accept: onOrOff, atStartup: true, Doc: "Keeps the session from committing any change."},
	// Each of these means the shortest text that reads back the same.
	{Name: "extra_float_digits", Initial: "1", accept: among("1", "2", "3"), Doc: "The digits shown of a float."},
	{Name: "idle_in_transaction_session_timeout", Initial: "0", accept: timeout, Doc: "The longest idle time in a transaction, or 0 for no limit."},
	{Name: "idle_session_timeout", Initial: "0", accept: timeout, Doc: "The longest idle time outside a transaction, or 0 for no limit."},
	{Name: "in_hot_standby", Initial: "off", Reported: true, Doc: "The server is not a standby."},
	{Name: "integer_datetimes", Initial: "on", Reported: true, Doc: "Times are sent as integers."},
	{Name: "IntervalStyle", Initial: "postgres", Reported: true, accept: among("postgres"), Doc: "The text form of intervals."},
	{Name: "jit", Initial: "off", accept: onOrOff, Doc: "Allows compiling queries to machine code, which is never needed."},
	{Name: "lc_collate", Initial: "C", Doc: "The server's locale. Collations order text."},
	{Name: "lc_ctype", Initial: "C", Doc: "The server's locale."},
	fixed("lc_messages", "C", "The language of messages."),
	{Name: "lock_timeout", Initial: "0", accept: timeout, Doc: "The longest wait for a lock, or 0 for no limit."},
	{Name: "max_identifier_length", Initial: "128", Doc: "The most characters in a name."},
	{Name: "max_index_keys", Initial: "32", Doc: "The most columns in an index's key."},
	fixed("password_encryption", "scram-sha-256", "How passwords are stored."),
	{Name: "row_security", Initial: "on", accept: onOrOff, Doc: "If off, a query that a row filter would narrow fails instead."},
	{Name: "search_path", Initial: "dbo, public", accept: anything, Doc: "The schemas in which a bare name is looked for."},
	{Name: "server_encoding", Initial: "UTF8", Reported: true, Doc: "The server's character set."},
	{Name: "server_version", Initial: ProtocolVersion, Reported: true, Doc: "The PostgreSQL version that clients should assume."},
	{Name: "server_version_num", Initial: "160000", Doc: "server_version as a number."},
	{Name: "standard_conforming_strings", Initial: "on", Reported: true, accept: always(true), Doc: "Backslashes in strings are text."},
	{Name: "statement_timeout", Initial: "0", accept: timeout, Doc: "The longest that a statement may take, or 0 for no limit."},
	{Name: "synchronize_seqscans", Initial: "off", accept: onOrOff, Doc: "Allows a scan to join another that is under way, which none does."},
	{Name: "synchronous_commit", Initial: "on", accept: always(true), Doc: "A commit waits until it is durable."},
	{Name: "temp_file_limit", Initial: "-1", accept: sizeLimit, Doc: "The most that a statement may spill, or -1 for the server's limit."},
	{Name: "TimeZone", Initial: "UTC", Reported: true, accept: zone, Doc: "The zone in which times with an offset are shown."},
	{Name: "transaction_isolation", inherits: "default_transaction_isolation", accept: isolation, Doc: "This transaction's isolation."},
	{Name: "transaction_read_only", inherits: "default_transaction_read_only", accept: onOrOff, Doc: "Makes this transaction read-only."},

	{Name: "transaction_timeout", Initial: "0", accept: among("0"), Doc: "A transaction has no limit of its own."},
	{Name: "xmloption", Initial: "content", accept: among("content", "document"), Doc: "Is for the type xml, which there is not."},

	fixedOption("ANSI_DEFAULTS", false, "The options that it stands for are set one by one."),
	fixedOption("ANSI_NULL_DFLT_OFF", false, "Columns allow NULL unless they say otherwise."),
	fixedOption("ANSI_NULL_DFLT_ON", true, "Columns allow NULL unless they say otherwise."),
	fixedOption("ANSI_NULLS", true, "A comparison with NULL is unknown."),
	fixedOption("ANSI_PADDING", true, "Trailing spaces are stored."),
	fixedOption("ANSI_WARNINGS", true, "Overflow and truncation are errors."),
	fixedOption("ARITHABORT", true, "Overflow and division by zero end the statement."),
	fixedOption("ARITHIGNORE", false, "Overflow and division by zero are reported."),
	fixedOption("CONCAT_NULL_YIELDS_NULL", true, "Adding NULL to a string gives NULL."),
	{Name: "CURSOR_CLOSE_ON_COMMIT", Option: true, Initial: "off", accept: onOrOff, Doc: "Is for T-SQL's cursors, of which there are none."},
	{Name: "DATEFIRST", Option: true, Initial: "7", accept: wholeNumber(1, 7), Doc: "The first day of the week, from 1 for Monday."},
	{
		Name: "DATEFORMAT", Option: true, Initial: "mdy", Doc: "The order of the parts of a date such as 01/02/2015.",
		accept: among("mdy", "dmy", "ymd", "ydm", "myd", "dym"),
	},
	{Name: "FMTONLY", Option: true, Initial: "off", accept: onOrOff, Doc: "Makes statements give only the columns of their results."},
	{Name: "IMPLICIT_TRANSACTIONS", Option: true, Initial: "off", accept: onOrOff, Doc: "Makes the use of a table begin a transaction."},
	{
		Name: "LANGUAGE", Option: true, Initial: "us_english", Doc: "The language of month and day names.",
		accept: oneOf(map[string]string{"us_english": "us_english", "english": "us_english"}),
	},
	{Name: "NOCOUNT", Option: true, Initial: "off", accept: onOrOff, Doc: "Keeps a block or procedure from reporting a row count."},
	fixedOption("NOEXEC", false, "Statements run."),
	fixedOption("NUMERIC_ROUNDABORT", false, "Rounding is not an error."),
	fixedOption("PARSEONLY", false, "Statements run."),
	fixedOption("QUOTED_IDENTIFIER", true, "Double quotes enclose names."),
	{Name: "RECOMMENDATIONS", Option: true, Initial: "off", accept: onOrOff, Doc: "Gives queries to the advisor, and does not run them."},
	{Name: "RESULT_SET_CACHING", Option: true, Initial: "on", accept: onOrOff, Doc: "Uses the result-set cache, if the database does."},
	{Name: "ROWCOUNT", Option: true, Initial: "0", accept: wholeNumber(0, math.MaxInt), Doc: "The most rows of a statement, or 0 for all."},
	{Name: "TEXTSIZE", Option: true, Initial: "-1", accept: wholeNumber(-1, math.MaxInt32), Doc: "The most bytes that TDS sends of a long value."},
	{Name: "XACT_ABORT", Option: true, Initial: "on", accept: onOrOff, Doc: "Makes every error fail the whole transaction."},
}

func fixed(name, value, doc string) *Setting {
	return &Setting{Name: name, Initial: value, accept: among(value), Doc: doc}
}

func fixedOption(name string, on bool, doc string) *Setting {
	return &Setting{Name: name, Option: true, Initial: spell(on), accept: always(on), Doc: doc}
}
