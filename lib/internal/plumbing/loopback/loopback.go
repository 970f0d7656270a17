// Package loopback tells which hosts are this machine, where a secret may go without
// TLS and a server may run without one.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsHost reports whether a host name or address means this machine. It looks nothing up.
func IsHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

// IsURL reports whether a URL's host means this machine.
func IsURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && IsHost(u.Hostname())
}
