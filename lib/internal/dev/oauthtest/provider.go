// Package oauthtest is an OAuth provider on loopback. It holds clients to RFC 6749, to
// PKCE and to the device flow, and to what Google and Microsoft document besides.
package oauthtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// The providers that it can stand in for.
const (
	Google    = "google"
	Microsoft = "microsoft"
)

// The client that is registered. Only Google's has a secret.
const (
	ClientID     = "judge-client"
	ClientSecret = "client-s3cret"
)

// Behaviour is what a test may change.
type Behaviour struct {
	// User is who logs in.
	User     string
	Lifetime time.Duration // of an access token
	// SingleUse says that a refresh token dies when it is used, and that to use it again
	// revokes the login. Microsoft rotates them too, but keeps the old ones alive.
	SingleUse bool
	// Declines and Unticks say what the person does on the consent page.
	Declines bool
	Unticks  string
	// SlowDown answers the first poll of a device with slow_down.
	SlowDown bool
	// Instead, if set, answers every request for tokens.
	Instead http.HandlerFunc
	// After is called when tokens have been issued, before the client has them.
	After func()
}

// A Provider serves until its test ends.
type Provider struct {
	URL  string
	t    testing.TB
	kind string

	mu        sync.Mutex
	behaviour Behaviour
	codes     map[string]authorization
	devices   map[string]*device
	refresh   map[string]*refreshToken
	access    map[string]accessToken
	issued    []string
	renewals  int
}

// A grant is one consent.
type grant struct {
	user    string
	scopes  []string
	offline bool
	revoked bool
}

type refreshToken struct {
	*grant
	used bool
}

type accessToken struct {
	*grant
	expiry time.Time
}

// Start stands in for Google or Microsoft.
func Start(t testing.TB, kind string) *Provider {
	p := &Provider{
		t: t, kind: kind,
		behaviour: Behaviour{User: testenv.IMAPUser, Lifetime: time.Hour},
		codes:     map[string]authorization{},
		devices:   map[string]*device{},
		refresh:   map[string]*refreshToken{},
		access:    map[string]accessToken{},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /authorize", p.authorize)
	routes.HandleFunc("POST /devicecode", p.deviceCode)
	routes.HandleFunc("POST /token", p.token)
	routes.HandleFunc("POST /introspect", p.introspect)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Client returns the settings of a login.
func (p *Provider) Client() config.OAuth {
	c := config.OAuth{Provider: p.kind, ClientID: ClientID, AuthURL: p.URL + "/authorize", TokenURL: p.URL + "/token"}
	if p.kind == Google {
		c.ClientSecret.Literal = ClientSecret
	} else {
		c.DeviceURL = p.URL + "/devicecode"
	}
	return c
}

// JSON is Client as a config has it.
func (p *Provider) JSON() string {
	c := p.Client()
	return fmt.Sprintf(`{"provider": %q, "client_id": %q, "client_secret": %q, "auth_url": %q, "token_url": %q, "device_url": %q}`,
		c.Provider, c.ClientID, c.ClientSecret.Literal, c.AuthURL, c.TokenURL, c.DeviceURL)
}

// Set changes the provider's behaviour.
func (p *Provider) Set(change func(*Behaviour)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.behaviour)
}

// Revoke withdraws every consent so far.
func (p *Provider) Revoke() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, token := range p.refresh {
		token.revoked = true
	}
}

// EndAccess ends every access token so far, before its time.
func (p *Provider) EndAccess() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
}

// Renewals counts the refresh tokens that were honoured.
func (p *Provider) Renewals() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.renewals
}

// Secrets lists all that a client must keep to itself.
func (p *Provider) Secrets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append(slices.Clone(p.issued), ClientSecret)
}

// Holder returns whose access token this is, if it is alive and has a scope with that word in it.
func (p *Provider) Holder(token, scopeWord string) (user string, valid bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	access, known := p.access[token]
	if !known || access.revoked || time.Now().After(access.expiry) {
		return "", false
	}
	return access.user, strings.Contains(strings.Join(access.scopes, " "), scopeWord)
}

// introspect tells Dovecot about a token (RFC 7662).
func (p *Provider) introspect(w http.ResponseWriter, r *http.Request) {
	type verdict struct {
		Active bool   `json:"active"`
		Email  string `json:"email,omitempty"`
	}
	scopeWord := map[string]string{Google: "https://mail.google.com/", Microsoft: "IMAP.AccessAsUser.All"}[p.kind]
	user, valid := p.Holder(r.PostFormValue("token"), scopeWord)
	reply(w, http.StatusOK, verdict{Active: valid, Email: cmp.Or(user, testenv.IMAPUser)})
}

// Dovecot starts the real server, which takes this provider's tokens by these SASL
// mechanisms. The test's own mail program still uses a password.
func (p *Provider) Dovecot(mechanisms string) *testenv.IMAP {
	settings := fmt.Sprintf(`auth_mechanisms = plain %[1]s
passdb {
  driver = oauth2
  mechanisms = %[1]s
  args = $DIR/oauth2.conf
}
`, mechanisms)
	oauth2 := fmt.Sprintf(`introspection_mode = post
introspection_url = %s/introspect
username_attribute = email
active_attribute = active
active_value = true
`, p.URL)
	return testenv.DovecotWith(p.t, settings, map[string]string{"oauth2.conf": oauth2})
}

func (p *Provider) newSecret() string {
	secret := rand.Text()
	p.issued = append(p.issued, secret)
	return secret
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a killed client does not read it
}
