package oauthtest

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
)

// UserCode is what a person enters for the device flow.
const UserCode = "WDJB-MJHT"

// An authorization is a code that has not been exchanged yet.
type authorization struct {
	*grant
	challenge string
	redirect  string
}

type device struct {
	*grant
	interval time.Duration
	polled   time.Time
	polls    int
}

// newGrant is what the person agrees to.
func (p *Provider) newGrant(request url.Values) *grant {
	scopes := strings.Fields(request.Get("scope"))
	g := &grant{user: p.behaviour.User, offline: slices.Contains(scopes, "offline_access")}
	if p.kind == Google {
		g.offline = request.Get("access_type") == "offline"
	}
	g.scopes = slices.DeleteFunc(scopes, func(scope string) bool { return scope == p.behaviour.Unticks })
	return g
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	query := r.URL.Query()
	back, err := url.Parse(query.Get("redirect_uri"))
	registeredHost := map[string]string{Google: "127.0.0.1", Microsoft: "localhost"}[p.kind]
	isRegistered := err == nil && back.Scheme == "http" && back.Hostname() == registeredHost && query.Get("client_id") == ClientID
	isProtected := query.Get("code_challenge_method") == "S256" && query.Get("code_challenge") != "" && query.Get("state") != ""
	if !isRegistered || !isProtected || query.Get("response_type") != "code" || query.Get("scope") == "" {
		p.t.Errorf("a faulty authorization request: %s", r.URL)
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {query.Get("state")}}
	if p.behaviour.Declines {
		answer.Set("error", "access_denied")
	} else {
		code := p.newSecret()
		p.codes[code] = authorization{grant: p.newGrant(query), challenge: query.Get("code_challenge"), redirect: back.String()}
		answer.Set("code", code)
	}
	back.RawQuery = answer.Encode()
	w.Header().Set("Location", back.String())
	w.WriteHeader(http.StatusFound)
}

// Consent plays the person on the provider's page, and returns where their browser is sent.
func (p *Provider) Consent(address string) string {
	p.t.Helper()
	if !strings.HasPrefix(address, p.URL+"/") {
		p.t.Fatalf("the browser is sent to %s", address)
	}
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(address)
	if err != nil {
		p.t.Fatal(err)
	}
	response.Body.Close()
	return response.Header.Get("Location")
}

// Load has the browser load an address on this machine, and returns the status.
func (p *Provider) Load(address string) int {
	p.t.Helper()
	response, err := http.Get(address)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err != nil {
		p.t.Error(err)
	}
	return response.StatusCode
}

type failure struct {
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

// refuse repeats the request, as a careless server might, so that a client which passes on its words is caught.
func refuse(w http.ResponseWriter, r *http.Request, code string) {
	sent := []string{r.PostFormValue("refresh_token"), r.PostFormValue("code"), r.PostFormValue("device_code"), r.PostFormValue("client_secret")}
	reply(w, http.StatusBadRequest, failure{Error: code, Description: "Not for " + strings.Join(sent, " ") + "\r\nTrace ID: 1"})
}

func (p *Provider) knowsClient(r *http.Request) bool {
	return r.PostFormValue("client_id") == ClientID && r.PostFormValue("client_secret") == p.Client().ClientSecret.Literal
}

func (p *Provider) deviceCode(w http.ResponseWriter, r *http.Request) {
	type deviceCode struct {
		DeviceCode string `json:"device_code"`
		UserCode   string `json:"user_code"`
		Address    string `json:"verification_uri"`
		ExpiresIn  int    `json:"expires_in"`
		Interval   int    `json:"interval"`
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.knowsClient(r) {
		refuse(w, r, "invalid_client")
		return
	}
	code := p.newSecret()
	p.devices[code] = &device{grant: p.newGrant(r.PostForm), interval: time.Second, polled: time.Now()}
	reply(w, http.StatusOK, deviceCode{DeviceCode: code, UserCode: UserCode, Address: p.URL + "/device", ExpiresIn: 900, Interval: 1})
}

type tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token,omitempty"`
	Scope     string `json:"scope"`
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	behaviour := p.behaviour
	p.mu.Unlock()
	if behaviour.Instead != nil {
		behaviour.Instead(w, r)
		return
	}
	issued, code := p.issue(r)
	if code != "" {
		refuse(w, r, code)
		return
	}
	if behaviour.After != nil {
		behaviour.After()
	}
	reply(w, http.StatusOK, issued)
}

// issue returns tokens, or else the code of an error.
func (p *Provider) issue(r *http.Request) (tokens, string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.knowsClient(r) {
		return tokens{}, "invalid_client"
	}
	var g *grant
	code := "unsupported_grant_type"
	givesRefresh := true
	switch r.PostFormValue("grant_type") {
	case "authorization_code":
		g, code = p.redeemCode(r.PostForm)
	case "urn:ietf:params:oauth:grant-type:device_code":
		g, code = p.pollDevice(r.PostFormValue("device_code"))
	case "refresh_token":
		g, code = p.redeemRefresh(r.PostFormValue("refresh_token"))
		givesRefresh = p.kind == Microsoft || p.behaviour.SingleUse
	}
	if g == nil {
		return tokens{}, code
	}
	lifetime := p.behaviour.Lifetime
	issued := tokens{Access: p.newSecret(), Type: "Bearer", ExpiresIn: int(lifetime.Seconds()), Scope: strings.Join(g.scopes, " ")}
	p.access[issued.Access] = accessToken{grant: g, expiry: time.Now().Add(lifetime)}
	if givesRefresh && g.offline {
		issued.Refresh = p.newSecret()
		p.refresh[issued.Refresh] = &refreshToken{grant: g}
	}
	return issued, ""
}

func (p *Provider) redeemCode(form url.Values) (*grant, string) {
	a, known := p.codes[form.Get("code")]
	delete(p.codes, form.Get("code"))
	hash := sha256.Sum256([]byte(form.Get("code_verifier")))
	isVerified := base64.RawURLEncoding.EncodeToString(hash[:]) == a.challenge
	if !known || !isVerified || form.Get("redirect_uri") != a.redirect {
		return nil, "invalid_grant"
	}
	return a.grant, ""
}

// pollDevice has the person finish between the first poll and the second.
func (p *Provider) pollDevice(code string) (*grant, string) {
	const (
		slowerBy = 5 * time.Second
		// leeway is for a busy machine, where the poll before may have been seen late.
		leeway = 2
	)
	d, known := p.devices[code]
	if !known {
		return nil, "bad_verification_code"
	}
	if waited := time.Since(d.polled); waited < d.interval/leeway {
		p.t.Errorf("polled after %v, though told to wait %v", waited, d.interval)
	}
	d.polled = time.Now()
	d.polls++
	switch {
	case d.polls == 1 && p.behaviour.SlowDown:
		d.interval += slowerBy
		return nil, "slow_down"
	case d.polls == 1:
		return nil, "authorization_pending"
	case p.behaviour.Declines:
		return nil, "authorization_declined"
	}
	delete(p.devices, code)
	return d.grant, ""
}

func (p *Provider) redeemRefresh(secret string) (*grant, string) {
	token, known := p.refresh[secret]
	if known && token.used && p.behaviour.SingleUse {
		token.revoked = true
	}
	if !known || token.revoked {
		return nil, "invalid_grant"
	}
	token.used = true
	p.renewals++
	return token.grant, ""
}

// LogIn makes a login with a browser, and returns its settings.
func (p *Provider) LogIn(uses oauth.Uses) config.Login {
	p.t.Helper()
	settings := config.Login{Name: "mine", Client: p.Client(), ConfigFile: filepath.Join(p.t.TempDir(), "config.json")}
	settings.Client.Tokens = config.Path(filepath.Join(p.t.TempDir(), "oauth", "mine.json"))
	login, err := oauth.New(settings)
	if err == nil {
		err = login.InBrowser(p.t.Context(), uses, p.Person())
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return settings
}

// Person has a browser on this machine.
func (p *Provider) Person() oauth.Person {
	return oauth.Person{Visit: func(address string) { p.Load(p.Consent(address)) }, Pasted: strings.NewReader("")}
}
