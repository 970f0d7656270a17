package calendar

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/oauthtest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// likeGoogle puts Radicale behind what Google documents: only tokens, and no condition but If-Match.
func likeGoogle(t *testing.T, provider *oauthtest.Provider, uses oauth.Uses) (testenv.Radicale, Destination) {
	radicale := testenv.StartRadicale(t)
	behind, err := url.Parse(radicale.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: behind.Scheme, Host: behind.Host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, hasScope := provider.Holder(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), "/auth/calendar")
		switch {
		case user == "":
			w.WriteHeader(http.StatusUnauthorized)
		case !hasScope:
			w.WriteHeader(http.StatusForbidden)
		default:
			r.SetBasicAuth(radicale.User, radicale.Password)
			r.Header.Del("If-None-Match")
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	settings := config.CalDAV{URL: front.URL + behind.Path, OAuth: provider.LogIn(uses)}
	return radicale, open(t, config.Channels{Calendar: "caldav", CalDAV: settings})
}

func TestCalDAVWithOAuth(t *testing.T) {
	t.Parallel()
	provider := oauthtest.Start(t, oauthtest.Google)
	radicale, d := likeGoogle(t, provider, oauth.Uses{Mail: true, Calendar: true})
	editing := d.Calendar.(triage.CalendarEditor)
	filed, err := editing.Change(t.Context(), triage.Change{Event: dentist})
	if err := errors.Join(err, d.Probe(t.Context())); err != nil {
		t.Fatal(err)
	}

	provider.EndAccess()
	moved := dentist
	moved.Start = dentist.Start.Add(time.Hour)
	_, err = editing.Change(t.Context(), triage.Change{Event: moved, Filed: filed, Earlier: []triage.Event{dentist}})
	if err != nil || provider.Renewals() != 1 {
		t.Fatalf("after its token ended: %v, with %d renewals", err, provider.Renewals())
	}
	// If-None-Match would not stop this from overwriting the entry.
	_, err = d.Calendar.Create(t.Context(), dentist)
	if got := radicale.Events(t); err != nil || len(got) != 1 || !got[0].Start.Equal(moved.Start) {
		t.Errorf("got %v, %v", got, err)
	}

	provider.Revoke()
	provider.Set(func(b *oauthtest.Behaviour) { b.Instead = http.NotFound })
	_, err = d.Calendar.Create(t.Context(), dentist)
	if f := failure(t, err); f.Permanent || f.Unknown {
		t.Errorf("in an outage: %+v", f)
	}
	provider.Set(func(b *oauthtest.Behaviour) { b.Instead = nil })
	_, err = d.Calendar.Create(t.Context(), dentist)
	if !failure(t, err).Permanent || !strings.Contains(err.Error(), "judge-classify login mine") {
		t.Errorf("revoked: %v", err)
	}
}

func TestLoginFromBeforeTheCalendar(t *testing.T) {
	t.Parallel()
	_, d := likeGoogle(t, oauthtest.Start(t, oauthtest.Google), oauth.Uses{Mail: true})
	if _, err := d.Calendar.Create(t.Context(), dentist); err == nil || !strings.Contains(err.Error(), "judge-classify login mine") {
		t.Errorf("got %v", err)
	}
}

func TestPasswordCommandRunsOnceAndOnlyForAnEvent(t *testing.T) {
	t.Parallel()
	radicale := testenv.StartRadicale(t)
	log := filepath.Join(t.TempDir(), "runs")
	settings := calDAVSettings(radicale.URL, radicale.User, "")
	settings.CalDAV.Password.Command = config.Command{testenv.Need(t, "sh"), "-c", `echo >> "$0"; echo "$1"`, log, radicale.Password}
	d := open(t, settings)
	if _, err := os.Stat(log); err == nil {
		t.Error("it ran with nothing to send")
	}
	_, err := d.Calendar.Create(t.Context(), dentist)
	if runs := readFile(t, log); err != nil || len(runs) != 1 {
		t.Errorf("%d runs, %v", len(runs), err)
	}
}

func TestTokenIsNeverSentInTheClear(t *testing.T) {
	_, err := New(config.Channels{Calendar: "caldav", CalDAV: config.CalDAV{URL: "http://dav.example/cal", Token: config.Secret{Literal: "t"}}})
	if err == nil || !strings.Contains(err.Error(), "https://") {
		t.Errorf("got %v", err)
	}
}
