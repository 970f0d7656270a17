// Package discover finds the IMAP server of a mail address.
//
// It asks DNS and the address's own domain, and no third party.
package discover

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/idna"
)

// A Server is where a mailbox may be.
type Server struct {
	// Host has a port only if that is not the usual one.
	Host string
	// StartTLS says that TLS begins after the greeting, as on port 143.
	StartTLS bool
	// User is the name to log in with.
	User string
	// Vouched says that a password may be sent there without asking. DNS can be
	// forged, so a host outside the address's domain needs more than its word.
	Vouched bool
}

// A Resolver is the part of net.Resolver that a Finder uses.
type Resolver interface {
	LookupSRV(ctx context.Context, service, proto, name string) (string, []*net.SRV, error)
	LookupMX(ctx context.Context, name string) ([]*net.MX, error)
}

// A Finder looks for servers.
type Finder struct {
	Resolver Resolver
	// Web carries the requests for autoconfig files.
	Web http.RoundTripper
}

// patience is how long all the lookups may take. Many domains let them time out.
const patience = 5 * time.Second

// Find returns the server of an address. With nothing to go by it guesses, and does not vouch.
func (f Finder) Find(ctx context.Context, address string) Server {
	domain := address[strings.LastIndexByte(address, '@')+1:]
	domain, _ = idna.Lookup.ToASCII(domain) // a name that is not valid is found nowhere
	server := f.lookUp(ctx, address, domain)
	server.Host = cmp.Or(server.Host, "imap."+domain)
	server.User = cmp.Or(server.User, address)
	return server
}

func (f Finder) lookUp(ctx context.Context, address, domain string) Server {
	if provider, known := providerOf(domain); known {
		return provider.vouched()
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// All ask at once. The first of these that has an answer wins.
	lookups := []func() Server{
		func() Server { return f.autoconfig(ctx, address, "autoconfig."+domain, "/mail") },
		func() Server { return f.autoconfig(ctx, address, domain, "/.well-known/autoconfig/mail") },
		func() Server { return f.service(ctx, "imaps", domain) },
		func() Server { return f.service(ctx, "imap", domain) },
		func() Server { return f.exchanger(ctx, domain) },
	}
	answers := make([]Server, len(lookups))
	var asking sync.WaitGroup
	for i, lookup := range lookups {
		asking.Go(func() { answers[i] = lookup() })
	}
	asking.Wait()
	return cmp.Or(answers...)
}

func (p Provider) vouched() Server {
	server := p.server
	server.Vouched = true
	return server
}

// service follows the SRV records of RFC 6186.
func (f Finder) service(ctx context.Context, name, domain string) Server {
	_, records, _ := f.Resolver.LookupSRV(ctx, name, "tcp", domain+".") // the valid ones come beside an error
	for _, record := range records {
		host := plainHost(record.Target)
		if host == "" { // "." says that the service is not offered
			continue
		}
		server := serverAt(host, int(record.Port), name == "imap")
		server.Vouched = isWithin(host, domain) || ProviderAt(host, "").Name != ""
		return server
	}
	return Server{}
}

// exchanger knows a provider by the hosts that take in a domain's mail.
func (f Finder) exchanger(ctx context.Context, domain string) Server {
	records, _ := f.Resolver.LookupMX(ctx, domain+".") // the valid ones come beside an error
	if len(records) == 0 {
		return Server{}
	}
	// Only the most preferred counts: a backup may be left from an earlier provider.
	provider, known := providerBehind(plainHost(records[0].Host))
	if !known {
		return Server{}
	}
	return provider.vouched()
}

// The usual ports.
const (
	TLSPort      = 993
	StartTLSPort = 143
)

func serverAt(host string, port int, startTLS bool) Server {
	usual := TLSPort
	if startTLS {
		usual = StartTLSPort
	}
	if port != usual && port != 0 {
		host = net.JoinHostPort(host, strconv.Itoa(port))
	}
	return Server{Host: host, StartTLS: startTLS}
}

func plainHost(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

func isWithin(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
