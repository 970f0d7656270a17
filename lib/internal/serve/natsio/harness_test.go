package natsio_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/classify"
	"github.com/judge/judge/lib/command/route"
	"github.com/judge/judge/lib/internal/dev/modeltest"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// Every test of NATS is in this package, since nats-server is slow to link.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"judge-classify": func() { os.Exit(classify.Main()) },
		"judge-route":    func() { os.Exit(route.Main()) },
	})
}

// A site is a server and a client of it, for workers that are processes.
type site struct {
	testing.TB
	opts   *server.Options
	server *server.Server
	nc     *nats.Conn
	js     jetstream.JetStream
}

func newSite(t testing.TB, adjust ...func(*server.Options)) *site {
	s := newServer(t, adjust...)
	s.nc = must(nats.Connect(s.server.ClientURL(), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond), nats.Timeout(time.Minute)))
	t.Cleanup(s.nc.Close)
	s.js = must(jetstream.New(s.nc, jetstream.WithDefaultTimeout(time.Minute)))
	return s
}

func newServer(t testing.TB, adjust ...func(*server.Options)) *site {
	if runtime.GOOS == "windows" {
		t.Skip("stops workers with signals")
	}
	s := &site{TB: t, opts: &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
		AuthTimeout: 60, TLSTimeout: 60,
	}}
	for _, f := range adjust {
		f(s.opts)
	}
	s.up()
	s.opts.Port = s.server.Addr().(*net.TCPAddr).Port
	t.Cleanup(s.down)
	return s
}

func (s *site) up() {
	s.server = must(server.NewServer(s.opts.Clone()))
	s.server.Start()
	if !s.server.ReadyForConnections(time.Minute) {
		s.Fatal("nats-server did not start")
	}
	if s.nc != nil {
		s.await("the test's own connection", func() bool { return s.nc.FlushTimeout(time.Second) == nil })
	}
}

func (s *site) down() {
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

func (s *site) host() string             { return fmt.Sprint("127.0.0.1:", s.opts.Port) }
func (s *site) at(subject string) string { return "nats://" + s.host() + "/" + subject }

func (s *site) await(what string, done func() bool) {
	s.Helper()
	testenv.Eventually(s, what, done)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// keep makes a stream that keeps its messages for the test to read.
func (s *site) keep(subject string, adjust ...func(*jetstream.StreamConfig)) jetstream.Stream {
	config := jetstream.StreamConfig{Name: strings.NewReplacer(".", "_", ">", "all").Replace(subject), Subjects: []string{subject}}
	for _, f := range adjust {
		f(&config)
	}
	return must(s.js.CreateOrUpdateStream(s.Context(), config))
}

// impatient makes the consumer "quick", which soon gives up on a dead worker.
func (s *site) impatient(stream jetstream.Stream) {
	must(stream.CreateConsumer(s.Context(), jetstream.ConsumerConfig{Durable: "quick", AckWait: time.Second}))
}

func (s *site) publish(subject string, payloads ...string) {
	for _, payload := range payloads {
		must(s.js.Publish(s.Context(), subject, []byte(payload)))
	}
}

// stream waits for some stream to have a subject.
func (s *site) stream(subject string) (stream jetstream.Stream) {
	s.Helper()
	s.await("a stream for "+subject, func() bool {
		name, err := s.js.StreamNameBySubject(s.Context(), subject)
		if err == nil {
			stream, err = s.js.Stream(s.Context(), name)
		}
		return err == nil
	})
	return stream
}

// consumer waits for the one consumer of a subject's stream.
func (s *site) consumer(subject string) (info *jetstream.ConsumerInfo) {
	s.Helper()
	stream := s.stream(subject)
	s.await("a consumer of "+subject, func() bool {
		for info = range stream.ListConsumers(s.Context()).Info() {
			continue
		}
		return info != nil
	})
	return info
}

// drained waits until every message of a subject is acknowledged.
func (s *site) drained(subject string) {
	s.Helper()
	s.await(subject+" to be drained", func() bool {
		info := s.consumer(subject)
		return info.NumPending == 0 && info.NumAckPending == 0
	})
}

// read waits for n messages in a subject's stream, and fails if it has more.
func (s *site) read(subject string, n int) (all []*jetstream.RawStreamMsg) {
	s.Helper()
	var state jetstream.StreamState
	s.await(fmt.Sprint(n, " messages on ", subject), func() bool {
		state = s.stream(subject).CachedInfo().State
		return int(state.Msgs) >= n
	})
	if int(state.Msgs) != n {
		s.Fatalf("%s has %d messages, want %d", subject, state.Msgs, n)
	}
	for stream, seq := s.stream(subject), state.FirstSeq; len(all) < n; seq++ {
		all = append(all, must(stream.GetMsg(s.Context(), seq)))
	}
	return all
}

// values returns one field of each message, joined by spaces.
func values(messages []*jetstream.RawStreamMsg, path string) string {
	var all []string
	for _, m := range messages {
		all = append(all, gjson.GetBytes(m.Data, path).String())
	}
	return strings.Join(all, " ")
}

func (s *site) equal(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (s *site) contains(what, got, want string) {
	s.Helper()
	if !strings.Contains(got, want) {
		s.Errorf("%s: got %q, want it to have %q", what, got, want)
	}
}

func (s *site) file(name, text string) string {
	path := filepath.Join(s.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
	return path
}

// A process is one run of a program, with a home and a state file of its own.
type process struct {
	*site
	cmd            *exec.Cmd
	stdout, stderr text
	exited         chan struct{}
}

type text struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (t *text) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.Write(p)
}

func (t *text) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.String()
}

// start takes variables before the program's name, as a shell does.
func (s *site) start(words ...string) *process {
	env := testenv.Env(s)
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	p := &process{site: s, cmd: exec.Command(words[0], words[1:]...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = env, &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		s.Fatal(err)
	}
	go func() { _ = p.cmd.Wait(); close(p.exited) }()
	s.Cleanup(func() {
		if p.kill(); s.Failed() || strings.Contains(p.stderr.String(), "DATA RACE") {
			s.Errorf("%s said:\n%s", words[0], &p.stderr)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

func (p *process) signal() { _ = p.cmd.Process.Signal(syscall.SIGTERM) }

func (p *process) stop(code int) *process {
	p.Helper()
	p.signal()
	return p.exits(code)
}

func (p *process) exits(code int) *process {
	p.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * time.Minute):
		p.Fatalf("%v did not exit", p.cmd.Args)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.Fatalf("%v exited %d, want %d", p.cmd.Args, got, code)
	}
	return p
}

func (p *process) says(want string) {
	p.Helper()
	p.await("stderr to have "+want, func() bool { return strings.Contains(p.stderr.String(), want) })
}

// A model is a fake one. It holds back its answer to a text with [hold] until
// release, and turns away one with [busy] until then.
type model struct {
	url      string
	calls    text // their bodies
	released context.Context
	release  context.CancelFunc
}

func (s *site) model(latency time.Duration) *model {
	m, api := new(model), modeltest.API{Dir: s.TempDir(), Latency: latency}
	m.released, m.release = context.WithCancel(s.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = m.calls.Write(body)
		if bytes.Contains(body, []byte("[busy]")) && m.released.Err() == nil {
			w.Header().Set("Retry-After", "100")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		if bytes.Contains(body, []byte("[hold]")) {
			<-m.released.Done()
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		api.ServeHTTP(w, r)
	}))
	s.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

func (m *model) asked(words string) int { return strings.Count(m.calls.String(), words) }

// worker starts judge-classify with a model, from in to out.
func (s *site) worker(m *model, in string, flags ...string) *process {
	return s.start(append([]string{
		"judge-classify", "--from", s.at(in), "--to", s.at("out"), "--backend", "openai", "--model", "fake", "--base-url", m.url,
	}, flags...)...)
}

// message is one that the fake model puts in a category, and is sure of.
func message(id, category, words string) string {
	p := "0.99"
	if category == "noise" {
		p = "0.01"
	}
	return fmt.Sprintf(`{"id":%q,"text":"%s [pick=%s] [p=%s]"}`, id, words, category, p)
}

// judged is a record for judge-route.
func judged(id, category, words string) string {
	return fmt.Sprintf(`{"id":%q,"text":%q,"verdict":{"category":%q}}`, id, words, category)
}
