package natsio_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestARouteWorkerHasAHeartbeat(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var called atomic.Bool
	monitor := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { called.Store(true) }))
	defer monitor.Close()
	config := s.file("config.json", fmt.Sprintf(`{"heartbeat_url": %q}`, monitor.URL))
	worker := s.start("judge-route", "--config", config, "--db", s.file("judge.db", ""), "--from", s.at("in"))
	s.await("a heartbeat", called.Load)
	s.equal("stderr", worker.stop(0).stderr.String(), "")
}
