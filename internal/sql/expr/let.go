package expr

// Let returns what body makes of a value that it may use several times. A volatile value is computed only once.
func Let(value *Expr, body func(value *Expr) *Expr) *Expr {
	if !value.IsVolatile() {
		return body(value)
	}
	result := body(New(Head{Op: OpBound, Type: value.Type}))
	return New(Head{Op: OpLet, Type: result.Type}, value, result)
}

// LetBody returns the body of an OpLet, reading its value from a column.
func (e *Expr) LetBody(value *Column) *Expr {
	var replace func(*Expr) *Expr
	replace = func(e *Expr) *Expr {
		switch e.Op {
		case OpBound:
			return value.Ref()
		case OpLet: // its body has a value of its own
			return New(e.Head, replace(e.Args[0]), e.Args[1])
		}
		return e.MapArgs(replace)
	}
	return replace(e.Args[1])
}

// Shared returns body, computing a part of it only once. The body must not be volatile.
func Shared(part, body *Expr) *Expr {
	return New(Head{Op: OpLet, Type: body.Type}, part, body.Replace(part, New(Head{Op: OpBound, Type: part.Type})))
}
