package main

import (
	"context"
	"fmt"
	"net"
)

// listen opens a port. If it cannot, the error names the option that sets its address.
func listen(ctx context.Context, address, option string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, option)
	}
	return listener, nil
}
