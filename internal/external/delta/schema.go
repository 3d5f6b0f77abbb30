package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/external/format"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A dataType is the name of a primitive type, or else a struct, an array or a map.
type dataType struct {
	Type        string    `json:"type"`
	Fields      []field   `json:"fields"`
	ElementType *dataType `json:"elementType"`
	KeyType     *dataType `json:"keyType"`
	ValueType   *dataType `json:"valueType"`
}

type field struct {
	Name     string   `json:"name"`
	Type     dataType `json:"type"`
	Nullable bool     `json:"nullable"`
	Metadata struct {
		ID           int    `json:"delta.columnMapping.id,omitempty"`
		PhysicalName string `json:"delta.columnMapping.physicalName,omitempty"`
	} `json:"metadata"`
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type nested dataType
	return json.Unmarshal(data, (*nested)(t))
}

// MarshalJSON writes a primitive type or a struct, which is all that a new table has.
func (t dataType) MarshalJSON() ([]byte, error) {
	if t.Fields == nil {
		return json.Marshal(t.Type)
	}
	return json.Marshal(struct {
		Type   string  `json:"type"`
		Fields []field `json:"fields"`
	}{t.Type, t.Fields})
}

// sqlTypes has text for nested values, which are read as JSON.
var sqlTypes = map[string]types.Type{
	"boolean": types.Bit, "byte": types.SmallInt, "short": types.SmallInt, "integer": types.Int, "long": types.BigInt,
	"float": types.Real, "double": types.Float, "string": types.Text, "binary": types.Varbinary,
	"date": types.Date, "timestamp": types.DateTime2, "timestamp_ntz": types.DateTime2,
	"struct": types.Text, "array": types.Text, "map": types.Text, "void": types.Text,
}

func (t *dataType) sqlType() (types.Type, bool) {
	var precision, scale int
	if _, err := fmt.Sscanf(t.Type, "decimal(%d,%d)", &precision, &scale); err == nil {
		decimal, err := types.Named("decimal", []int{precision, scale})
		return decimal, err == nil
	}
	known, ok := sqlTypes[t.Type]
	return known, ok
}

func (s *state) columns() (columns []table.Column, _ error) {
	var root dataType
	text := s.metaData.SchemaString
	if nesting(text) > 3*format.MaxDepth || json.Unmarshal([]byte(text), &root) != nil || len(root.Fields) == 0 {
		return nil, s.Damaged("its schema does not parse")
	}
	mode := strings.ToLower(cmp.Or(s.metaData.Configuration["delta.columnMapping.mode"], "none"))
	if p := s.protocol; p.MinReaderVersion < 2 || p.MinReaderVersion > 2 && !slices.Contains(p.ReaderFeatures, "columnMapping") {
		mode = "none"
	}
	if !slices.Contains([]string{"none", "name", "id"}, mode) {
		return nil, s.Unsupported("the column mapping mode %q", mode)
	}
	stored := &plan.StoredField{}
	if err := s.describe(stored, &root, mode); err != nil {
		return nil, err
	}
	for i, f := range root.Fields {
		t, _ := f.Type.sqlType()
		columns = append(columns, table.Column{Column: schema.Column{Name: f.Name, Type: t}, Stored: stored.Fields[i], Default: types.Null})
	}
	return columns, nil
}

// nesting returns how deep the objects of some JSON go. Each level of a type parses those below it again.
func nesting(text string) (deepest int) {
	depth := 0
	for tokens := json.NewDecoder(strings.NewReader(text)); ; deepest = max(deepest, depth) {
		switch token, err := tokens.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{'):
			depth++
		case token == json.Delim('}'):
			depth--
		}
	}
}

// describe notes how data files name what lies within a field of some type.
func (s *state) describe(stored *plan.StoredField, t *dataType, mode string) error {
	if _, ok := t.sqlType(); !ok {
		return s.Unsupported("the type %s", t.Type)
	}
	for _, f := range t.Fields {
		child := &plan.StoredField{Name: f.Name, Names: []string{f.Name}}
		if mode != "none" {
			child.Names[0] = f.Metadata.PhysicalName
		}
		if mode == "id" {
			child.ID, child.NeedsID = f.Metadata.ID, true
		}
		if child.Names[0] == "" || child.NeedsID && child.ID == 0 {
			return s.Damaged("its field %q is not mapped to one in its files", f.Name)
		}
		stored.Fields = append(stored.Fields, child)
		if err := s.describe(child, &f.Type, mode); err != nil {
			return err
		}
	}
	for _, element := range []*dataType{t.ElementType, t.KeyType, t.ValueType} {
		if element == nil {
			continue
		}
		child := &plan.StoredField{}
		stored.Elements = append(stored.Elements, child)
		if err := s.describe(child, element, mode); err != nil {
			return err
		}
	}
	return nil
}
