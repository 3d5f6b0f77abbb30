// Package token cuts SQL text into tokens, and reads them in order for the productions of the grammar.
package token

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
)

// MaxDepth limits how deep a tree is, and with it the stack of every pass over it.
const MaxDepth = 2000

// Stream is the tokens of a text, and the place that has been reached in them.
type Stream struct {
	Src     string
	Tokens  []Token
	At      int
	Depth   int
	Dialect dialect.Dialect

	seeksTSQL, hasTSQL bool
	ctx                context.Context
}

// Reader is a parser that embeds a Stream.
type Reader interface{ stream() *Stream }

func (p *Stream) stream() *Stream { return p }

// Parse applies a production to the whole of a text. It returns as an error what the production panics with.
func Parse[T any](ctx context.Context, src string, choice dialect.Choice, production func(*Stream) T) (result T, err error) {
	defer sqlerr.Recover(&err)
	if !utf8.ValidString(src) {
		return result, sqlerr.New(sqlerr.InvalidEncoding, "the query is not valid UTF-8 text")
	}
	p := &Stream{ctx: ctx, Src: src, Tokens: tokenize(ctx, src, choice.Dialect), Dialect: choice.Dialect, seeksTSQL: choice.UnlessTSQL}
	if !p.seeksTSQL || !slices.ContainsFunc(p.Tokens, p.isTSQLToken) {
		result, err = parseWhole(p, production)
		if !p.seeksTSQL || !p.hasTSQL {
			return result, err
		}
	}
	return parseWhole(&Stream{ctx: ctx, Src: src, Tokens: tokenize(ctx, src, dialect.Mixed), Dialect: dialect.Mixed}, production)
}

func parseWhole[T any](p *Stream, production func(*Stream) T) (result T, err error) {
	defer sqlerr.Recover(&err)
	result = production(p)
	if p.Peek().Kind != End {
		p.Fail()
	}
	return result, nil
}

// Peek returns the next token.
func (p *Stream) Peek() *Token { return &p.Tokens[p.At] }

// Ahead returns the token so many after the next, or the end.
func (p *Stream) Ahead(n int) *Token { return &p.Tokens[min(p.At+n, len(p.Tokens)-1)] }

// Pos returns the position of the next token.
func (p *Stream) Pos() ast.Pos { return ast.Pos(p.Peek().Pos) }

// Advance takes the next token.
func (p *Stream) Advance() *Token {
	sqlerr.Checkpoint(p.ctx)
	t := p.Peek()
	if t.Kind != End {
		p.At++
	}
	return t
}

// Is reports whether the next tokens are the given keywords or symbols.
func (p *Stream) Is(keys ...string) bool {
	for i, key := range keys {
		if p.Ahead(i).Key != key {
			return false
		}
	}
	return true
}

// Accept takes the given keywords or symbols, if all of them come next.
func (p *Stream) Accept(keys ...string) bool {
	ok := p.Is(keys...)
	if ok {
		p.TakeKeywords(len(keys))
	}
	return ok
}

// AcceptAny takes one of the given keywords, if it comes next.
func (p *Stream) AcceptAny(keys ...string) bool {
	for _, key := range keys {
		if p.Accept(key) {
			return true
		}
	}
	return false
}

// Expect takes the given keywords or symbols, and fails unless they come next.
func (p *Stream) Expect(keys ...string) {
	for _, key := range keys {
		if !p.Accept(key) {
			panic(p.Unexpected().Hint("Expected %s here.", key))
		}
	}
}

// Unexpected returns the syntax error for the next token.
func (p *Stream) Unexpected() *sqlerr.Error {
	t := p.Peek()
	if t.Kind == End {
		return sqlerr.New(sqlerr.Syntax, "syntax error at end of input").At(t.Pos)
	}
	return sqlerr.New(sqlerr.Syntax, "syntax error at or near %q", sqlerr.Excerpt(strings.TrimSpace(p.Src[t.Pos:t.End]))).At(t.Pos)
}

// Fail panics with that error.
func (p *Stream) Fail() { panic(p.Unexpected()) }

// Refuse fails with 0A000 if one of the given keywords comes next.
func (p *Stream) Refuse(keys ...string) {
	for _, key := range keys {
		if p.Is(key) {
			p.Unsupported(key)
		}
	}
}

// Unsupported fails with 0A000 at the next token.
func (p *Stream) Unsupported(feature string) {
	panic(sqlerr.Unsupported("%s", feature).At(p.Peek().Pos))
}

// Descend counts one more level of the tree. A production that calls it starts with "defer p.ascend(p.depth)".
func (p *Stream) Descend() {
	p.Depth++
	if p.Depth > MaxDepth {
		panic(tooDeep(p.Peek().Pos))
	}
}

// Ascend returns to an earlier level of the tree.
func (p *Stream) Ascend(to int) { p.Depth = to }

// Source returns the text from a position to the end of the last token taken.
func (p *Stream) Source(from ast.Pos) string { return p.Src[from:p.Tokens[p.At-1].End] }

// List = item { "," item }
func List[T any](p Reader, item func() T) []T {
	items := []T{item()}
	for p.stream().Accept(",") {
		items = append(items, item())
	}
	return items
}

// Parenthesized = "(" inner ")"
func Parenthesized[T any](p Reader, inner func() T) T {
	p.stream().Expect("(")
	result := inner()
	p.stream().Expect(")")
	return result
}

// ParenthesizedList = "(" list ")"
func ParenthesizedList[T any](p Reader, item func() T) []T {
	return Parenthesized(p, func() []T { return List(p, item) })
}

// IsName reports whether t may be an identifier.
func (t *Token) IsName() bool {
	return t.Kind == Quoted || t.Kind == Word && !reserved[t.Key]
}

// IsString reports whether t is a string literal of any kind.
func (t *Token) IsString() bool { return t.Kind == String || t.Kind == National }

// Ident takes an identifier.
func (p *Stream) Ident() ast.Ident {
	if t := p.Peek(); t.Kind == Word && !p.MayName(t) {
		panic(p.Unexpected().Hint("%s is a reserved word. To use it as a name, write [%s].", t.Key, t.Text))
	}
	return p.Label()
}

// Label is an identifier where reserved words are allowed too.
func (p *Stream) Label() ast.Ident {
	if kind := p.Peek().Kind; kind != Word && kind != Quoted {
		p.Fail()
	}
	return ast.Ident{Pos: p.Pos(), Text: p.folded(p.Advance())}
}

// Name = ident { "." [ label ] }
func (p *Stream) Name() ast.Name {
	for i := 0; i < 2 && p.Accept("."); i++ { // T-SQL lets the database and the schema be empty
		p.NoteTSQL()
	}
	name := ast.Name{p.Ident()}
	for !p.Is(".", "*") && p.Accept(".") {
		if p.Is(".") {
			name = append(name, ast.Ident{Pos: p.Pos()})
		} else {
			name = append(name, p.Label())
		}
	}
	return name
}

// Integer takes a whole number.
func (p *Stream) Integer() int {
	n, err := strconv.Atoi(p.Peek().Text)
	if p.Peek().Kind != Number || err != nil {
		p.Fail()
	}
	p.Advance()
	return n
}

// SkipParenthesized passes over hints, which change no result.
func (p *Stream) SkipParenthesized() {
	if p.Peek().Closer == 0 {
		p.Fail()
	}
	p.At = p.Peek().Closer + 1
}
