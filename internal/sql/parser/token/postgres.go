package token

import (
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"mppd/internal/sql/dialect"
)

// postgresReserved are the words that PostgreSQL does not let name a column.
var postgresReserved = WordSet(`
	ALL ANALYSE ANALYZE AND ANY ARRAY AS ASC ASYMMETRIC AUTHORIZATION BINARY BOTH CASE CAST CHECK COLLATE COLLATION COLUMN
	CONCURRENTLY CONSTRAINT CREATE CROSS CURRENT_CATALOG CURRENT_DATE CURRENT_ROLE CURRENT_SCHEMA CURRENT_TIME
	CURRENT_TIMESTAMP CURRENT_USER DEFAULT DEFERRABLE DESC DISTINCT DO ELSE END EXCEPT FALSE FETCH FOR FOREIGN FREEZE FROM
	FULL GRANT GROUP HAVING ILIKE IN INITIALLY INNER INTERSECT INTO IS ISNULL JOIN LATERAL LEADING LEFT LIKE LIMIT LOCALTIME
	LOCALTIMESTAMP NATURAL NOT NOTNULL NULL OFFSET ON ONLY OR ORDER OUTER OVERLAPS PLACING PRIMARY REFERENCES RETURNING RIGHT
	SELECT SESSION_USER SIMILAR SOME SYMMETRIC SYSTEM_USER TABLE TABLESAMPLE THEN TO TRAILING TRUE UNION UNIQUE USER USING
	VARIADIC VERBOSE WHEN WHERE WINDOW WITH`)

// IsReservedInPostgres reports whether a word must be quoted to be a name there.
func IsReservedInPostgres(word string) bool { return postgresReserved[strings.ToUpper(word)] }

// MayName is IsName for a place where no keyword could stand, so that only the dialect's own reserved words are barred.
func (p *Stream) MayName(t *Token) bool {
	return t.IsName() || t.Kind == Word && p.Dialect.Has(dialect.FreesTSQLWords) && !postgresReserved[t.Key]
}

// folded returns the name that a token spells. As in PostgreSQL, only ASCII letters are folded.
func (p *Stream) folded(t *Token) string {
	if t.Kind != Word || !p.Dialect.Has(dialect.FoldsNames) {
		return t.Text
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, t.Text)
}

// postgresSymbols are operators that T-SQL would split, or not read at all. Each comes before any that it starts with.
var postgresSymbols = strings.Fields("!~~* !~~ ~~* ~~ ->> -> #>> #> #- ?| ?& ? @> <@ && ||/ |/ ^@ => # @")

var (
	otherBase = regexp.MustCompile(`^0(?:[xX](?:_?[0-9a-fA-F]){1,31}|[oO](?:_?[0-7]){1,42}|[bB](?:_?[01]){1,126})\b`)
	grouped   = regexp.MustCompile(`^\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?(?:[eE][+-]?\d+)?`)
)

// postgresToken reads an operator that only PostgreSQL has or, if the dialect has them, such a number.
func (l *lexer) postgresToken() (Token, bool) {
	switch first := l.src[l.at]; {
	case l.postgres && isDigit(rune(first)):
		return l.postgresNumber()
	case strings.IndexByte("!~<>-#@&|^=?", first) >= 0:
		for _, symbol := range postgresSymbols {
			after, ok := strings.CutPrefix(l.rest(), symbol)
			next, _ := utf8.DecodeRuneInString(after)
			if ok && (!strings.ContainsAny(symbol[len(symbol)-1:], "#@") || !inWord(next)) { // #t and @v are T-SQL's
				l.at += len(symbol)
				return Token{Kind: SymbolToken, Text: symbol, Key: symbol}, true
			}
		}
	}
	return Token{}, false
}

func (l *lexer) postgresNumber() (Token, bool) {
	switch after := strings.TrimLeft(l.rest(), "0123456789."); {
	case strings.HasPrefix(after, "_"):
		text := grouped.FindString(l.rest())
		l.at += len(text)
		return Token{Kind: Number, Text: strings.ReplaceAll(text, "_", "")}, true
	case after == "" || after[0] < 'A':
		return Token{}, false
	}
	text := otherBase.FindString(l.rest())
	n, ok := new(big.Int).SetString(text, 0)
	l.at += len(text)
	return Token{Kind: Number, Text: n.String()}, ok
}
