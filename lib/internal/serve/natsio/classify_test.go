package natsio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"
)

func TestWorkerMakesWhatIsMissing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	worker := s.start("judge-classify", "--from", s.at("in.>"), "--to", s.at("out"), "--source", "desk", "--text-path", "ticket.words")
	s.consumer("in.mail")
	s.publish("in.mail", `{"id":1,"ticket":{"words":"Can you send me the slides?"}}`, "\ufeff{\r\n \"id\": 2,\r\n \"ticket\": {\"words\": \"Thanks!\"}\r\n}\r\n")
	out := s.read("out", 2)
	s.equal("ids", values(out, "item_id"), "1 2")
	s.equal("sources", values(out, "source"), "desk desk")
	s.equal("texts", values(out, "text"), "Can you send me the slides? Thanks!")
	s.await("the work queue to be empty", func() bool { return s.stream("in.mail").CachedInfo().State.Msgs == 0 })

	if err := s.js.DeleteStream(t.Context(), s.stream("in.mail").CachedInfo().Config.Name); err != nil {
		t.Fatal(err)
	}
	s.consumer("in.chat")
	s.publish("in.chat", `{"id":3,"ticket":{"words":"Lunch?"}}`)
	s.read("out", 3)
	s.equal("stdout", worker.stop(0).stdout.String(), "")
}

func TestWorkersAreInterchangeable(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const payload = `{"text":"Your check-up is confirmed for tomorrow at 3:30pm."}`
	s.keep("in")
	s.publish("in", payload)
	var lines []string
	for _, consumer := range []string{"one", "two"} {
		// The clocks differ, as they would at a later delivery.
		worker := s.start("judge-classify", "--from", s.at("in?consumer="+consumer), "--now", fmt.Sprint(2020+len(lines), "-01-01T00:00:00Z"))
		s.await("a record", func() bool { return worker.stdout.String() != "" })
		lines = append(lines, worker.stop(0).stdout.String())
		s.equal("stderr", worker.stderr.String(), "")
	}
	s.equal("the second worker's record", lines[1], lines[0])

	stored, got := s.read("in", 1)[0].Time.UTC(), gjson.Parse(lines[0])
	s.equal("received_at", got.Get("received_at").Str, stored.Format(time.RFC3339))
	s.equal("tomorrow", got.Get("verdict.event.date").Str, stored.AddDate(0, 0, 1).Format(time.DateOnly))
	plain := s.start("judge-classify", s.file("in.jsonl", payload)).exits(0).stdout.String()
	s.equal("item_id", got.Get("item_id").Str, gjson.Get(plain, "item_id").Str)
}

func TestSlowCallIsKeptAliveAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.model(0)
	s.impatient(s.keep("in"))
	answers := must(s.nc.SubscribeSync("$JS.ACK.>"))
	s.publish("in", message("slow", "request", "[hold]"))
	s.worker(m, "in?consumer=quick", "--jobs", "2")
	for range 6 { // longer than the consumer waits
		s.equal("answer during the call", string(must(answers.NextMsg(time.Minute)).Data), "+WPI")
	}
	for i := range 20 {
		s.publish("in", message(fmt.Sprint(i), "request", "quick"))
	}
	s.read("out", 20)
	m.release()
	s.drained("in")
	s.equal("last id", values(s.read("out", 21)[20:], "item_id"), "slow")
}

func TestBusyWorkerLeavesTheRestToOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.model(0)
	s.keep("in")
	for i := range 10 {
		s.publish("in", message(fmt.Sprint(i), "request", map[bool]string{true: "[hold]"}[i < 3]))
	}
	s.worker(m, "in", "--jobs", "3")
	s.await("three calls", func() bool { return m.asked("[hold]") == 3 })
	s.equal("records held", fmt.Sprint(s.consumer("in").NumAckPending), "3")
	s.worker(m, "in", "--jobs", "1")
	s.equal("the other worker's ids", values(s.read("out", 7), "item_id"), "3 4 5 6 7 8 9")
}

func TestSignalFinishesCallsAndHandsBackTheRest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.model(0)
	// With so long a wait, only a record that is handed back comes again.
	must(s.keep("in").CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "patient", AckWait: time.Hour}))
	answers := must(s.nc.SubscribeSync("$JS.ACK.>"))
	first := s.worker(m, "in?consumer=patient")
	s.publish("in", message("begun", "request", "[hold]"))
	s.await("a call", func() bool { return m.asked("[hold]") == 1 })
	s.publish("in", message("waiting", "request", "[busy]"))
	s.await("a call that is turned away", func() bool { return m.asked("[busy]") == 1 })

	first.signal()
	s.equal("first answer", string(must(answers.NextMsg(time.Minute)).Data), "-NAK")
	m.release()
	s.equal("stderr", first.exits(0).stderr.String(), "")
	s.equal("published before the exit", values(s.read("out", 1), "item_id"), "begun")
	s.worker(m, "in?consumer=patient")
	s.equal("backends", values(s.read("out", 2), "verdict.backend"), "openai openai")
	s.equal("calls for the one that had begun", fmt.Sprint(m.asked("[hold]")), "1")
}

func TestNoAckUntilTheResultIsStored(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.keep("in")
	s.keep("out", full)
	s.publish("out", "{}")
	s.publish("in", `{"id":"a","text":"Call me"}`)
	start := func() *process { return s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out")) }

	first := start()
	first.says("maximum messages exceeded")
	first.stop(1).says("not acknowledged")
	second := start()
	second.says("maximum messages exceeded")
	s.equal("acknowledged up to", fmt.Sprint(s.consumer("in").AckFloor.Stream), "0")
	s.keep("out")
	s.drained("in")
	s.equal("id", values(s.read("out", 2)[1:], "item_id"), "a")
	second.stop(0)
}

// full makes a stream that refuses a second message.
func full(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 1, jetstream.DiscardNew }

func TestOnlyARetryIsADuplicate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.keep("in")
	const at = `"received_at":"2027-01-14T09:00:00Z"`
	s.publish("in", `{"id":"a","text":"Call me",`+at+`}`, `{"id":"a","text":"Call me now",`+at+`}`, `{"id":"a","text":"Call me",`+at+`}`)
	// Each new consumer is given the same messages again, as after a lost ack.
	judge := func(consumer, category string) {
		config := s.file("config.json", fmt.Sprintf(`{"rules":[{"text":"Call","category":%q}]}`, category))
		worker := s.start("judge-classify", "--config", config, "--from", s.at("in?consumer="+consumer), "--to", s.at("out"))
		s.await("three acks", func() bool {
			c, err := s.js.Consumer(t.Context(), "in", consumer)
			return err == nil && c.CachedInfo().AckFloor.Stream == 3
		})
		worker.stop(0)
	}
	judge("first", "noise")
	s.equal("an edit and its undoing", values(s.read("out", 3), "text"), "Call me Call me now Call me")
	judge("again", "noise")
	s.read("out", 3)
	judge("changed", "request")
	s.equal("categories", values(s.read("out", 6), "verdict.category"), "noise noise noise request request request")
}

func TestCallsAreCappedByTheDay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m, db := s.model(0), filepath.Join(t.TempDir(), "judge.db")
	s.keep("in")
	for i, run := range []struct {
		day  string
		code int
	}{{"14", 0}, {"14", 1}, {"15", 0}} {
		s.publish("in", message(fmt.Sprint(i), "request", ""))
		worker := s.worker(m, "in", "--db", db, "--max-calls", "1", "--now", "2027-01-"+run.day+"T09:00:00Z")
		s.read("out", i+1)
		worker.stop(run.code)
	}
	s.equal("backends", values(s.read("out", 3), "verdict.backend"), "openai local openai")
}

func TestResumedFileMovesOnOncePublished(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	db, log := filepath.Join(t.TempDir(), "judge.db"), s.file("chat.jsonl", `{"id":"a","text":"Call me"}`+"\n")
	start := func() *process { return s.start("judge-classify", "--db", db, "--resume", log, "--to", s.at("out")) }
	s.keep("out", full)
	start().exits(0)

	f := must(os.OpenFile(log, os.O_APPEND|os.O_WRONLY, 0))
	must(f.WriteString(`{"id":"b","text":"Call me too"}` + "\n"))
	f.Close()
	refused := start()
	refused.says("maximum messages exceeded")
	refused.stop(1)

	s.keep("out")
	start().exits(0)
	start().exits(0)
	out := s.read("out", 2)
	s.equal("ids", values(out, "item_id"), "a b")
	s.equal("cursors", strings.TrimSpace(values(out, "cursor")), "")
}
