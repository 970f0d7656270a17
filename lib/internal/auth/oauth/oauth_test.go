package oauth_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/oauthtest"
)

// A rig is a provider and a login to it.
type rig struct {
	*testing.T
	provider *oauthtest.Provider
	settings config.Login
}

// newRig has not logged in yet.
func newRig(t *testing.T, kind string) *rig {
	t.Parallel()
	r := &rig{T: t, provider: oauthtest.Start(t, kind)}
	r.settings = config.Login{Name: "mine", Client: r.provider.Client(), ConfigFile: "/etc/my judge.json"}
	r.settings.Client.Tokens = config.Path(filepath.Join(t.TempDir(), "oauth", "mine.json"))
	return r
}

// login shares nothing in memory with an earlier one, as in a new process.
func (r *rig) login() *oauth.Login {
	login, err := oauth.New(r.settings)
	r.check(err)
	return login
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) logIn() error {
	return r.login().InBrowser(r.Context(), oauth.Uses{Mail: true}, r.provider.Person())
}

// token expects one that the provider honours.
func (r *rig) token(refused string) string {
	r.Helper()
	token, err := r.login().Token(r.Context(), refused)
	if _, valid := r.provider.Holder(token, ""); err != nil || !valid {
		r.Errorf("got %q, %v", token, err)
	}
	return token
}

// expect wants these words in an error, and no secret.
func (r *rig) expect(err error, words string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		r.Fatalf("got %v, want %q", err, words)
	}
	for _, secret := range r.provider.Secrets() {
		if strings.Contains(fmt.Sprintf("%+v", err), secret) {
			r.Errorf("a secret is in: %v", err)
		}
	}
}

// shortLived makes each access token due for renewal at once.
func shortLived(b *oauthtest.Behaviour) { b.Lifetime = time.Minute }

func TestLoginLastsAndIsKeptPrivate(t *testing.T) {
	for _, kind := range []string{oauthtest.Google, oauthtest.Microsoft} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, kind)
			_, err := r.login().Token(t.Context(), "")
			r.expect(err, "not logged in; run: judge-classify login mine --config '/etc/my judge.json'")
			r.check(r.logIn())
			first := r.token("")
			if r.token("") != first || r.provider.Renewals() != 0 {
				t.Error("a good token was replaced")
			}
			second := r.token(first)
			if third := r.token(second); second == first || third == second {
				t.Error("a refused token was given again")
			}
			file := string(r.settings.Client.Tokens)
			for path, want := range map[string]os.FileMode{file: 0o600, filepath.Dir(file): 0o700} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
					t.Errorf("%s: %v, %v", path, info, err)
				}
			}
		})
	}
}

func TestOnlyTheAnswerWithOurStateCounts(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	person := r.provider.Person()
	person.Visit = func(address string) {
		back := r.provider.Consent(address)
		stale, _ := url.Parse(back)
		stale.RawQuery = "code=another&state=another"
		if r.provider.Load(stale.String()) != http.StatusBadRequest || r.provider.Load(back) != http.StatusOK {
			t.Error("the wrong answer was taken")
		}
	}
	r.check(r.login().InBrowser(t.Context(), oauth.Uses{}, person))
	r.token("")
}

func TestAddressPastedFromAnotherMachine(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	pasted, keyboard := io.Pipe()
	misled := 0
	r.check(r.login().InBrowser(t.Context(), oauth.Uses{}, oauth.Person{
		Visit:  func(address string) { fmt.Fprintf(keyboard, "\n%s\n %s\r\n", address, r.provider.Consent(address)) },
		Pasted: pasted,
		Misled: func() { misled++ },
	}))
	r.token("")
	if misled != 1 {
		t.Errorf("told %d times of a wrong address", misled)
	}
}

func TestDeviceFlow(t *testing.T) {
	for name, behave := range map[string]func(*oauthtest.Behaviour){
		"pending":   func(*oauthtest.Behaviour) {},
		"slow down": func(b *oauthtest.Behaviour) { b.SlowDown = true },
		"declined":  func(b *oauthtest.Behaviour) { b.Declines = true },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, oauthtest.Microsoft)
			r.provider.Set(behave)
			var shown string
			err := r.login().OnAnotherDevice(t.Context(), oauth.Uses{}, func(address, code string) { shown = address + " " + code })
			if shown != r.provider.URL+"/device "+oauthtest.UserCode {
				t.Errorf("showed %q", shown)
			}
			if name == "declined" {
				r.expect(err, "not allowed (authorization_declined")
				return
			}
			r.check(err)
			r.token(r.token(""))
		})
	}
}

func TestFailedLoginLeavesTheEarlierOne(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	r.check(r.logIn())
	before := r.token("")

	r.provider.Set(func(b *oauthtest.Behaviour) { b.Unticks = "https://www.googleapis.com/auth/calendar" })
	r.expect(r.login().InBrowser(t.Context(), oauth.Uses{Mail: true, Calendar: true}, r.provider.Person()), "tick every box")
	r.settings.Client.ClientSecret.Literal = oauthtest.ClientSecret + "-mistyped"
	r.expect(r.logIn(), "check oauth.mine.client_id and client_secret")
	r.provider.Set(func(b *oauthtest.Behaviour) { b.Declines = true })
	r.expect(r.logIn(), "access_denied")
	if r.token("") != before {
		t.Error("the tokens were replaced")
	}
}

func TestStoppedLoginIsAFailure(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	ctx, stop := context.WithCancel(t.Context())
	person := r.provider.Person()
	person.Visit = func(string) { stop() }
	r.expect(r.login().InBrowser(ctx, oauth.Uses{}, person), "stopped before the login was finished")
}

func TestLoginThatWouldNotLastIsRefused(t *testing.T) {
	r := newRig(t, oauthtest.Microsoft)
	r.settings.Client.Scopes = config.List{"mail"}
	r.expect(r.logIn(), "offline_access")
}

func TestLoginReplacesNoOtherFile(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	notes := filepath.Join(t.TempDir(), "notes.txt")
	r.check(os.WriteFile(notes, []byte("mine"), 0o600))
	r.settings.Client.Tokens = config.Path(notes)
	r.expect(r.logIn(), "something other than tokens")
}

func TestRivalsSpendEachRefreshTokenOnce(t *testing.T) {
	r := newRig(t, oauthtest.Microsoft)
	r.provider.Set(func(b *oauthtest.Behaviour) { b.SingleUse = true })
	r.check(r.logIn())
	const rounds = 5
	for range rounds {
		refused := r.token("")
		var rivals sync.WaitGroup
		for range 8 {
			rivals.Go(func() { r.token(refused) })
		}
		rivals.Wait()
	}
	if got := r.provider.Renewals(); got != rounds {
		t.Errorf("%d renewals in %d rounds", got, rounds)
	}
}

func TestStoppedRunStillSavesTheNextToken(t *testing.T) {
	r := newRig(t, oauthtest.Microsoft)
	r.provider.Set(shortLived)
	r.check(r.logIn())
	ctx, stop := context.WithCancel(t.Context())
	r.provider.Set(func(b *oauthtest.Behaviour) {
		b.SingleUse = true
		b.After = stop
	})
	_, err := r.login().Token(ctx, "")
	r.check(err)
	r.token("")
}

func TestTokenIsNotSpentWhereTheNextCannotBeSaved(t *testing.T) {
	r := newRig(t, oauthtest.Microsoft)
	r.provider.Set(shortLived)
	r.check(r.logIn())
	dir := filepath.Dir(string(r.settings.Client.Tokens))
	r.check(os.Chmod(dir, 0o500))
	defer func() { r.check(os.Chmod(dir, 0o700)) }()
	if os.WriteFile(filepath.Join(dir, "probe"), nil, 0o600) == nil {
		t.Skip("this user can write to a read-only directory")
	}
	_, err := r.login().Token(t.Context(), "")
	r.expect(err, "cannot save")
	if r.provider.Renewals() != 0 {
		t.Error("the refresh token was spent")
	}
}

func TestRevocationNamesTheCommand(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	r.check(r.logIn())
	refused := r.token("")
	r.provider.Revoke()
	_, err := r.login().Token(t.Context(), refused)
	r.expect(err, "revoked or has expired (invalid_grant); run: judge-classify login mine")
	if !errors.Is(err, oauth.ErrLoginNeeded) {
		t.Error(err)
	}
	r.check(r.logIn())
	r.token(refused)
}

func TestOutageIsNoRevocation(t *testing.T) {
	answer := func(status int, contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, strings.ReplaceAll(body, "TOKEN", r.PostFormValue("refresh_token")))
		}
	}
	for name, outage := range map[string]http.HandlerFunc{
		"503":            answer(503, "text/html", "<p>TOKEN</p>"),
		"500 with code":  answer(500, "application/json", `{"error": "invalid_grant"}`),
		"429":            answer(429, "application/json", `{"error": "rate_limit_exceeded"}`),
		"busy":           answer(400, "application/json", `{"error": "temporarily_unavailable"}`),
		"a proxy":        answer(403, "text/html", "TOKEN"),
		"a hotel's page": answer(200, "text/html", "<html>TOKEN"),
		"a redirect":     answer(307, "text/html", ""),
		"a hang-up":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, oauthtest.Microsoft)
			r.provider.Set(shortLived)
			r.check(r.logIn())
			r.provider.Set(func(b *oauthtest.Behaviour) { b.Instead = outage })
			last := r.token("") // it has a minute left
			_, err := r.login().Token(t.Context(), last)
			r.expect(err, "it will be tried again")
			if errors.Is(err, oauth.ErrLoginNeeded) || strings.Contains(err.Error(), "judge-classify login") {
				t.Error(err)
			}
			r.provider.Set(func(b *oauthtest.Behaviour) { b.Instead = nil })
			r.token(last)
		})
	}
}

func TestTokensGoOnlyToWhoGaveThem(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	r.check(r.logIn())
	r.settings.Client.TokenURL = oauthtest.Start(t, oauthtest.Google).Client().TokenURL
	_, err := r.login().Token(t.Context(), "")
	r.expect(err, "another client or provider")
}

func TestDamagedFileIsMendedByALogin(t *testing.T) {
	r := newRig(t, oauthtest.Google)
	r.check(r.logIn())
	file := string(r.settings.Client.Tokens)
	for _, size := range []int64{20, 0} {
		r.check(os.Truncate(file, size))
		_, err := r.login().Token(t.Context(), "")
		r.expect(err, "not logged in")
		r.check(r.logIn())
		r.token("")
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for want, client := range map[string]config.OAuth{
		`did you mean "google"`:                {Provider: "googel", ClientID: "id"},
		"oauth.mine.provider is missing":       {ClientID: "id"},
		"oauth.mine.client_id is missing":      {Provider: " Microsoft ", ClientID: " "},
		"oauth.mine.token_url must start with": {Provider: "google", ClientID: "id", TokenURL: "http://login.example/token"},
	} {
		if _, err := oauth.New(config.Login{Name: "mine", Client: client}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
