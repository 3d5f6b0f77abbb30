//go:build !linux

package scheduling

import "context"

// QuietMonitor does nothing but on Linux.
func QuietMonitor(context.Context) {}
