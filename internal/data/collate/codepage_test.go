package collate

import "testing"

func TestNamesKeepTheirCodePage(t *testing.T) {
	for _, page := range codePages {
		for _, rules := range []Collation{Binary, Default, Default | ignoreAccents, padded | linguistic} {
			c, _ := rules.inCodePage(page.number)
			if got, ok := Lookup(c.String()); !ok || got != c {
				t.Errorf("%s is looked up as %d, want %d", c, got, c)
			}
		}
	}
}

func TestWesternBytesRoundTrip(t *testing.T) {
	page := Default.CodePage()
	for b := range 256 {
		data := []byte{byte(b)}
		if got := page.Encode(nil, page.Decode(nil, data)); string(got) != string(data) {
			t.Errorf("%x comes back as %x", data, got)
		}
	}
	const text = "Köln, Москва, 東京, €"
	if got := page.Decode(nil, page.Encode(nil, []byte(text))); string(got) != text {
		t.Errorf("%q comes back as %q", text, got)
	}
}
