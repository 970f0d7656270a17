package natsio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"
)

func printed(p *process, path string) string {
	var all []string
	for line := range strings.Lines(p.stdout.String()) {
		all = append(all, gjson.Get(line, path).String())
	}
	return strings.Join(all, " ")
}

func TestRoutePrintsOnlyNewsAndAcksAll(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	db := filepath.Join(t.TempDir(), "judge.db")
	worker := s.start("judge-route", "--db", db, "--from", s.at("in"))
	s.consumer("in")
	s.publish("in",
		judged("a", "request", "first"), judged("a", "request", "first"), judged("a", "request", "edited"),
		judged("b", "noise", "sale"), judged("c", "noise", "rethought"), judged("c", "request", "rethought"),
		`{"id":"d","text":"elsewhere","cursor":"j1:another:feed:1:1:","verdict":{"category":"request"}}`)
	s.drained("in")
	s.equal("printed", printed(worker.stop(0), "text"), "first edited rethought elsewhere")
	s.equal("stderr", worker.stderr.String(), "")
	s.equal("stored", printed(s.start("judge-route", "--db", db, "get", "b").exits(0), "route.status"), "dismissed")
}

func TestRouteAcksNothingThatItCouldNotCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	db := s.file("judge.db", "")
	worker := s.start("judge-route", "--db", db, "--from", s.at("in"))
	s.consumer("in")
	s.publish("in", judged("a", "noise", "sale"))
	s.drained("in")
	if err := os.Rename(s.file("junk", strings.Repeat("junk", 10_000)), db); err != nil {
		t.Fatal(err)
	}
	s.publish("in", judged("b", "request", "Call me"))
	worker.exits(1).says("state file")
	s.await("only b to be left", func() bool { return s.stream("in").CachedInfo().State.FirstSeq == 2 })
	s.equal("still in the stream", values(s.read("in", 1), "id"), "b")
}

func TestRouteConsumerRefusesAnotherStateFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	dir := t.TempDir()
	s.keep("in")
	start := func(db, options string) *process {
		return s.start("judge-route", "--db", filepath.Join(dir, db), "--from", s.at("in"+options))
	}
	route := func(db, options, id string) {
		t.Helper()
		s.publish("in", judged(id, "request", "Call me"))
		worker := start(db, options)
		s.drained("in")
		s.equal(db+" printed", printed(worker.stop(0), "item_id"), id)
	}
	route("first.db", "", "a")
	remedy := regexp.MustCompile(`\?takeover=\w+`).FindString(start("second.db", "").exits(2).stderr.String())
	if remedy == "" {
		t.Fatal("the refusal gives no remedy")
	}
	s.start("judge-route", "--db", filepath.Join(dir, "first.db"), "backup", filepath.Join(dir, "copy.db")).exits(0)
	route("copy.db", "", "b")

	start("second.db", "?takeover=wrong").exits(2)
	route("second.db", remedy, "c")
	route("second.db", "", "d")
	start("first.db", "").exits(2).says("pass --db")
}

func TestRouteOwesItsOutputUntilPublished(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	db := filepath.Join(t.TempDir(), "judge.db")
	config := s.file("config.json", `{"channels":{"notifier":"exec","exec":{"command":["true"]}}}`)
	start := func(records ...string) *process {
		return s.start("judge-route", "--db", db, "--config", config, "--to", s.at("out"), s.file("in.jsonl", strings.Join(records, "\n")))
	}
	s.keep("out", full)
	start(judged("a", "request", "Call me"), judged("b", "noise", "sale")).exits(0)
	refused := start(judged("c", "request", "Call me too"))
	refused.says("maximum messages exceeded")
	refused.kill()

	s.keep("out")
	s.equal("stdout", start().exits(0).stdout.String(), "")
	out := s.read("out", 2)
	s.equal("ids", values(out, "item_id"), "a c")
	s.equal("decisions", values(out, "route.decision"), "notify notify")
}

func TestOwnStreamAndConsumerAreRespected(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	stream := s.keep("desk.>", func(c *jetstream.StreamConfig) { c.Storage, c.MaxMsgs = jetstream.MemoryStorage, 77 })
	must(stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{
		Durable: "ours", FilterSubject: "desk.in", MaxAckPending: 2, MaxRequestBatch: 3, MaxRequestExpires: time.Second,
		MaxRequestMaxBytes: 10_000, MaxDeliver: 9, Metadata: map[string]string{"team": "desk"},
	}))
	worker := s.start("judge-route", "--from", s.at("desk.in?consumer=ours"), "--to", s.at("desk.out"))
	for i := range 5 {
		s.publish("desk.in", judged(fmt.Sprint(i), "request", "Call me"))
	}
	s.read("desk.out", 10)
	s.equal("stderr", worker.stop(0).stderr.String(),
		"judge-route: warning: the consumer ours abandons a record after 9 deliveries; set its max_deliver to -1\n")
	config, info := s.consumer("desk.in").Config, s.stream("desk.in").CachedInfo()
	s.equal("settings", fmt.Sprint(info.Config.Storage, info.Config.MaxMsgs, config.MaxAckPending, " ", config.Metadata["team"]), "Memory 77 2 desk")
	s.start("judge-route", "--from", s.at("desk.in?consumer=ours")).exits(2).says("serves the state file")
}

func TestFallbacksCanBeJudgedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m, db := s.model(0), filepath.Join(t.TempDir(), "judge.db")
	s.keep("in")
	s.publish("in", message("a", "alert", "Can you call me?"))
	s.worker(m, "in", "--max-calls", "0")
	s.start("judge-route", "--db", db, "--from", s.at("out"))
	backend := func() string {
		s.drained("out")
		return printed(s.start("judge-route", "--db", db, "get", "a").exits(0), "verdict.backend")
	}
	s.drained("in")
	s.equal("backend", backend(), "local")
	s.start("judge-classify", "--db", db, "--resume", "--backend", "openai", "--model", "fake", "--base-url", m.url,
		"--to", s.at("out"), s.file("empty.jsonl", "")).exits(0)
	s.equal("backend afterwards", backend(), "openai")
}

func TestAWorkerBesideTheStateFileAsksAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.model(0)
	db := filepath.Join(t.TempDir(), "judge.db")
	s.keep("in")
	s.publish("in", message("a", "alert", "Can you call me?"))
	s.worker(m, "in", "--max-calls", "0")
	s.start("judge-route", "--db", db, "--from", s.at("out"))
	backend := func() string {
		return printed(s.start("judge-route", "--db", db, "get", "a").exits(0), "verdict.backend")
	}
	s.drained("in")
	s.drained("out")
	s.equal("backend", backend(), "local")

	worker := s.worker(m, "in", "--db", db)
	s.await("the model's verdict", func() bool { return backend() == "openai" })
	s.equal("stderr", worker.stop(0).stderr.String(), "")
}
