// Package dependency puts definitions in an order in which they can be created. It goes by the names in their text, and binds nothing.
package dependency

import (
	"reflect"

	"mppd/internal/data/collate"
	"mppd/internal/sql/ast"
)

// Names returns the tables, views and routines that a syntax tree may name. It leaves out columns and CTEs.
func Names(node ast.Node) []ast.Name {
	w := walker{ctes: map[string]bool{}, seen: map[pointer]bool{}}
	w.walk(reflect.ValueOf(node))
	return w.names
}

type walker struct {
	names []ast.Name
	ctes  map[string]bool
	// seen keeps a subtree that the parser has shared from being walked again.
	seen map[pointer]bool
}

type pointer struct {
	reflect.Type
	address uintptr
}

func (w *walker) walk(v reflect.Value) {
	if !v.IsValid() || !v.CanInterface() || v.IsZero() {
		return
	}
	switch node := v.Interface().(type) {
	case *ast.ColumnRef, *ast.Star:
		return
	case ast.Name:
		if len(node) > 1 || !w.ctes[collate.FoldName(node.Last().Text)] {
			w.names = append(w.names, node)
		}
		return
	case ast.CTE:
		w.walk(reflect.ValueOf(node.Query)) // in which the name may still mean a table
		w.ctes[collate.FoldName(node.Name.Text)] = true
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem())
	case reflect.Pointer:
		if p := (pointer{v.Type(), v.Pointer()}); !w.seen[p] {
			w.seen[p] = true
			w.walk(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			w.walk(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.walk(v.Field(i))
		}
	default:
	}
}

// Definition is what Sort needs to know of one. Its Name is empty if nothing can refer to it.
type Definition struct {
	Schema, Name string
	Uses         []ast.Name
}

type key struct{ schema, name string }

func keyOf(schema, name string) key { return key{collate.FoldName(schema), collate.FoldName(name)} }

// Sort returns items in their order, but with each after those that it uses. A cycle is broken where it is met.
// A name with no schema is looked for beside its user, and in the schemas of a path.
func Sort[T any](items []T, path []string, describe func(T) Definition) []T {
	definitions, byName := make([]Definition, len(items)), map[key][]int{}
	for i, item := range items {
		definitions[i] = describe(item)
		k := keyOf(definitions[i].Schema, definitions[i].Name)
		byName[k] = append(byName[k], i)
	}
	sorted, visited := make([]T, 0, len(items)), make([]bool, len(items))
	var visit func(i int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, k := range definitions[i].candidates(path) {
			for _, used := range byName[k] {
				visit(used)
			}
		}
		sorted = append(sorted, items[i])
	}
	for i := range items {
		visit(i)
	}
	return sorted
}

// candidates lists what the names that a definition uses may mean, but for itself.
func (d Definition) candidates(path []string) (keys []key) {
	for _, name := range d.Uses {
		schemas := append([]string{d.Schema}, path...)
		if in := name.Qualifier(1); in != "" {
			schemas = []string{in}
		}
		for _, in := range schemas {
			if k := keyOf(in, name.Last().Text); k != keyOf(d.Schema, d.Name) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}
