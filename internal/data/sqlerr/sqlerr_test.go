package sqlerr

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestFromClassifiesErrors(t *testing.T) {
	for want, err := range map[Code]error{
		Syntax:        fmt.Errorf("wrapped: %w", New(Syntax, "oops")),
		QueryCanceled: context.Canceled,
		DiskFull:      &fs.PathError{Op: "write", Path: "f", Err: syscall.ENOSPC},
		IOError:       &fs.PathError{Op: "read", Path: "f", Err: syscall.EIO},
		Internal:      io.ErrNoProgress,
	} {
		if got := From(err).Code; got != want {
			t.Errorf("%v has the code %s, not %s", err, got, want)
		}
	}
}

func TestRecoverTellsAFaultFromAnError(t *testing.T) {
	recovered := func(f func()) (err error) {
		defer Recover(&err)
		f()
		return nil
	}
	if e := From(recovered(func() { panic(Unsupported("this")) })); e.Code != FeatureNotSupported || e.Stack != "" {
		t.Errorf("an error became %v", e)
	}
	if e := From(recovered(func() { panic("a fault") })); e.Code != Internal || e.Stack == "" {
		t.Errorf("a fault became %v", e)
	}
}

func TestErrorKeepsItsInnermostPlace(t *testing.T) {
	if offset, ok := New(Syntax, "oops").At(0).At(9).Offset(); offset != 0 || !ok {
		t.Errorf("the place is %d (%t)", offset, ok)
	}
}

func TestWithoutValuesHidesThemEverywhere(t *testing.T) {
	e := From(WithoutValues(New("22018", "secret").Detail("secret").Hint("secret").Where("secret")))
	if e.Code != "22018" || strings.Contains(fmt.Sprintf("%#v", *e), "secret") {
		t.Errorf("the error is %#v", *e)
	}
}
