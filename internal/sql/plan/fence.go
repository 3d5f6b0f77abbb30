package plan

// Fence stands above the rows that a row filter lets through. No expression that
// can fail is moved below it, because the error would tell of a hidden row.
// The optimizer removes it when all else is in place.
type Fence struct{ Unary }

func (*Fence) String() string { return "Fence" }
