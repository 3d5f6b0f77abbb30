package delta

import "testing"

func TestZ85(t *testing.T) {
	// The first is the example of the encoding's specification.
	for text, want := range map[string]string{"HelloWorld": "\x86\x4f\xd2\x6f\xb5\x59\xf7\x5b", "Hello~orld": "", "HelloWo": ""} {
		if got := decodeZ85(text); string(got) != want {
			t.Errorf("%s: got %x, want %x", text, got, want)
		}
	}
}

func TestOrderWithinACommitMeansNothing(t *testing.T) {
	s := &state{files: map[fileKey]*dataFile{}}
	for _, commit := range []string{
		`{"add": {"path": "a%20b"}} {"add": {"path": "c"}}`,
		`{"add": {"path": "c", "deletionVector": {"storageType": "i"}}} {"remove": {"path": "c"}} {"remove": {"path": "a b"}}`,
	} {
		actions, err := parseActions([]byte(commit))
		if err != nil {
			t.Fatal(err)
		}
		s.commit(actions)
	}
	if len(s.files) != 1 || s.files[fileKey{path: "c", vector: "i"}] == nil {
		t.Errorf("got %v, want only c, with its vector", s.files)
	}
}
