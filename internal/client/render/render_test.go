package render

import (
	"bytes"
	"testing"
)

func TestFormats(t *testing.T) {
	columns := []Column{{"a", Text}, {"a", Number}, {"b", Boolean}}
	rows := [][][]byte{
		{[]byte("=1,\"日本\""), []byte("-1.50"), []byte("t")},
		{[]byte("x\n\x1b"), []byte("NaN"), []byte("f")},
		{{}, nil, nil},
	}
	for format, want := range map[Format]string{
		&Table{}: `a         |     a | b
----------+-------+-----
=1,"日本" | -1.50 | t
x         |   NaN | f
\x1b      |       |
          |  NULL | NULL
(3 rows)

SET
`,
		&CSV{}:               "a,a,b\n\"'=1,\"\"日本\"\"\",-1.50,t\n\"x\n\x1b\",NaN,f\n\"\",,\n",
		&CSV{Verbatim: true}: "a,a,b\n\"=1,\"\"日本\"\"\",-1.50,t\n\"x\n\x1b\",NaN,f\n\"\",,\n",
		&JSON{}: `[
{"a":"=1,\"日本\"","a_2":-1.50,"b":true},
{"a":"x\n\u001b","a_2":"NaN","b":false},
{"a":"","a_2":null,"b":null}
]
`,
	} {
		var out bytes.Buffer
		format.Start(&out, columns)
		for _, row := range rows {
			format.Row(&out, row)
		}
		format.End(&out)
		format.Done(&out, "SET")
		if out.String() != want {
			t.Errorf("%T gives\n%s\nwant\n%s", format, &out, want)
		}
	}
}
