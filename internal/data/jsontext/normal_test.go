package jsontext

import "testing"

func TestForms(t *testing.T) {
	for _, c := range []struct{ text, normal, canonical string }{
		{`{"bb":1,"c":[ ],"a":{},"bb":2.50}`, `{"a": {}, "c": [], "bb": 2.50}`, `{"a": {}, "c": [], "bb": 2.5}`},
		{`["\u00e9\/\n",-0.0,1e2,1.50e-3,100]`, `["é/\n", 0.0, 100, 0.00150, 100]`, `["é/\n", 0, 100, 0.0015, 100]`},
	} {
		for form, want := range map[Form]string{Normal: c.normal, Canonical: c.canonical} {
			if got, ok := form.Append(nil, []byte(c.text)); !ok || string(got) != want {
				t.Errorf("%s gives %s, want %s", c.text, got, want)
			}
		}
	}
	if _, ok := Normal.Append(nil, []byte("[1e999999]")); ok {
		t.Error("a huge exponent is written out")
	}
}
