package console

import "testing"

func TestLocalPath(t *testing.T) {
	for link, want := range map[string]string{
		"/requests?q=a%20b&page=2": "/requests?q=a%20b&page=2", "/": "/", "": "", "tables": "",
		"//host.example/": "", `/\host.example`: "", "https://host.example/": "", "/\t/host.example": "", "/%2fhost.example": "",
	} {
		if got := localPath(link); got != want {
			t.Errorf("localPath(%q) = %q, want %q", link, got, want)
		}
	}
}
