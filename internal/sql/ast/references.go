package ast

import (
	"reflect"
	"slices"
	"strings"
)

// Reference is the name of an object, as a statement writes it.
type Reference struct {
	Name
	// IsFunction marks a call, which may be of a built-in function.
	IsFunction bool
}

// References lists the tables, views, functions and procedures that a statement reads, writes or calls.
// It binds nothing, so they need not exist. A name may be listed more than once.
func References(s Statement) []Reference {
	var w referenceWalker
	w.walk(reflect.ValueOf(s))
	return w.found
}

type referenceWalker struct {
	found []Reference
	local []string // the names of the CTEs in scope
}

func (w *referenceWalker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem())
	case reflect.Pointer:
		if !v.IsNil() && v.CanInterface() {
			scope := len(w.local)
			w.visit(v)
			w.local = w.local[:scope]
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.walk(v.Field(i))
		}
	case reflect.Slice:
		if ctes, ok := reflect.TypeAssert[[]CTE](v); ok {
			for _, cte := range ctes {
				w.local = append(w.local, cte.Name.Text)
			}
		}
		for i := range v.Len() {
			w.walk(v.Index(i))
		}
	}
}

func (w *referenceWalker) visit(pointer reflect.Value) {
	switch n := pointer.Interface().(type) {
	case *Table:
		w.add(n.Name)
	case *Insert:
		w.add(n.Table)
	case *Truncate:
		for _, name := range n.Tables {
			w.add(name)
		}
	case *Exec:
		w.add(n.Name)
	case *Call:
		w.found = append(w.found, Reference{n.Name, true})
	case *Change:
		if len(n.Target.Name) == 1 && hasAlias(n.From, n.Target.Last().Text) {
			withoutTarget := *n
			withoutTarget.Target = nil
			pointer = reflect.ValueOf(&withoutTarget)
		}
	}
	w.walk(pointer.Elem())
}

func (w *referenceWalker) add(name Name) {
	isLocal := func(local string) bool { return strings.EqualFold(local, name[0].Text) }
	if len(name) > 1 || len(name) == 1 && !slices.ContainsFunc(w.local, isLocal) {
		w.found = append(w.found, Reference{Name: name})
	}
}

func hasAlias(from Source, name string) bool {
	switch s := from.(type) {
	case *Table:
		return strings.EqualFold(s.Alias.Name.Text, name)
	case *Derived:
		return strings.EqualFold(s.Alias.Name.Text, name)
	case *Join:
		return hasAlias(s.Left, name) || hasAlias(s.Right, name)
	}
	return false
}
