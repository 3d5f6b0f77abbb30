//go:build !linux

package wire

import "net"

// hasHungUp cannot tell here, so a statement runs until it writes to the client.
func hasHungUp(net.Conn) bool { return false }
