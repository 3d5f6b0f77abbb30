package marshal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
)

// maxDepth is above that of any plan that the parser's limits allow.
const maxDepth = 200_000

var errMalformed = errors.New("a message is malformed")

type decoder struct {
	*Codec
	data     []byte
	pointers []reflect.Value
	depth    int
	err      error
}

// fail leaves no data, so that all further values are zero.
func (d *decoder) fail() { d.data, d.err = nil, cmp.Or(d.err, errMalformed) }

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) count(most int) int {
	n := d.uint()
	if n > uint64(most) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) take(n int) []byte {
	if n > len(d.data) {
		d.fail()
		return make([]byte, n)
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) value(v reflect.Value) {
	d.depth++
	s, isSubstituted := d.substituteFor(v)
	switch kind := v.Kind(); {
	case d.depth > maxDepth || d.err != nil:
		d.fail()
	case kind == reflect.Pointer:
		d.pointer(v)
	case isSubstituted:
		d.substituted(v, s)
	case kind == reflect.Bool:
		v.SetBool(d.count(1) == 1)
	case v.CanInt():
		zigzag := d.uint()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case v.CanUint():
		v.SetUint(d.uint())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(d.take(8))))
	case kind == reflect.String:
		v.SetString(string(d.take(d.count(len(d.data)))))
	case kind == reflect.Struct:
		d.fields(v)
	case kind == reflect.Slice || kind == reflect.Map:
		d.elements(v)
	case kind == reflect.Interface:
		d.dynamic(v)
	default:
		d.fail()
	}
	d.depth--
}

func (d *decoder) pointer(v reflect.Value) {
	tag := d.count(len(d.pointers) + 1)
	s, isSubstituted := d.substituteFor(v)
	switch n := len(d.pointers); {
	case tag == 0:
	case tag > 1:
		if earlier := d.pointers[tag-2]; earlier.IsValid() && earlier.Type() == v.Type() {
			v.Set(earlier)
		} else {
			d.fail()
		}
	case isSubstituted:
		d.pointers = append(d.pointers, reflect.Value{}) // nothing may refer to it from inside
		d.substituted(v, s)
		d.pointers[n] = v
	default:
		v.Set(reflect.New(v.Type().Elem()))
		d.pointers = append(d.pointers, v)
		d.value(v.Elem())
	}
}

func (d *decoder) substituted(v reflect.Value, s substitute) {
	crossed := reflect.New(s.as).Elem()
	d.value(crossed)
	if d.err != nil {
		return
	}
	original, err := s.from(crossed)
	if err != nil {
		d.data, d.err = nil, err
		return
	}
	v.Set(original)
}

func (d *decoder) fields(v reflect.Value) {
	for i := range v.NumField() {
		field := v.Field(i)
		if !field.CanSet() {
			d.fail()
			return
		}
		d.value(field)
	}
}

func (d *decoder) elements(v reflect.Value) {
	const firstRoom = 8
	t, n := v.Type(), d.count(len(d.data)+1)-1
	switch {
	case n < 0:
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i < n && d.err == nil; i++ {
			key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			d.value(key)
			d.value(element)
			v.SetMapIndex(key, element)
		}
	case isRaw(t):
		v.Set(reflect.MakeSlice(t, n, n))
		copy(rawBytes(v), d.take(len(rawBytes(v))))
	default:
		v.Set(reflect.MakeSlice(t, 0, 0))
		for i := 0; i < n && d.err == nil; i++ { // it grows with what has come, not with what was promised
			if i == v.Cap() {
				v.Grow(min(n-i, max(i, firstRoom)))
			}
			v.SetLen(i + 1)
			d.value(v.Index(i))
		}
	}
}

func (d *decoder) dynamic(v reflect.Value) {
	tag := d.count(len(d.concrete))
	switch {
	case tag == 0:
	case !d.concrete[tag-1].AssignableTo(v.Type()):
		d.fail()
	default:
		concrete := reflect.New(d.concrete[tag-1]).Elem()
		d.value(concrete)
		v.Set(concrete)
	}
}
