// Package ast is the syntax tree of the one grammar that covers T-SQL and
// PostgreSQL. Nodes keep the byte offset at which they start, for errors. A
// tree does not change after parsing, so it can be bound any number of times.
package ast

import "strings"

// Pos is a byte offset in the query text.
type Pos int

// Offset returns the offset.
func (p Pos) Offset() int { return int(p) }

// Node is any part of a tree.
type Node interface{ Offset() int }

// Ident is one name, without its quotes.
type Ident struct {
	Pos
	Text string
}

// Name is a dotted name. A skipped part, as in db..t, is empty.
type Name []Ident

// Offset returns where the name starts.
func (n Name) Offset() int { return n[0].Offset() }

// Last returns the rightmost part.
func (n Name) Last() Ident { return n[len(n)-1] }

// Qualifier returns the part so many places before the last, or "".
func (n Name) Qualifier(back int) string {
	if back >= len(n) {
		return ""
	}
	return n[len(n)-1-back].Text
}

func (n Name) String() string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = part.Text
	}
	return strings.Join(parts, ".")
}

// TypeName is a type as it was written.
type TypeName struct {
	Pos
	Name string // lower case
	Args []int
}

// Expr is a scalar expression.
type Expr interface {
	Node
	isExpr()
}

// LiteralKind says how a literal was spelt.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral LiteralKind = iota
	BoolLiteral
	NumberLiteral
	MoneyLiteral
	StringLiteral
	NationalLiteral
	BinaryLiteral
)

type (
	// Literal is a constant, with its quotes and escapes resolved.
	Literal struct {
		Pos
		Kind LiteralKind
		Text string
	}
	// ColumnRef is a column's name.
	ColumnRef struct{ Name }
	// Star is * or t.* in a select list.
	Star struct {
		Pos
		Table Name
	}
	// Param is $n.
	Param struct {
		Pos
		Number int
	}
	// Default is the keyword DEFAULT in place of a value.
	Default struct{ Pos }
	// Unary is NOT, -, + or ~.
	Unary struct {
		Pos
		Op      string
		Operand Expr
	}
	// Binary is an arithmetic, bitwise, string or comparison operator. Pos is the operator's.
	Binary struct {
		Pos
		Op          string
		Left, Right Expr
	}
	// Logical is a chain of ANDs or of ORs.
	Logical struct {
		Pos
		Or       bool
		Operands []Expr
	}
	// Is is IS [NOT] DISTINCT FROM, which IS NULL, IS TRUE and IS FALSE are short for.
	Is struct {
		Pos
		Left, Right Expr
		Distinct    bool
	}
	// Between is x [NOT] BETWEEN low AND high.
	Between struct {
		Pos
		Operand, Low, High Expr
		Not                bool
	}
	// In is x [NOT] IN (a, b, ...).
	In struct {
		Pos
		Operand Expr
		List    []Expr
		Not     bool
	}
	// Like is x [NOT] LIKE or ILIKE pattern [ESCAPE c].
	Like struct {
		Pos
		Operand, Pattern, Escape Expr
		Not, IgnoreCase          bool
		// Quantifier is ANY, SOME or ALL if Pattern is an array or a Subquery of patterns.
		Quantifier string
	}
	// Quantified is x op ANY or ALL (query), which [NOT] IN (query) is short for.
	Quantified struct {
		Pos
		Operand Expr
		Op      string
		All     bool
		Query   *Query
	}
	// Exists is EXISTS (query).
	Exists struct {
		Pos
		Query *Query
	}
	// Subquery is a query used as a value.
	Subquery struct {
		Pos
		Query *Query
	}
	// Case is CASE [operand] WHEN ... END.
	Case struct {
		Pos
		Operand Expr
		Whens   []When
		Else    Expr
	}
	// Cast is CAST, TRY_CAST, CONVERT, :: or a typed literal.
	Cast struct {
		Pos
		Operand Expr
		Type    TypeName
		Try     bool
		Style   Expr // of CONVERT, or with Parse set the culture of PARSE
		Parse   bool
		// Short is set for :: and typed literals, which only PostgreSQL has, and which convert as they do there.
		Short bool
	}
	// Collate is x COLLATE name.
	Collate struct {
		Pos
		Operand   Expr
		Collation Ident
	}
	// Call is a function or aggregate.
	Call struct {
		Name
		Args           []Expr
		Distinct, Star bool
		OrderBy        []OrderItem // of WITHIN GROUP
		Filter         Expr
		IgnoreNulls    bool
		Over           *Window
	}
)

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

func (*Literal) isExpr()    {}
func (*ColumnRef) isExpr()  {}
func (*Star) isExpr()       {}
func (*Param) isExpr()      {}
func (*Default) isExpr()    {}
func (*Unary) isExpr()      {}
func (*Binary) isExpr()     {}
func (*Logical) isExpr()    {}
func (*Is) isExpr()         {}
func (*Between) isExpr()    {}
func (*In) isExpr()         {}
func (*Like) isExpr()       {}
func (*Quantified) isExpr() {}
func (*Exists) isExpr()     {}
func (*Subquery) isExpr()   {}
func (*Case) isExpr()       {}
func (*Cast) isExpr()       {}
func (*Collate) isExpr()    {}
func (*Call) isExpr()       {}
