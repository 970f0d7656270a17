package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/endpoints"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/loopback"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A provider is where a login is made, and how.
type provider struct {
	endpoint oauth2.Endpoint
	// The scopes to ask for, by what the login is used for.
	mailScopes     []string
	calendarScopes []string
	// grantsInPart says that a person may untick a scope, and that the answer lists the rest.
	grantsInPart bool
	// redirectHost is the name of this machine that it sends a browser back to.
	redirectHost string
	authOptions  []oauth2.AuthCodeOption
}

func google() provider {
	return provider{
		// Its device flow is left out, as it allows neither Gmail nor Calendar.
		endpoint:       oauth2.Endpoint{AuthURL: "https://accounts.google.com/o/oauth2/v2/auth", TokenURL: endpoints.Google.TokenURL},
		mailScopes:     []string{"https://mail.google.com/"},
		calendarScopes: []string{"https://www.googleapis.com/auth/calendar"},
		grantsInPart:   true,
		redirectHost:   "127.0.0.1",
		// Without these, a second login may bring no refresh token.
		authOptions: []oauth2.AuthCodeOption{oauth2.AccessTypeOffline, oauth2.ApprovalForce},
	}
}

func microsoft(tenant string) provider {
	return provider{
		endpoint:     endpoints.AzureAD(tenant),
		mailScopes:   []string{"https://outlook.office.com/IMAP.AccessAsUser.All", "offline_access"},
		redirectHost: "localhost",
		// Otherwise it takes whichever account the browser is signed in to.
		authOptions: []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("prompt", "select_account")},
	}
}

// providerOf lays the user's settings over the provider's. An error starts with the key at fault.
func providerOf(c config.OAuth) (provider, error) {
	var p provider
	switch strings.ToLower(c.Provider) {
	case "google":
		p = google()
	case "microsoft":
		p = microsoft(c.Tenant)
	case "":
		p = provider{redirectHost: "127.0.0.1"}
	default:
		hint := suggest.Hint(c.Provider, []string{"google", "microsoft"})
		return p, fmt.Errorf("provider: %.40q is not known; %s (for another, give auth_url and token_url instead)", c.Provider, hint)
	}
	p.endpoint = oauth2.Endpoint{
		AuthURL:       cmp.Or(c.AuthURL, p.endpoint.AuthURL),
		TokenURL:      cmp.Or(c.TokenURL, p.endpoint.TokenURL),
		DeviceAuthURL: cmp.Or(c.DeviceURL, p.endpoint.DeviceAuthURL),
		// Left to find this out, the library would send a refused request twice.
		AuthStyle: oauth2.AuthStyleInParams,
	}
	hasFlow := p.endpoint.AuthURL != "" || p.endpoint.DeviceAuthURL != ""
	switch {
	case p.endpoint.TokenURL == "" || !hasFlow:
		return p, errors.New(`provider is missing; give "google" or "microsoft", or else auth_url and token_url`)
	case c.ClientID == "":
		return p, errors.New("client_id is missing; register a client with the provider (see docs/how-to/recipes.md)")
	}
	for key, address := range map[string]string{"auth_url": c.AuthURL, "token_url": c.TokenURL, "device_url": c.DeviceURL} {
		if address != "" && !IsPrivate(address) {
			return p, fmt.Errorf("%s must start with https://, or a token could be read on its way", key)
		}
	}
	return p, nil
}

// IsPrivate reports whether a token can be sent to a web address unseen: by TLS, or within this machine.
func IsPrivate(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return false
	}
	return u.Scheme == "https" || (u.Scheme == "http" && loopback.IsHost(u.Hostname()))
}
