package test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"mppd/internal/sql/function"
	"mppd/test/harness"
)

var rewriteFunctions = flag.Bool("rewrite-functions", false, "rewrite docs/functions.md from the registry")

func TestFunctionReference(t *testing.T) {
	const path, marker = "../docs/functions.md", "-->\n"
	page, err := os.ReadFile(path)
	harness.Must(t, err)
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + function.Reference()
	if *rewriteFunctions {
		harness.Must(t, os.WriteFile(path, []byte(want), 0o644))
	} else if string(page) != want {
		t.Error("docs/functions.md is out of date; run: go test ./test -run FunctionReference -rewrite-functions")
	}
}
