package discover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A domain is what DNS and the web say of example.com.
type domain struct {
	services   map[string]*net.SRV
	exchangers []*net.MX
	// pages are by host and path.
	pages map[string]string
}

var errNoSuchName = errors.New("no such name")

func (d domain) LookupSRV(_ context.Context, service, proto, name string) (string, []*net.SRV, error) {
	record := d.services[service]
	if record == nil || proto != "tcp" || name != "example.com." {
		return "", nil, errNoSuchName
	}
	return "", []*net.SRV{record}, nil
}

func (d domain) LookupMX(context.Context, string) ([]*net.MX, error) { return d.exchangers, nil }

// finder sends every request to one server on loopback, whose certificate is for example.com and its hosts.
func (d domain) finder(t *testing.T) Finder {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, found := d.pages[r.Host+r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, page)
	}))
	t.Cleanup(server.Close)
	web := server.Client().Transport.(*http.Transport)
	web.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	return Finder{Resolver: d, Web: web}
}

func autoconfig(servers ...[4]string) string {
	page := `<?xml version="1.0" encoding="ISO-8859-1"?><clientConfig version="1.1"><emailProvider id="example.com">`
	for _, s := range servers {
		page += fmt.Sprintf(`<incomingServer type=%q><hostname>%s</hostname><port>%s</port><socketType>%s</socketType>
			<username>%%EMAILLOCALPART%%</username></incomingServer>`, s[0], s[1], s[2], s[3])
	}
	return page + "</emailProvider></clientConfig>"
}

func TestFind(t *testing.T) {
	t.Parallel()
	const (
		address   = "ann@Example.com"
		ownHost   = "autoconfig.example.com/mail/config-v1.1.xml"
		wellKnown = "example.com/.well-known/autoconfig/mail/config-v1.1.xml"
	)
	atGoogle := []*net.MX{{Host: "ASPMX.L.GOOGLE.com."}}
	guess := Server{Host: "imap.example.com", User: address}
	cases := map[string]struct {
		domain domain
		want   Server
	}{
		"nothing": {want: guess},
		"autoconfig, which prefers TLS and outranks MX": {
			domain: domain{exchangers: atGoogle, pages: map[string]string{ownHost: autoconfig(
				[4]string{"pop3", "pop.host.example", "995", "SSL"},
				[4]string{"imap", "old.host.example", "143", "STARTTLS"},
				[4]string{"imap", "mail.host.example", "993", "SSL"})}},
			want: Server{Host: "mail.host.example", User: "ann", Vouched: true},
		},
		"autoconfig in its well-known place": {
			domain: domain{pages: map[string]string{wellKnown: autoconfig([4]string{"imap", "mx.%EMAILDOMAIN%", "1143", "STARTTLS"})}},
			want:   Server{Host: "mx.example.com:1143", StartTLS: true, User: "ann", Vouched: true},
		},
		"autoconfig without encryption, and a page that is none": {
			domain: domain{pages: map[string]string{
				ownHost: autoconfig([4]string{"imap", "mail.example.com", "143", "plain"}), wellKnown: "<html><p>Welcome",
			}},
			want: guess,
		},
		"SRV inside the domain": {
			domain: domain{services: map[string]*net.SRV{"imaps": {Target: "mail.example.com.", Port: 993}}},
			want:   Server{Host: "mail.example.com", User: address, Vouched: true},
		},
		"SRV outside it, for STARTTLS alone": {
			domain: domain{services: map[string]*net.SRV{"imaps": {Target: "."}, "imap": {Target: "notexample.com.", Port: 143}}},
			want:   Server{Host: "notexample.com", StartTLS: true, User: address},
		},
		"MX at Google": {
			domain: domain{exchangers: atGoogle},
			want:   Server{Host: "imap.gmail.com", User: address, Vouched: true},
		},
		"MX at Microsoft": {
			domain: domain{exchangers: []*net.MX{{Host: "example-com.mail.protection.outlook.com."}}},
			want:   Server{Host: "outlook.office365.com", User: address, Vouched: true},
		},
		"MX at Google only as a backup": {
			domain: domain{exchangers: append([]*net.MX{{Host: "mx.notgoogle.com."}}, atGoogle...)},
			want:   guess,
		},
	}
	for name, c := range cases {
		if got := c.domain.finder(t).Find(t.Context(), address); got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func TestAKnownProviderNeedsNoLookup(t *testing.T) {
	t.Parallel()
	got := Finder{}.Find(t.Context(), "jimin@Naver.com")
	if got.Host != "imap.naver.com" || !got.Vouched {
		t.Errorf("got %+v", got)
	}
	if !ProviderAt("outlook.office365.com", "993").OnlyOAuth || ProviderAt("127.0.0.1", "1143").Name != "Proton Mail" {
		t.Error("a provider is not known by its server")
	}
}
