// Package marshal turns plain Go values into bytes and back, for messages between processes of the same version.
//
// Unlike encoding/gob it keeps shared pointers shared, as a plan needs: a column's identity is
// its address, and a recursion points to itself. A new exported field crosses with no new code.
// An unexported field, a function or an unregistered type is an error.
//
//	number      varint, or the 8 bytes of a float
//	string      length bytes
//	slice, map  0 for nil | length+1 elements        bytes and words are copied as they lie
//	pointer     0 for nil | 1 value | 2+n            for the n-th pointer of the message
//	interface   0 for nil | 1+n value                for the n-th registered type
//	struct      its fields in order
package marshal

import (
	"reflect"
	"unsafe"
)

// Codec knows the types that may stand in an interface, and those that cross as another.
// The zero Codec knows none. Once it is set up, any goroutine may use it.
type Codec struct {
	concrete         []reflect.Type
	substitutes      map[reflect.Type]substitute
	substitutedKinds uint32 // a bit for each
}

type substitute struct {
	as   reflect.Type
	to   func(reflect.Value) reflect.Value
	from func(reflect.Value) (reflect.Value, error)
}

// Register lets a T stand in an interface. Both ends must register the same types in the same order.
func Register[T any](c *Codec) { c.concrete = append(c.concrete, reflect.TypeFor[T]()) }

// Substitute has each T cross as an S. If T is a pointer, the functions see only those that are not nil, each once.
func Substitute[T, S any](c *Codec, to func(T) S, from func(S) (T, error)) {
	if c.substitutes == nil {
		c.substitutes = map[reflect.Type]substitute{}
	}
	c.substitutedKinds |= 1 << reflect.TypeFor[T]().Kind()
	c.substitutes[reflect.TypeFor[T]()] = substitute{
		as: reflect.TypeFor[S](),
		to: func(v reflect.Value) reflect.Value {
			original, _ := reflect.TypeAssert[T](v)
			return reflect.ValueOf(to(original))
		},
		from: func(v reflect.Value) (reflect.Value, error) {
			crossed, _ := reflect.TypeAssert[S](v)
			original, err := from(crossed)
			return reflect.ValueOf(original), err
		},
	}
}

// substituteFor spares the many numbers and strings a look in the map.
func (c *Codec) substituteFor(v reflect.Value) (s substitute, ok bool) {
	if c.substitutedKinds>>v.Kind()&1 != 0 {
		s, ok = c.substitutes[v.Type()]
	}
	return s, ok
}

// Encode returns the bytes of a value.
func Encode[T any](c *Codec, value T) ([]byte, error) {
	e := encoder{Codec: c, pointers: map[pointer]int{}}
	e.value(reflect.ValueOf(&value).Elem())
	return e.data, e.err
}

// Decode is the inverse of Encode. Malformed data is an error, and takes memory only in proportion to its length.
func Decode[T any](c *Codec, data []byte) (value T, err error) {
	d := decoder{Codec: c, data: data}
	d.value(reflect.ValueOf(&value).Elem())
	if len(d.data) > 0 {
		d.fail()
	}
	return value, d.err
}

// isRaw reports whether a slice's elements cross as they lie in memory.
func isRaw(slice reflect.Type) bool {
	kind := slice.Elem().Kind()
	return kind == reflect.Uint8 || kind == reflect.Uint64
}

func rawBytes(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}
