package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/oauthtest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// An account is a user whose mailbox, on Dovecot, takes a provider's tokens.
type account struct {
	*user
	provider *oauthtest.Provider
	imap     *testenv.IMAP
	// said is all that the programs have printed.
	said strings.Builder
}

func newAccount(t *testing.T, kind, mechanism, channels string) *account {
	a := &account{provider: oauthtest.Start(t, kind)}
	a.imap = a.provider.Dovecot(mechanism)
	a.user = newUser(t, fmt.Sprintf(`{"oauth": {"work": %s}, "imap": {"accounts": [{"user": %q, "oauth": "work"}]},
		"inputs": [%q], "channels": {%s}}`, a.provider.JSON(), testenv.IMAPUser, a.imap.URL("INBOX"), channels))
	return a
}

// logIn runs the command, and plays the person at the address that it prints.
func (a *account) logIn(args ...string) (printed string, _ error) {
	a.Helper()
	login := a.stage("judge-classify", append([]string{"login"}, args...)...)
	login.Stderr = nil
	stderr, err := login.StderrPipe()
	a.check(err)
	var stdout, all bytes.Buffer
	login.Stdout = &stdout
	a.check(login.Start())
	for lines := bufio.NewScanner(io.TeeReader(stderr, &all)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http") {
			a.provider.Load(a.provider.Consent(lines.Text()))
		}
	}
	err = login.Wait()
	printed = all.String() + stdout.String()
	a.said.WriteString(printed)
	return printed, err
}

func (a *account) mustLogIn(args ...string) {
	a.Helper()
	if printed, err := a.logIn(args...); err != nil || !strings.Contains(printed, `{"login":"work","tokens":`) {
		a.Fatalf("%v: %s", err, printed)
	}
}

func (a *account) expectFailure(words string, args ...string) {
	a.Helper()
	p := a.start(args...)
	stderr, err := p.wait()
	a.said.WriteString(stderr + p.stdout.String())
	if err == nil || !strings.Contains(stderr, words) {
		a.Fatalf("want %q, got %v: %s", words, err, stderr)
	}
}

// expectMail has a new mail come, and a run pass it on.
func (a *account) expectMail(id string) {
	a.Helper()
	a.imap.Append("INBOX", time.Now(), mailOf(id, "Could you send me the "+id+"?"))
	stdout := a.run("--resume")
	a.said.WriteString(stdout)
	if !strings.Contains(stdout, "send me the "+id) {
		a.Fatalf("%s is not in: %s", id, stdout)
	}
}

// expectNoSecret looks in all that was printed, in the state file, and in more.
func (a *account) expectNoSecret(more string) {
	a.Helper()
	state, err := os.ReadFile(a.path("judge.db"))
	a.check(err)
	for _, secret := range a.provider.Secrets() {
		if strings.Contains(a.said.String()+string(state)+more, secret) {
			a.Errorf("%s got out", secret)
		}
	}
}

func TestOAuthFromFirstLoginToRevocation(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind, mechanism string
		flags           []string
	}{
		{kind: oauthtest.Google, mechanism: "oauthbearer"},
		{kind: oauthtest.Microsoft, mechanism: "xoauth2", flags: []string{"work", "--device"}},
	} {
		t.Run(c.kind, func(t *testing.T) {
			t.Parallel()
			a := newAccount(t, c.kind, c.mechanism, "")
			a.expectFailure("not logged in; run: judge-classify login work", "--resume")
			a.provider.Set(func(b *oauthtest.Behaviour) {
				b.Lifetime = time.Minute // so each run renews
				b.SingleUse = c.kind == oauthtest.Microsoft
			})
			a.mustLogIn(c.flags...)
			a.firstRun("--resume")
			before := a.provider.Renewals()
			a.expectMail("budget")
			a.expectMail("slides")
			if got := a.provider.Renewals() - before; got != 2 {
				t.Errorf("%d renewals in 2 runs", got)
			}
			a.provider.Revoke()
			a.expectFailure("revoked", "--resume")
			a.mustLogIn()
			a.expectMail("minutes")
			a.expectNoSecret("")
		})
	}
}

func TestRevokedLoginReachesThePhoneWithItsRemedy(t *testing.T) {
	t.Parallel()
	ntfy := testenv.StartNtfy(t)
	a := newAccount(t, oauthtest.Google, "xoauth2", fmt.Sprintf(`"notifier": "ntfy", "ntfy": {"url": "%s/phone"}`, ntfy.URL))
	began := time.Now()
	at := func(minutes time.Duration) []string {
		return []string{"--now=" + began.Add(minutes*time.Minute).Format(time.RFC3339), "--resume"}
	}
	a.mustLogIn()
	a.firstRun(at(0)...)

	a.provider.EndAccess()
	a.provider.Set(func(b *oauthtest.Behaviour) {
		b.Instead = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
	})
	a.expectFailure("it will be tried again", at(5)...)
	a.provider.Set(func(b *oauthtest.Behaviour) { b.Instead = nil })
	a.run(at(10)...)

	a.provider.Revoke()
	for _, minute := range []time.Duration{15, 80, 85} {
		a.expectFailure("revoked", at(minute)...)
	}
	got := ntfy.Messages(t, "phone")
	if len(got) != 1 || !strings.Contains(got[0].Message, "judge-classify login work --config "+a.path("config.json")) {
		t.Fatalf("told %+v", got)
	}
	a.mustLogIn()
	a.run(at(90)...)
	got = ntfy.Messages(t, "phone")
	if len(got) != 2 || !strings.Contains(got[1].Message, "being read again") {
		t.Errorf("told %+v", got)
	}
	a.expectNoSecret(fmt.Sprint(got))
}

func TestLoginSurvivesRivalsAndKills(t *testing.T) {
	t.Parallel()
	a := newAccount(t, oauthtest.Microsoft, "xoauth2", "")
	a.provider.Set(func(b *oauthtest.Behaviour) {
		b.Lifetime = time.Minute
		b.SingleUse = true
	})
	a.mustLogIn()
	a.firstRun("--resume")
	read := func() *stage { return a.stage("judge-classify", "--no-db", a.imap.URL("INBOX")) }
	rivals := []*stage{read(), read(), read(), read()}
	for _, rival := range rivals {
		a.check(rival.Start())
	}
	for _, rival := range rivals {
		if err := rival.Wait(); err != nil {
			t.Errorf("%v: %s", err, &rival.stderr)
		}
	}

	// The worst moment: the lock is held, and the provider has moved on to a token that never arrives.
	interrupt := func(signal os.Signal, singleUse bool) {
		issued := make(chan struct{})
		signalled := make(chan struct{})
		a.provider.Set(func(b *oauthtest.Behaviour) {
			b.SingleUse = singleUse
			b.After = func() {
				close(issued)
				<-signalled
				time.Sleep(time.Second / 4) // for the signal to take effect
			}
		})
		victim := a.stage("judge-classify", "--resume")
		a.check(victim.Start())
		<-issued
		a.check(victim.Process.Signal(signal))
		close(signalled)
		_ = victim.Wait() // it was stopped
		a.provider.Set(func(b *oauthtest.Behaviour) { b.After = nil })
	}
	interrupt(os.Interrupt, true)
	a.expectMail("budget")
	interrupt(os.Kill, false) // Microsoft keeps the old token alive
	a.expectMail("slides")
}

func TestLoginToTheWrongAccountIsFoundAtOnce(t *testing.T) {
	t.Parallel()
	a := newAccount(t, oauthtest.Google, "xoauth2", "")
	a.provider.Set(func(b *oauthtest.Behaviour) { b.User = "another@example.org" })
	if printed, err := a.logIn(); err == nil || !strings.Contains(printed, "check the user") {
		t.Errorf("%v: %s", err, printed)
	}
}
