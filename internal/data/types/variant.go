package types

// Variant is SQL Server's sql_variant, which catalog views and some functions give: a value that sorts as its own type
// does. It is sent, converted and stored as its text. VariantKey is only what orders one.
var (
	Variant    = Type{Kind: KindVariant}
	VariantKey = Variant.in(DomainVariantKey)
)

// IsVariant reports whether t is Variant or VariantKey.
func (t Type) IsVariant() bool { return t.Kind == KindVariant }

// Spelled returns the text type that a Variant is used as, and any other type unchanged.
func (t Type) Spelled() Type {
	if t.IsVariant() {
		t = Text
		t.National = true
	}
	return t
}

// FitsVariant reports whether a Variant can hold values of t.
func (t Type) FitsVariant() bool {
	return t.IsNumber() || t.IsTemporal() || t.IsText() || t.IsBinary() || t.Kind == KindUUID
}
