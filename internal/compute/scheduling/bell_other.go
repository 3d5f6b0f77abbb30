//go:build !linux

package scheduling

import "errors"

type bell struct{}

func newBell() (*bell, error) { return nil, errors.ErrUnsupported }

func (*bell) ringAndWait() {}
func (*bell) close()       {}
