package token

import "strings"

// A text is not PostgreSQL if it has something that only T-SQL has. The tokens are seen as they are made. A keyword,
// type or function counts only where the grammar takes it for one, since a column may well be named datetime.

// tsqlKeywords are those that PostgreSQL's grammar does not have.
var tsqlKeywords = WordSet(`
	APPLY BACKUP BREAK CLASSIFIER CLUSTERED COLUMNSTORE DBCC DENY DISTRIBUTION ENFORCED EXEC EXTERNAL HEAP IDENTITY_INSERT
	KILL LOGIN MASKED MAX NONCLUSTERED OBJECT OPENROWSET OUTPUT PIVOT PRINT PROC RAISERROR REVERT SAVE THROW TOP TRAN TRY UNPIVOT
	USE WAITFOR WHILE WORKLOAD`)

var tsqlTypes = WordSet(`
	BINARY DATETIME DATETIME2 DATETIMEOFFSET IMAGE NTEXT NVARCHAR SMALLDATETIME SMALLMONEY SQL_VARIANT SYSNAME TINYINT
	UNIQUEIDENTIFIER VARBINARY`)

var tsqlFunctions = WordSet(`
	APPROX_COUNT_DISTINCT ATN2 BINARY_CHECKSUM CHAR CHARINDEX CHECKSUM CHECKSUM_AGG CHOOSE COLUMNPROPERTY COL_LENGTH COL_NAME
	COMPRESS CONVERT COUNT_BIG DATABASEPROPERTYEX DATABASE_PRINCIPAL_ID DATALENGTH DATEADD DATEDIFF DATEDIFF_BIG DATEFROMPARTS
	DATENAME DATEPART DATETIME2FROMPARTS DATETIMEFROMPARTS DATETIMEOFFSETFROMPARTS DATETRUNC DATE_BUCKET DAY DB_ID DB_NAME
	DECOMPRESS DIFFERENCE EOMONTH ERROR_LINE ERROR_MESSAGE ERROR_NUMBER ERROR_PROCEDURE ERROR_SEVERITY ERROR_STATE GETDATE
	GETUTCDATE GROUPING_ID HASHBYTES HAS_PERMS_BY_NAME IIF ISDATE ISJSON ISNULL ISNUMERIC IS_MEMBER IS_ROLEMEMBER JSON_MODIFY
	JSON_PATH_EXISTS JSON_QUERY JSON_VALUE LEN MONTH NCHAR NEWID OBJECTPROPERTY OBJECTPROPERTYEX OBJECT_DEFINITION OBJECT_ID
	OBJECT_NAME OBJECT_SCHEMA_NAME OPENJSON PARSE PARSENAME PATINDEX QUOTENAME RAND REPLICATE ROWCOUNT_BIG SCHEMA_ID SCHEMA_NAME
	SERVERPROPERTY SESSION_CONTEXT SESSION_ID SMALLDATETIMEFROMPARTS SOUNDEX SPACE SQL_VARIANT_PROPERTY SQUARE STATS_DATE STDEV
	STDEVP STR STRING_ESCAPE STRING_SPLIT STUFF SUSER_NAME SUSER_SNAME SWITCHOFFSET SYSDATETIME SYSDATETIMEOFFSET SYSUTCDATETIME
	TIMEFROMPARTS TODATETIMEOFFSET TRY_CAST TRY_CONVERT TRY_PARSE TYPE_ID TYPE_NAME UNICODE USER_ID USER_NAME VAR VARP
	XACT_STATE YEAR`)

var tsqlSymbols = WordSet("!< !> += -= *= /= %= &= |= ^=")

func (p *Stream) isTSQLToken(t Token) bool {
	switch t.Kind {
	case Variable, MoneyToken, BinaryToken, Go:
		return true
	case Quoted:
		return p.Src[t.Pos] == '['
	case Word:
		return t.Text[0] == '#'
	}
	return t.Kind == SymbolToken && tsqlSymbols[t.Key]
}

// NoteTSQL records that the text has a clause that only T-SQL has.
func (p *Stream) NoteTSQL() { p.hasTSQL = true }

// NoteType records that a word is used as a type.
func (p *Stream) NoteType(name string) { p.note(tsqlTypes, name) }

// NoteFunction records that a word is called.
func (p *Stream) NoteFunction(name string) { p.note(tsqlFunctions, name) }

func (p *Stream) note(words map[string]bool, word string) {
	if p.seeksTSQL && words[strings.ToUpper(word)] {
		p.NoteTSQL()
	}
}

// TakeKeywords takes so many tokens, which the grammar has recognized.
func (p *Stream) TakeKeywords(n int) {
	for _, t := range p.Tokens[p.At : p.At+n] {
		p.note(tsqlKeywords, t.Key)
	}
	p.At += n
}
