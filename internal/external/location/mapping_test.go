package location

import (
	"testing"

	"mppd/internal/sql/plan"
)

func TestLongestPrefixOfWholeNamesIsMapped(t *testing.T) {
	var all Mappings
	if err := all.Set("s3://a=s3://whole/x/;s3://a/raw/=s3://raw?endpoint=http://127.0.0.1:1&region=r"); err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{
		"s3://a": "s3://whole/x", "s3://a/rawer/f": "s3://whole/x/rawer/f", "s3a://a/raw/f": "s3://raw/f", "s3://a/raw/d/": "s3://raw/d/", "s3://b/raw": "",
	} {
		a, err := Parse(plan.Location{URL: url})
		got := ""
		if m := all.of(a); m != nil {
			got = m.to.Name(rebase(a.Path, m.from.Path, m.to.Path))
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", url, got, err, want)
		}
	}
}

func TestBadMappingsAreRefused(t *testing.T) {
	for _, text := range []string{"", "s3://a", "/here=.", "s3://a=", "s3://a=no/such/folder", "s3://a=s3://b?secret=x", "ftp://a=."} {
		if err := new(Mappings).Set(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
