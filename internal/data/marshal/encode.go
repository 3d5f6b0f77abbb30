package marshal

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"mppd/internal/data/kernel"
)

type encoder struct {
	*Codec
	data     []byte
	pointers map[pointer]int
	err      error
}

// A struct and its first field have the same address, so the type is part of a pointer's identity.
type pointer struct {
	to      reflect.Type
	address unsafe.Pointer
}

func (e *encoder) count(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) refuse(t reflect.Type, why string) {
	e.err = cmp.Or(e.err, fmt.Errorf("a %s cannot be encoded: %s", t, why))
}

func (e *encoder) value(v reflect.Value) {
	if v.Kind() == reflect.Pointer && !e.isNewPointer(v) {
		return
	}
	if s, ok := e.substituteFor(v); ok {
		e.value(s.to(v))
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		e.count(kernel.Bit(v.Bool()))
	case v.CanInt():
		e.data = binary.AppendVarint(e.data, v.Int())
	case v.CanUint():
		e.data = binary.AppendUvarint(e.data, v.Uint())
	case v.CanFloat():
		e.data = binary.LittleEndian.AppendUint64(e.data, math.Float64bits(v.Float()))
	case kind == reflect.String:
		e.count(v.Len())
		e.data = append(e.data, v.String()...)
	case kind == reflect.Pointer:
		e.value(v.Elem())
	case kind == reflect.Struct:
		e.fields(v)
	case kind == reflect.Slice || kind == reflect.Map:
		e.elements(v)
	case kind == reflect.Interface:
		e.dynamic(v)
	default:
		e.refuse(v.Type(), "it is not plain data")
	}
}

// isNewPointer writes a pointer's tag, and reports whether its value must follow.
func (e *encoder) isNewPointer(v reflect.Value) bool {
	if v.IsNil() {
		e.count(0)
		return false
	}
	p := pointer{v.Type(), v.UnsafePointer()}
	if n, seen := e.pointers[p]; seen {
		e.count(2 + n)
		return false
	}
	e.pointers[p] = len(e.pointers)
	e.count(1)
	return true
}

func (e *encoder) fields(v reflect.Value) {
	for i := range v.NumField() {
		field := v.Field(i)
		if !field.CanInterface() {
			e.refuse(v.Type(), "it has an unexported field")
			return
		}
		e.value(field)
	}
}

func (e *encoder) elements(v reflect.Value) {
	if v.IsNil() {
		e.count(0)
		return
	}
	e.count(v.Len() + 1)
	if v.Kind() == reflect.Slice && isRaw(v.Type()) {
		e.data = append(e.data, rawBytes(v)...)
		return
	}
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			e.value(v.Index(i))
		}
		return
	}
	for key, element := range v.Seq2() {
		e.value(key)
		e.value(element)
	}
}

func (e *encoder) dynamic(v reflect.Value) {
	if v.IsNil() {
		e.count(0)
		return
	}
	n := slices.Index(e.concrete, v.Elem().Type())
	if n < 0 {
		e.refuse(v.Elem().Type(), "it is not registered")
	}
	e.count(1 + n)
	e.value(v.Elem())
}
