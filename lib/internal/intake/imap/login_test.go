package imap_test

import (
	"bufio"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/oauthtest"
	"github.com/judge/judge/lib/internal/dev/testenv"
	mailbox "github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/triage"
)

// A script is a server that a test plays, for what no server at hand does.
type script struct {
	capabilities string
	// answer returns the lines for a command, with TAG for its tag, or "" for a plain OK.
	// said is what came before on this connection.
	answer func(command string, said []string) string

	mu    sync.Mutex
	heard []string
}

// start serves one mail, with UID 7, wherever answer says nothing else.
func (s *script) start(t *testing.T) *intaketest.Rig {
	l := listen(t)
	serve(l, func(conn net.Conn) {
		fmt.Fprintf(conn, "* OK %s ready\r\n", s.offer())
		var said []string
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			tag, command, _ := strings.Cut(lines.Text(), " ")
			s.mu.Lock()
			s.heard = append(s.heard, command)
			s.mu.Unlock()
			fmt.Fprint(conn, strings.NewReplacer("TAG", tag, "\n", "\r\n").Replace(s.reply(command, said)))
			said = append(said, command)
		}
	})
	return imapRig(t, "imap://ann@"+l.Addr().String())
}

func (s *script) reply(command string, said []string) string {
	if s.answer != nil {
		if reply := s.answer(command, said); reply != "" {
			return reply
		}
	}
	var data string
	switch {
	case strings.HasPrefix(command, "EXAMINE"):
		data = "* 1 EXISTS\n* OK [UIDVALIDITY 1] ok\n* OK [UIDNEXT 8] ok\n"
	case strings.HasPrefix(command, "UID SEARCH"):
		data = "* SEARCH 7\n"
	case strings.HasPrefix(command, "UID FETCH"):
		data = "* 1 FETCH (UID 7 BODY[] {15}\nSubject: s\n\na)\n"
	}
	return data + "TAG OK " + s.offer() + " done\n"
}

func (s *script) offer() string {
	return strings.TrimSpace("[CAPABILITY IMAP4rev1 "+s.capabilities) + "]"
}

func (s *script) hasHeard(prefix string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return anyStartsWith(s.heard, prefix)
}

func anyStartsWith(commands []string, prefix string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(command, prefix) })
}

// on answers one command, and leaves the others alone.
func on(prefix, reply string) func(string, []string) string {
	return func(command string, _ []string) string {
		if strings.HasPrefix(command, prefix) {
			return strings.ReplaceAll(reply, "COMMAND", command)
		}
		return ""
	}
}

func TestID(t *testing.T) {
	netEase := script{capabilities: "ID", answer: func(command string, said []string) string {
		if strings.HasPrefix(command, "EXAMINE") && !anyStartsWith(said, "ID (") {
			return "TAG NO EXAMINE Unsafe Login\n"
		}
		return ""
	}}
	netEase.start(t).Read("a")
	for _, reply := range []string{"TAG BAD not now\n", "* ID (\"name\" \"x\" \"version\" NIL)\nTAG OK done\n"} {
		(&script{capabilities: "ID", answer: on("ID", reply)}).start(t).Read("a")
	}
	var without script
	without.start(t).Read("a")
	if without.hasHeard("ID") {
		t.Error("ID was sent to a server that does not offer it")
	}
}

func TestLoginDisabled(t *testing.T) {
	for capabilities, want := range map[string]string{
		"LOGINDISABLED AUTH=XOAUTH2":       "!only OAuth",
		"LOGINDISABLED":                    "!allows no login on this connection",
		"LOGINDISABLED SASL-IR AUTH=PLAIN": "a",
		"LOGINDISABLED STARTTLS":           "!never sent in the clear",
	} {
		server := script{capabilities: capabilities, answer: on("STARTTLS", "TAG NO not today\n")}
		server.start(t).Read(want)
		if server.hasHeard("LOGIN") {
			t.Errorf("%s: LOGIN was sent", capabilities)
		}
	}
}

func TestServerThatRepeatsTheSecret(t *testing.T) {
	const token = "t0ken-s3cret"
	wire := base64.StdEncoding.EncodeToString([]byte("user=ann\x01auth=Bearer " + token + "\x01\x01"))
	for reply, want := range map[string]string{
		"TAG NO AUTHENTICATE failed.\n": "!refused the login", // as Microsoft does
		"TAG BAD COMMAND\n":             "!refused the login",
		"TAG NO [UNAVAILABLE] later\n":  "!no login for now",
		"+ " + base64.StdEncoding.EncodeToString([]byte(`{"status":"400","x":"`+token+`"}`)) + "\n": `!"status":"400"`, // as Google does
	} {
		server := script{capabilities: "SASL-IR AUTH=XOAUTH2", answer: on("AUTHENTICATE", reply)}
		r := server.start(t)
		r.Opts.IMAP.Accounts = []config.IMAPAccount{{User: "ann", Token: config.Secret{Literal: token}}}
		got := r.Read(want)[0].Err.Error()
		if strings.Contains(got, token) || strings.Contains(got, wire) || !server.hasHeard("AUTHENTICATE XOAUTH2 "+wire) {
			t.Errorf("got %s", got)
		}
	}
	r := (&script{answer: on("LOGIN", "TAG BAD COMMAND\n")}).start(t)
	r.Opts.IMAP.Password.Literal = `pass"word\s3cret`
	if err := r.Read("!refused the login")[0].Err; strings.Contains(err.Error(), "s3cret") {
		t.Error(err)
	}
}

func TestStartTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	memory := imapmemserver.New()
	user := imapmemserver.NewUser(testenv.IMAPUser, testenv.IMAPPassword)
	memory.AddUser(user)
	// Without InsecureAuth it takes no login until TLS has begun.
	server := imapserver.New(&imapserver.Options{
		TLSConfig: &tls.Config{Certificates: web.TLS.Certificates},
		Logger:    slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return memory.NewSession(), nil, nil
		},
	})
	l := listen(t)
	go func() { _ = server.Serve(l) }()
	defer server.Close()

	r := imapRig(t, "imap://"+testenv.IMAPUser+"@"+l.Addr().String())
	r.Check(user.Create("INBOX", nil))
	r.Read("!imap.ca_file")
	r.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	r.Opts.IMAP.CAFile = config.Path(r.Path("ca.pem"))
	r.Read()
}

func TestEachAccountHasItsOwnLogin(t *testing.T) {
	server := memoryServer(t)
	server.Append("INBOX", time.Now(), intaketest.Mail("a"))
	r := imapRig(t, server.URL("INBOX"))
	t.Setenv(mailbox.PasswordVariable, "for the others")
	r.Opts.IMAP.Accounts = []config.IMAPAccount{
		{User: testenv.IMAPUser, Password: config.Secret{Literal: "for any other host"}},
		{User: "bo@example.org", Host: "127.0.0.1", Password: config.Secret{Literal: "for another user"}},
		{User: testenv.IMAPUser, Host: "127.0.0.1", Password: config.Secret{Command: config.Command{testenv.Need(t, "echo"), testenv.IMAPPassword}}},
	}
	r.Read("a")
}

func TestFolders(t *testing.T) {
	t.Setenv(mailbox.PasswordVariable, "")
	server := testenv.Dovecot(t)
	for _, name := range []string{"Outgoing", "Trash", "Work.2026"} {
		server.Recreate(name)
	}
	got, err := mailbox.Folders(t.Context(), server.URL(""), config.IMAP{Password: config.Secret{Literal: testenv.IMAPPassword}})
	slices.SortFunc(got, func(a, b mailbox.Folder) int { return strings.Compare(a.Name, b.Name) })
	want := []mailbox.Folder{
		{Name: "INBOX"},
		{Name: "Outgoing", Flag: triage.FlagSent},
		{Name: "Trash", Flag: triage.FlagDeleted},
		{Name: "Work.2026"}, // Work itself holds no mail
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = mailbox.Folders(t.Context(), server.URL(""), config.IMAP{Password: config.Secret{Literal: "wrong"}})
	if !errors.Is(err, mailbox.ErrRefused) {
		t.Errorf("a wrong password: %v", err)
	}
}

func TestTokenCommandRunsAtEveryConnection(t *testing.T) {
	for _, mechanism := range []string{"xoauth2", "oauthbearer"} {
		t.Run(mechanism, func(t *testing.T) {
			provider := oauthtest.Start(t, oauthtest.Google)
			server := provider.Dovecot(mechanism)
			server.Append("INBOX", time.Now(), intaketest.Mail("a"))
			r := imapRig(t, server.URL("INBOX"))
			command := config.Command{testenv.Need(t, "sh"), "-c", `echo >> "$0.runs"; cat "$0"`, r.Path("token")}
			r.Opts.IMAP.Accounts = []config.IMAPAccount{{User: testenv.IMAPUser, Token: config.Secret{Command: command}}}
			r.Write("token", "stale")
			r.Read("!log in again with the program")

			login, err := oauth.New(provider.LogIn(oauth.Uses{Mail: true}))
			r.Check(err)
			token, err := login.Token(t.Context(), "")
			r.Check(err)
			r.Write("token", token)
			r.Write("token.runs", "")
			r.Read("a")
			r.Read("a")
			if runs, _ := os.ReadFile(r.Path("token.runs")); len(runs) != 2 {
				t.Errorf("%d runs for 2 connections", len(runs))
			}
		})
	}
}

func TestFollowOutlastsItsTokens(t *testing.T) {
	provider := oauthtest.Start(t, oauthtest.Microsoft)
	provider.Set(func(b *oauthtest.Behaviour) { b.SingleUse = true })
	server := provider.Dovecot("xoauth2")
	network := newRelay(listen(t), server.Addr)
	r := imapRig(t, "imap://"+testenv.IMAPUser+"@"+network.addr)
	r.Opts.IMAP.Accounts = []config.IMAPAccount{{User: testenv.IMAPUser, OAuth: provider.LogIn(oauth.Uses{Mail: true})}}
	r.Opts.Follow = true
	r.Opts.Idle = time.Second
	server.Append("INBOX", time.Now(), intaketest.Mail("a"))
	run := r.Start()
	run.ExpectNext("a")

	// Microsoft ends a connection when its token does.
	provider.EndAccess()
	network.cut(0)
	server.Append("INBOX", time.Now(), intaketest.Mail("b"))
	run.ExpectNext("b")
	if provider.Renewals() != 1 {
		t.Errorf("%d renewals", provider.Renewals())
	}
}
