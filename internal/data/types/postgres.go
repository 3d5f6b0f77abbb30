package types

import (
	"fmt"
	"slices"
	"unique"

	"mppd/internal/data/collate"
)

// This file has the types that PostgreSQL's clients use in expressions and catalogs. Tables store only json and jsonb.

// Domain marks a type as one of PostgreSQL's that is held and computed as its Kind is.
type Domain uint8

// The domains.
const (
	NoDomain Domain = iota

	DomainName // of text
	DomainChar
	DomainJSON
	DomainJSONB
	DomainVoid
	DomainTrigger
	DomainNodeTree
	DomainACLItem

	DomainOID // of bigint
	DomainXID

	DomainRegClass // of KindReference
	DomainRegType
	DomainRegProc
	DomainRegProcedure
	DomainRegNamespace
	DomainRegRole

	DomainInt2Vector // of arrays, whose subscripts then start at 0
	DomainOIDVector
	DomainFromZero // an array that was cast from one of those two

	DomainVariantKey // of KindVariant
)

var domainNames = [...]string{
	"", "name", `"char"`, "json", "jsonb", "void", "trigger", "pg_node_tree", "aclitem", "oid", "xid",
	"regclass", "regtype", "regproc", "regprocedure", "regnamespace", "regrole", "int2vector", "oidvector", "", "",
}

// MarshalText stores a domain by name, so that new ones can go anywhere in the list.
func (d Domain) MarshalText() ([]byte, error) { return []byte(domainNames[d]), nil }

// UnmarshalText is the inverse of MarshalText.
func (d *Domain) UnmarshalText(text []byte) error {
	i := slices.Index(domainNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown type %q", text)
	}
	*d = Domain(i)
	return nil
}

// The types of the domains.
var (
	Name         = Text.in(DomainName)
	InternalChar = Type{Kind: KindVarchar, Length: 1, Collation: collate.Binary, Domain: DomainChar}
	JSON         = Type{Kind: KindVarchar, Collation: collate.C, Domain: DomainJSON}
	JSONB        = JSON.in(DomainJSONB)
	Void         = Text.in(DomainVoid)
	Trigger      = Text.in(DomainTrigger)
	NodeTree     = Text.in(DomainNodeTree)
	ACLItem      = Text.in(DomainACLItem)
	OID          = BigInt.in(DomainOID)
	XID          = BigInt.in(DomainXID)
	RegClass     = Type{Kind: KindReference, Domain: DomainRegClass}
	RegType      = Type{Kind: KindReference, Domain: DomainRegType}
	RegProc      = Type{Kind: KindReference, Domain: DomainRegProc}
	RegProcedure = Type{Kind: KindReference, Domain: DomainRegProcedure}
	RegNamespace = Type{Kind: KindReference, Domain: DomainRegNamespace}
	RegRole      = Type{Kind: KindReference, Domain: DomainRegRole}
	Int2Vector   = ArrayOf(SmallInt).in(DomainInt2Vector)
	OIDVector    = ArrayOf(OID).in(DomainOIDVector)
)

var domainTypes = []Type{
	Name, InternalChar, JSON, JSONB, Void, NodeTree, ACLItem, OID, XID,
	RegClass, RegType, RegProc, RegProcedure, RegNamespace, RegRole, Int2Vector, OIDVector,
}

func (t Type) in(d Domain) Type {
	t.Domain = d
	return t
}

// Plain returns t as a column would have it: without a domain that no table stores, and not Elastic.
func (t Type) Plain() Type {
	if t.IsReference() || t.IsJSON() || t.IsArray() && t.Element().IsJSON() {
		return t
	}
	t.Elastic = false
	return t.in(NoDomain)
}

// IsStorable reports whether a table's column can have type t.
func (t Type) IsStorable() bool {
	return t.IsJSON() || t.Domain == NoDomain && t.Kind != KindInterval && !t.IsArray() && !t.IsRecord() && !t.IsVariant()
}

// IsJSON reports whether t is json or jsonb. Both are text that has been checked, and jsonb is in a normal form.
func (t Type) IsJSON() bool { return t.Domain == DomainJSON || t.Domain == DomainJSONB }

// HasInstant reports whether t is a datetimeoffset, or an array or record with one inside.
func (t Type) HasInstant() bool {
	return t.Kind == KindDateTimeOffset || slices.ContainsFunc(t.Fields(), func(f Field) bool { return f.Type.HasInstant() })
}

// IsReference reports whether t is regclass or one of its like.
func (t Type) IsReference() bool { return t.Kind == KindReference }

// IsArray reports whether t is an array.
func (t Type) IsArray() bool { return t.Kind == KindArray }

// IsRecord reports whether t is a record.
func (t Type) IsRecord() bool { return t.Kind == KindRecord }

// Field is a part of a record.
type Field struct {
	Name string
	Type Type
}

// A part is an array's element, or the first of a record's fields. Parts are interned, so that == compares types.
type part struct {
	Field
	next unique.Handle[part]
}

// ArrayOf returns the type of one-dimensional arrays of a type.
func ArrayOf(element Type) Type {
	if element.IsText() && element.Domain == NoDomain {
		element.Kind, element.Length = KindVarchar, 0
	}
	return Type{Kind: KindArray, parts: unique.Make(part{Field: Field{Type: element}})}
}

// Element returns the type of an array's elements.
func (t Type) Element() Type { return t.parts.Value().Type }

// FirstSubscript returns the subscript of an array's first element.
func (t Type) FirstSubscript() int64 {
	if t.Domain == NoDomain {
		return 1
	}
	return 0
}

// RecordOf returns the type of records with some fields.
func RecordOf(fields ...Field) Type {
	t := Type{Kind: KindRecord}
	for i := len(fields) - 1; i >= 0; i-- {
		t.parts = unique.Make(part{fields[i], t.parts})
	}
	return t
}

// Fields lists the fields of a record.
func (t Type) Fields() (fields []Field) {
	for at := t.parts; at != (unique.Handle[part]{}); at = at.Value().next {
		fields = append(fields, at.Value().Field)
	}
	return fields
}

// postgresName is String for the types of this file, and "" for others.
func (t Type) postgresName() string {
	if name := domainNames[t.Domain]; name != "" || !t.IsArray() {
		return name
	}
	return t.Element().String() + "[]"
}

// isCompound reports whether t is a reference, an array or a record.
func (t Type) isCompound() bool { return KindReference <= t.Kind && t.Kind <= KindRecord }

// assignableCompound is Assignable where one of two known types is compound.
func assignableCompound(from, to Type) bool {
	switch {
	case from.IsArray() && to.IsArray():
		return Assignable(from.Element(), to.Element())
	case to.IsRecord():
		return from == to
	case from.IsText() || to.IsText():
		return true
	}
	return (from.IsReference() || from.IsInteger()) && (to.IsReference() || to.IsInteger())
}

// commonCompound is Common where a is assignable to b, is not of a later kind, and one of them is compound.
func commonCompound(a, b Type) (Type, error) {
	switch {
	case a == b || a.IsText():
		return b, nil
	case a.IsArray():
		element, err := Common(a.Element(), b.Element())
		return ArrayOf(element), err
	}
	return OID, nil
}

// comparableCompound is Comparable where a is compound. Arrays compare by their bytes, whatever the collation.
func comparableCompound(a, b Type) bool {
	if !a.IsArray() || !b.IsArray() {
		return a == b
	}
	x, y := a.Element(), b.Element()
	return x.IsText() && y.IsText() || Comparable(x, y) && x.AlwaysInt() == y.AlwaysInt()
}
