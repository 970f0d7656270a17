package natsio_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A phone is a webhook. It never answers the sends that it is told to hang on,
// so that a kill finds them in flight.
type phone struct {
	hangOn []int

	mu    sync.Mutex
	sends []gjson.Result
}

func (p *phone) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	p.mu.Lock()
	p.sends = append(p.sends, gjson.ParseBytes(body))
	hang := slices.Contains(p.hangOn, len(p.sends))
	p.mu.Unlock()
	if hang {
		<-r.Context().Done()
	}
}

func (p *phone) received() []gjson.Result {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sends)
}

func TestKillsAndRestartsLoseNothing(t *testing.T) {
	t.Parallel()
	const perRound = 60 // every other message needs action
	rounds := testenv.Size(1, 3)
	s := newSite(t, func(o *server.Options) { o.SyncAlways = true })
	m, user := s.model(50*time.Millisecond), &phone{hangOn: []int{5, 35, 65}[:rounds]}
	hook := httptest.NewServer(user)
	t.Cleanup(hook.Close)
	db := filepath.Join(t.TempDir(), "judge.db")
	config := s.file("config.json", fmt.Sprintf(`{"channels":{"notifier":"webhook","webhook":{"url":%q}}}`, hook.URL))
	s.impatient(s.keep("in"))
	s.impatient(s.keep("out"))
	startWorker := func() *process { return s.worker(m, "in?consumer=quick", "--jobs", "2") }
	startRouter := func() *process {
		return s.start("judge-route", "--db", db, "--config", config, "--from", s.at("out?consumer=quick"))
	}
	workers, router := []*process{startWorker(), startWorker(), startWorker(), startWorker()}, startRouter()
	s.await("every worker", func() bool { return s.consumer("in").NumWaiting >= len(workers) })

	var want []string
	for round := range rounds {
		for i := range perRound {
			id, category := fmt.Sprintf("%d-%02d", round, i), "noise"
			if i%2 == 0 {
				want, category = append(want, id), "request"
			}
			s.publish("in", message(id, category, ""))
		}
		workers[round].kill()
		s.await("a send in flight", func() bool { return len(user.received()) == user.hangOn[round] })
		router.kill()
		s.down()
		workers[rounds].says("the connection is lost")
		s.up()
		workers[round], router = startWorker(), startRouter()
	}
	s.drained("in")
	s.drained("out")
	s.await("every notification", func() bool { return len(user.received()) >= len(want)+rounds })
	router.stop(0)
	workers[rounds].stop(0).says("the connection is back")

	var got, repeated, inFlight []string
	for i, send := range user.received() {
		id := send.Get("item_id").Str
		if slices.Contains(user.hangOn, i+1) {
			inFlight = append(inFlight, id)
		}
		if !slices.Contains(got, id) {
			got = append(got, id)
		} else if repeated = append(repeated, id); !send.Get("route.maybe_repeat").Bool() {
			t.Errorf("a repeat does not say so: %s", send)
		}
	}
	slices.Sort(got)
	s.equal("notified", strings.Join(got, " "), strings.Join(want, " "))
	s.equal("repeated", strings.Join(repeated, " "), strings.Join(inFlight, " "))
	pending := printed(s.start("judge-route", "--db", db, "pending", "--limit", "1000").exits(0), "route.status")
	s.equal("pending", pending, strings.TrimSpace(strings.Repeat("notified ", len(want))))
}

func TestBothStagesOutliveTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.model(0)
	worker, router := s.worker(m, "in"), s.start("judge-route", "--from", s.at("out"))
	s.consumer("in")
	s.consumer("out")
	s.publish("in", message("during", "request", "[hold]"))
	s.await("a call", func() bool { return m.asked("[hold]") == 1 })
	s.down()
	worker.says("the connection is lost")
	m.release() // so its result has nowhere to go
	s.up()
	s.drained("in")
	s.publish("in", message("after", "request", ""))
	s.drained("in")
	s.drained("out")

	s.down()
	worker.stop(0)
	s.equal("printed", printed(router.stop(0), "item_id"), "during after")
}
