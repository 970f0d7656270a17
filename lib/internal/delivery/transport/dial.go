package transport

import (
	"context"
	"net"
)

// A Dialer opens connections, as net.Dialer.DialContext does.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

type dialerKey struct{}

// WithDialer returns a context whose requests connect through d, and not through the
// machine's network.
func WithDialer(ctx context.Context, d Dialer) context.Context {
	return context.WithValue(ctx, dialerKey{}, d)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	if d, ok := ctx.Value(dialerKey{}).(Dialer); ok {
		return d(ctx, network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
