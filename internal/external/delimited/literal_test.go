package delimited

import "testing"

func TestNumbersAreMadePlain(t *testing.T) {
	// An empty result stands for what is no number.
	for text, want := range map[string][2]string{
		"0": {"0", "0"}, "-12": {"-12", "-12"}, ".5": {".5", ""}, "1,250": {"1250", "1.250"}, "1.250": {"1.250", "1250"},
		"0,250": {"", "0.250"}, "1,234,567.8": {"1234567.8", ""}, "-1.234,5": {"", "-1234.5"}, "1\u202f234": {"", "1234"},
		"1.5E3": {"1.5E3", ""}, "1e-5": {"1e-5", "1e-5"}, "-inf": {"-inf", "-inf"},
		"": {}, "-": {}, "007": {}, "+1": {}, "12E4": {}, "5.": {}, "1,23,456": {}, "1234,567.8": {}, "1.2.3": {}, "e-5": {},
	} {
		for i, decimalComma := range []bool{false, true} {
			got, value := "", []byte(text)
			if _, ok := parseNumber(value, decimalComma); ok {
				got = string(value[:makePlain(value, decimalComma)])
			}
			if got != want[i] {
				t.Errorf("%q, with decimal comma %t: got %q, want %q", text, decimalComma, got, want[i])
			}
		}
	}
}
