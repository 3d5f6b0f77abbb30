package ast

type (
	// Array is ARRAY[a, b] or ARRAY(query).
	Array struct {
		Pos
		Elements []Expr
		Query    *Query
	}
	// Subscript is array[index], or with Slice array[index:last], where either may be nil.
	Subscript struct {
		Pos
		Operand, Index, Last Expr
		Slice                bool
	}
	// FieldOf is (record).name.
	FieldOf struct {
		Pos
		Operand Expr
		Field   Ident
	}
	// AnyElement is x op ANY or ALL (array).
	AnyElement struct {
		Pos
		Operand, Array Expr
		Op             string
		All            bool
	}
)

func (*Array) isExpr()      {}
func (*Subscript) isExpr()  {}
func (*FieldOf) isExpr()    {}
func (*AnyElement) isExpr() {}
