package schema

import (
	"encoding/json"
	"reflect"
)

// RestorePoint is a database as it once was. Its tables have IDs of their own, under which the store keeps their rows.
type RestorePoint struct {
	Object
	// Schedule names the one that made it, and that will drop it, if any.
	Schedule string `json:",omitempty"`
	// Definitions starts with that of the database itself.
	Definitions []Definition
}

// Definition is an entry, with its key in the catalog.
type Definition struct {
	Key   string
	Entry *Entry
}

// Renumbered returns a deep copy of an entry, in which each ID has been replaced.
func (e *Entry) Renumbered(replace func(ID) ID) (copied *Entry, _ error) {
	text, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &copied); err != nil {
		return nil, err
	}
	renumber(reflect.ValueOf(copied), replace)
	return copied, nil
}

// renumber finds IDs by their type, so that no field of any kind of definition can be forgotten.
func renumber(v reflect.Value, replace func(ID) ID) {
	switch v.Kind() {
	case reflect.Uint64:
		if v.Type() == reflect.TypeFor[ID]() {
			v.SetUint(uint64(replace(ID(v.Uint()))))
		}
	case reflect.Pointer:
		renumber(v.Elem(), replace)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				renumber(v.Field(i), replace)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			renumber(v.Index(i), replace)
		}
	case reflect.Map:
		renumbered := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			renumbered.SetMapIndex(renumberedCopy(key, replace), renumberedCopy(value, replace))
		}
		if !v.IsNil() {
			v.Set(renumbered)
		}
	}
}

func renumberedCopy(v reflect.Value, replace func(ID) ID) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	renumber(copied, replace)
	return copied
}
