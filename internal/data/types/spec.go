package types

import (
	"slices"
	"unique"

	"mppd/internal/data/collate"
)

// Spec is plain data for a Type, whose parts are otherwise interned.
type Spec struct {
	Kind                     Kind
	Precision, Scale, Length int
	National, Elastic        bool
	Trimmed                  bool
	Collation                collate.Collation
	Strength                 Strength
	Domain                   Domain
	Parts                    []Field
}

// Spec returns t as plain data.
func (t Type) Spec() Spec {
	s := Spec{t.Kind, t.Precision, t.Scale, t.Length, t.National, t.Elastic, t.Trimmed, t.Collation, t.Strength, t.Domain, nil}
	for at := t.parts; at != (unique.Handle[part]{}); at = at.Value().next {
		s.Parts = append(s.Parts, at.Value().Field)
	}
	return s
}

// Type is the inverse of Type.Spec.
func (s Spec) Type() Type {
	t := Type{s.Kind, s.Precision, s.Scale, s.Length, s.National, s.Elastic, s.Trimmed, s.Collation, s.Strength, s.Domain, unique.Handle[part]{}}
	for _, field := range slices.Backward(s.Parts) {
		t.parts = unique.Make(part{field, t.parts})
	}
	return t
}
