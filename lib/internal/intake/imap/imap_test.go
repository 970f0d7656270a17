package imap_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
	mailbox "github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/plumbing/clock"
)

func listen(t testing.TB) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

// serve accepts connections until the test ends.
func serve(l net.Listener, handle func(net.Conn)) {
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
}

func memoryServer(t testing.TB) *testenv.IMAP {
	memory, user := imapmemserver.New(), imapmemserver.NewUser(testenv.IMAPUser, testenv.IMAPPassword)
	if err := user.Create("INBOX", nil); err != nil {
		t.Fatal(err)
	}
	memory.AddUser(user)
	server := imapserver.New(&imapserver.Options{
		InsecureAuth: true,
		Logger:       slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return memory.NewSession(), nil, nil
		},
	})
	l := listen(t)
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { server.Close() })
	return testenv.NewIMAP(t, l.Addr().String())
}

// A relay stands between the feed and its server, as a network does.
type relay struct {
	addr  string
	mu    sync.Mutex
	conns []net.Conn
	limit int64 // bytes that the server gets to send on a connection; 0 is any number
}

func newRelay(l net.Listener, to string) *relay {
	r := &relay{addr: l.Addr().String()}
	serve(l, func(client net.Conn) {
		server, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		defer server.Close()
		r.mu.Lock()
		r.conns = append(r.conns, client)
		replies := io.Reader(server)
		if r.limit > 0 {
			replies = io.LimitReader(server, r.limit)
		}
		r.mu.Unlock()
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, replies)
	})
	return r
}

func (r *relay) cut(limit int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.conns, r.limit = nil, limit
}

func imapRig(t *testing.T, url string) *intaketest.Rig {
	t.Setenv(mailbox.PasswordVariable, "")
	r := intaketest.New(t)
	r.Args, r.Opts.IMAP.Password.Literal = []string{url}, testenv.IMAPPassword
	return r
}

// TestIMAP runs one suite against Dovecot and against a server in memory.
func TestIMAP(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *testenv.IMAP{"dovecot": testenv.Dovecot, "memory": memoryServer} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			for _, c := range []struct {
				name string
				test func(r *intaketest.Rig, server *testenv.IMAP, box string)
			}{
				{"resume", imapResume}, {"renumbered", imapRenumbered}, {"moved", imapMoved}, {"burst", imapBurst},
				{"flags", imapFlags},
				{"closing", imapClosing}, {"many open", imapManyOpen}, {"doubt", imapDoubtClosesNothing},
				{"reconnect", imapReconnect}, {"cut short", imapCutShort}, {"refusals", imapRefusals}, {"받은 편지함", imapReadOnce},
			} {
				t.Run(c.name, func(t *testing.T) {
					server := testenv.NewIMAP(t, server.Addr)
					server.Recreate(c.name)
					c.test(imapRig(t, server.URL(c.name)), server, c.name)
				})
			}
		})
	}
}

func letters(texts ...string) []string { return intaketest.Mapped(texts, intaketest.Mail) }

func imapResume(r *intaketest.Rig, server *testenv.IMAP, box string) {
	now := time.Now()
	server.Append(box, now.Add(-6*clock.Day), intaketest.Mail("a"))
	server.Append(box, now.Add(-7*clock.Day-time.Hour), intaketest.Mail("too old"))
	server.Append(box, now, intaketest.Mail("b"))
	server.Append(box, now.Add(-300*clock.Day), intaketest.Mail("far too old"))
	r.Read("a", "b")
	r.Opts.Now = func() time.Time { return now.Add(30 * clock.Day) } // the start does not slide while the pipe is dead
	r.Route("a", "b")
	r.Route() // here "n:*" matches the last mail
	server.Append(box, now.Add(-300*clock.Day), intaketest.Mail("moved in"))
	r.Route("moved in")
	r.Route()
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "7 days") {
		r.Errorf("warnings: %q", r.Warnings)
	}
	if n := server.Unread(box); n != 5 {
		r.Errorf("%d of 5 mails are unread", n)
	}
}

func imapRenumbered(r *intaketest.Rig, server *testenv.IMAP, box string) {
	now, old := time.Now(), time.Now().Add(-30*clock.Day)
	server.Append(box, old, intaketest.Mail("too old"))
	server.Append(box, now, letters("a", "b", "c")...)
	r.Commit(r.Read("a", "b", "c")[:2])
	server.Recreate(box)
	server.Append(box, now, letters("d", "c", "a")...)
	server.Append(box, old, intaketest.Mail("too old"))
	r.Read("d", "c")
	r.Route("d", "c")
	r.Route()
	server.Append(box, now, intaketest.Mail("e"))

	r.Opts.Follow, r.Opts.Idle = true, 20*time.Millisecond
	run := r.Start()
	r.Expect(run.Take(1), "e")
	server.Recreate(box)
	server.Append(box, now, letters("e", "a", "f")...)
	got := run.Take(1)
	if got[0].Err != nil { // it looked while there was no mailbox
		got = run.Take(1)
	}
	r.Expect(got, "f")
}

func imapMoved(r *intaketest.Rig, server *testenv.IMAP, box string) {
	server.Append(box, time.Now(), intaketest.Mail("a"))
	r.Route("a")
	server.Recreate("Archive")
	server.Move(box, 1, "Archive")
	server.Move("Archive", 1, box)
	r.Route()
}

func imapFlags(r *intaketest.Rig, server *testenv.IMAP, box string) {
	server.Append(box, time.Now(), letters("answered", "deleted", "draft", "junk")...)
	for i, flag := range []imap.Flag{imap.FlagAnswered, imap.FlagDeleted, imap.FlagDraft, imap.FlagJunk} {
		server.Flag(box, uint32(i+1), flag)
	}
	server.Append(box, time.Now(), "X-Gmail-Labels: Sent\n"+intaketest.Mail("forged"))
	r.ExpectFlags(r.Route("answered", "junk", "forged"), "answered", "junk", "")
	r.Route()
}

// Mail that arrives while earlier mail is being fetched is not missed.
func imapBurst(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Opts.Follow, r.Opts.Idle = true, time.Hour
	if strings.Contains(r.Name(), "memory") { // it does not tell of mail that came just before IDLE
		r.Opts.Idle = 50 * time.Millisecond
	}
	server.Append(box, time.Now(), intaketest.Mail("first"))
	run := r.Start()
	run.ExpectNext("first")
	texts := intaketest.Numbered(0, 2*mailbox.FetchSize+14)
	server.Append(box, time.Now(), letters(texts...)...)
	run.ExpectNext(texts...)
	server.Append(box, time.Now(), intaketest.Mail("last"))
	run.ExpectNext("last")
}

func imapReconnect(r *intaketest.Rig, server *testenv.IMAP, box string) {
	network := newRelay(listen(r), server.Addr)
	r.Args[0] = strings.Replace(r.Args[0], server.Addr, network.addr, 1)
	r.Opts.Follow, r.Opts.Idle = true, time.Second
	server.Append(box, time.Now(), intaketest.Mail("a"))
	run := r.Start()
	r.Expect(run.Take(1), "a")
	network.cut(0)
	server.Append(box, time.Now(), intaketest.Mail("b"))
	run.ExpectNext("b") // with no error, and no second "a"
}

func imapCutShort(r *intaketest.Rig, server *testenv.IMAP, box string) {
	network := newRelay(listen(r), server.Addr)
	r.Args[0] = strings.Replace(r.Args[0], server.Addr, network.addr, 1)
	long := strings.TrimSpace(strings.Repeat("and so on\n", 5000))
	server.Append(box, time.Now(), "Subject: Long\n\n"+long)
	network.cut(20000)
	r.Route("!in the middle of a mail")
	network.cut(0)
	r.Route(long)
}

func imapRefusals(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Route()
	r.Opts.IMAP.Accounts = []config.IMAPAccount{{User: testenv.IMAPUser, Password: config.Secret{Literal: "revoked-secret"}}}
	err := r.Read("!refused the login")[0].Err
	if feed := r.Feed(); feed.FailingSince.IsZero() || feed.LastSuccess.IsZero() || strings.Contains(feed.LastError+err.Error(), "revoked-secret") {
		r.Errorf("feed %+v, error %v", feed, err)
	}
	r.Opts.IMAP.Accounts, r.Args[0] = nil, server.URL(box+"s")
	r.Read(`!did you mean "` + box + `"`)
}

func imapReadOnce(r *intaketest.Rig, server *testenv.IMAP, box string) {
	r.Opts.Resume = false
	server.Append(box, time.Now().Add(-400*clock.Day), intaketest.Mail("old"))
	server.Append(box, time.Now(), intaketest.Mail("new"))
	r.Read("old", "new")
	r.Opts.Since = time.Now().Add(-time.Hour)
	if m := r.Read("new")[0].Message; m.Cursor != "" || m.ReceivedAt.IsZero() || r.Feed().Key != "" {
		r.Errorf("message %+v, feed %+v", m, r.Feed())
	}
}

func TestIMAPOverTLS(t *testing.T) {
	server := memoryServer(t)
	server.Append("INBOX", time.Now(), intaketest.Mail("a"))
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	secure := newRelay(tls.NewListener(listen(t), &tls.Config{Certificates: web.TLS.Certificates}), server.Addr)

	r := imapRig(t, "imaps://"+testenv.IMAPUser+"@"+secure.addr)
	r.Read("!imap.ca_file")
	r.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	r.Opts.IMAP.CAFile = config.Path(r.Path("ca.pem"))
	r.Read("a")
	r.Args[0] = "imaps://" + testenv.IMAPUser + "@" + server.Addr
	r.Read("!does not speak TLS")
}

// scripted serves one mail, with UID 7, and answers a fetch as it is told to.
func scripted(t *testing.T, fetch string) *intaketest.Rig {
	server := script{answer: func(command string, _ []string) string {
		switch {
		case strings.HasPrefix(command, "SEARCH"):
			return "* SEARCH 1\nTAG OK done\n"
		case strings.Contains(command, "FETCH"):
			return fetch
		}
		return ""
	}}
	return server.start(t)
}

func TestIMAPOddServers(t *testing.T) {
	scripted(t, "* 1 FETCH (BODY[] {15}\nSubject: s\n\na UID 7)\nTAG OK done\n").Read("a")
	scripted(t, "* 1 FETCH (UID 7)\nTAG OK done\n").Read("!UID 7")
	silent := scripted(t, "* OK working\n")
	silent.Opts.Timeout = 50 * time.Millisecond
	silent.Read("!said nothing")
}
