package natsio_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestBadRecordsGoToRejects(t *testing.T) {
	t.Parallel()
	bad := []struct{ payload, cause string }{
		{`hush, plain words`, "one JSON object"},
		{``, "empty"},
		{`{"text":"hush`, "middle of a JSON value"},
		{`{"words":"hush"}`, "--text-path"},
		{`{"text":"hush"}` + "\n" + `{"text":"more"}`, "after its first record"},
		{`{"text":"hush","source":"stranger"}`, "source is not allowed"},
	}
	for _, backend := range []string{"local", "model"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.keep("in")
			for _, b := range bad {
				s.publish("in", b.payload)
			}
			s.publish("in", `{"id":"good","text":"Call me"}`)
			config := s.file("config.json", `{"sources":["default"]}`)
			var worker *process
			if backend == "model" {
				worker = s.worker(s.model(0), "in", "--config", config, "--jobs", "1")
			} else {
				worker = s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out"), "--config", config)
			}
			s.drained("in")
			s.equal("judged", values(s.read("out", 1), "item_id"), "good")
			for i, got := range s.read("rejects.in", len(bad)) {
				s.equal("payload", string(got.Data), bad[i].payload)
				s.contains("cause", got.Header.Get("Judge-Cause"), bad[i].cause)
				s.equal("origin", got.Header.Get("Judge-Subject")+":"+got.Header.Get("Judge-Sequence"), fmt.Sprint("in:", i+1))
			}
			stderr := worker.stop(1).stderr.String()
			s.contains("stderr", stderr, "judge-classify: in:4: no text")
			if strings.Contains(stderr, "hush") {
				t.Error("stderr has a message's text")
			}
		})
	}
}

func TestRejectWaitsInItsStreamWhileRejectsAreFull(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.keep("in")
	s.keep("bad", full)
	s.publish("bad", "earlier")
	s.publish("in", `{"text":"no verdict"}`, judged("a", "request", "Call me"))
	worker := s.start("judge-route", "--from", s.at("in?rejects=bad"))
	worker.says("cannot move a bad record to bad")
	s.await("the good record", func() bool { return worker.stdout.String() != "" })
	s.equal("acknowledged up to", fmt.Sprint(s.consumer("in").AckFloor.Stream), "0")

	s.keep("bad")
	s.drained("in")
	s.contains("cause", s.read("bad", 2)[1].Header.Get("Judge-Cause"), `no "verdict"`)
}

func TestResultThatIsTooLargeIsRejectedWhole(t *testing.T) {
	t.Parallel()
	const limit = 4096
	s := newSite(t, func(o *server.Options) { o.MaxPayload = limit })
	words := strings.Repeat("word ", limit/5-10)
	s.keep("in")
	s.publish("in", `{"id":"big","text":"`+words+`"}`, `{"id":"small","text":"Call me"}`)
	worker := s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out"))
	s.drained("in")
	s.equal("published", values(s.read("out", 1), "item_id"), "small")

	var whole []byte
	for i, part := range s.read("rejects.in", 2) {
		s.equal("part", part.Header.Get("Judge-Part"), fmt.Sprint(i+1, "/2"))
		s.contains("cause", part.Header.Get("Judge-Cause"), "max_payload")
		whole = append(whole, part.Data...)
	}
	if !gjson.ValidBytes(whole) || gjson.GetBytes(whole, "text").Str != words || !gjson.GetBytes(whole, "verdict").Exists() {
		t.Errorf("the parts do not make up the result: %s", whole)
	}
	worker.stop(1).says("in:1: its result has")
}

func TestDocumentedSettingsPassALargeRecord(t *testing.T) {
	t.Parallel()
	_, conf, _ := strings.Cut(string(must(os.ReadFile(testenv.Path("docs", "reference", "nats.md")))), "```conf")
	conf, _, _ = strings.Cut(conf, "```")
	s := newSite(t, func(o *server.Options) {
		dir := o.StoreDir
		o.StoreDir = ""
		if err := o.ProcessConfigString(conf); err != nil || !o.SyncAlways {
			t.Fatalf("the settings in the docs do not sync always: %v", err)
		}
		o.StoreDir = dir
	})
	s.keep("in")
	s.publish("in", `{"text":"Can you send me the slides?","attachment":"`+strings.Repeat("x", 3<<20)+`"}`)
	s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out"))
	s.start("judge-route", "--from", s.at("out"), "--to", s.at("routed"), "--all")
	s.equal("attachment's size", fmt.Sprint(len(values(s.read("routed", 1), "attachment"))), fmt.Sprint(3<<20))
}

func TestMessageOverTheConsumersLimitIsReported(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	stream := s.keep("in")
	config := jetstream.ConsumerConfig{Durable: "narrow", MaxRequestMaxBytes: 500}
	must(stream.CreateConsumer(t.Context(), config))
	s.publish("in", message("big", "request", strings.Repeat("word ", 200)))
	s.start("judge-classify", "--from", s.at("in?consumer=narrow"), "--to", s.at("out")).says("max_bytes")
	config.MaxRequestMaxBytes = 0
	must(stream.UpdateConsumer(t.Context(), config))
	s.equal("id", values(s.read("out", 1), "item_id"), "big")
}
