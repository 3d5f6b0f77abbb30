package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func read(text string) (batches []string, err error) {
	r := Reader{Run: func(b Batch) error {
		batches = append(batches, strings.TrimSpace(b.Text))
		return nil
	}}
	r.Set("Given", "7")
	return batches, r.Read("s.sql", iotest.OneByteReader(strings.NewReader(text)))
}

func TestBatches(t *testing.T) {
	t.Setenv("FROM_OUTSIDE", "8")
	for text, want := range map[string][]string{
		"a\nGO\nb":                               {"a", "b"},
		"a\r\n  go ; -- it's done\r\n\r\nGo\r\n": {"a"},
		"a\rGO /* twice */\rb\rGO 2\r":           {"a", "b", "b"},
		"a\nGO $(given)\n":                       slices.Repeat([]string{"a"}, 7),
		"GOTO x\nGO x":                           {"GOTO x\nGO x"},
		"'a''\r\nGO\r\n:r x'\nGO\nb":             {"'a''\r\nGO\r\n:r x'", "b"},
		"[a]]'\nGO\n]\nGO\nb":                    {"[a]]'\nGO\n]", "b"},
		"/* /* */\nGO\n$(no) */\nGO\nb":          {"/* /* */\nGO\n$(no) */", "b"},
		"a -- it's $(no) /*\nGO\nb":              {"a -- it's $(no) /*", "b"},
		"$f$\nGO\n'$f$ a$b$ $1\nGO\nb":           {"$f$\nGO\n'$f$ a$b$ $1", "b"},
		"E'\\'' DATE'\\' ARRAY[']']\nGO\nb":      {"E'\\'' DATE'\\' ARRAY[']']", "b"},
		"a\n::int":                               {"a\n::int"},

		"$(GIVEN) '$(given)' [$(FROM_OUTSIDE)] $(1)":                     {"7 '7' [8] $(1)"},
		":setvar a \"it's \"\"x\"\"\" -- why\n$(a)\nGO\nb":               {`it's "x"`, "b"},
		":SETVAR given 9\n:setvar b $(given)0\n:setvar c \"\"\n$(b)$(c)": {"90"},
	} {
		if got, err := read(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	const text = "N'né 𝄞'\r\nGO\r\nb"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, little, big} {
		if got, err := read(saved); err != nil || !slices.Equal(got, []string{"N'né 𝄞'", "b"}) {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a\n'caf\xe9'":               "s.sql:2: the text is not UTF-8",
		"a\x00b\x00":                 "s.sql:1: the text is not UTF-8",
		"a\n:setvar given\n$(given)": "s.sql:3: $(given) has no value",
		"a\nGO 0":                    "s.sql:2: GO cannot",
		":connect other":             `s.sql:1: ":connect" is not supported`,
		"!!dir":                      `s.sql:1: "!!dir" is not supported`,
		":setvar a two words":        `s.sql:1: ":setvar" is not supported`,
		"a\n:r missing.sql":          "s.sql:2: stat missing.sql",
	} {
		if got, err := read(text); got != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestIncludesKeepTheirPlaces(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.sql": "\n:setvar v \"é\"\n$(v)\n:r .\\part.sql\nc\n", "part.sql": "a\nb --", "loop.sql": ":r loop.sql",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var batch Batch
	r := Reader{Run: func(b Batch) error { batch = b; return nil }}
	if err := r.ReadFile(filepath.Join(dir, "main.sql")); err != nil || batch.Text != "é\na\nb --\nc\n" {
		t.Fatalf("got %q, %v", batch.Text, err)
	}
	for character, want := range map[int]string{0: "main.sql:3", 2: "main.sql:3", 3: "part.sql:1", 5: "part.sql:2", 99: "main.sql:5"} {
		if got := filepath.Base(batch.PlaceOf(character).String()); got != want {
			t.Errorf("character %d is at %s, want %s", character, got, want)
		}
	}
	if err := r.ReadFile(filepath.Join(dir, "loop.sql")); err == nil || !strings.Contains(err.Error(), "include itself") {
		t.Errorf("a file that includes itself gives %v", err)
	}
}
