package natsio_test

import (
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

func (s *site) limitAccount(adjust func(*server.JetStreamAccountLimits)) {
	limits := server.JetStreamAccountLimits{MaxMemory: -1, MaxStore: -1, MaxStreams: -1, MaxConsumers: -1}
	adjust(&limits)
	if err := s.server.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": limits}); err != nil {
		s.Fatal(err)
	}
}

func TestWorkersKeepWithinLimits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		server  server.JSLimitOpts
		account func(*server.JetStreamAccountLimits)
	}{
		"the server's": {
			server:  server.JSLimitOpts{MaxAckPending: 10_000, MaxRequestBatch: 10},
			account: func(*server.JetStreamAccountLimits) {},
		},
		"the account's": {account: func(l *server.JetStreamAccountLimits) {
			l.MaxAckPending = 50
			l.MaxBytesRequired = true
			l.MaxStore = 16 << 20
		}},
		"each stream's": {account: func(l *server.JetStreamAccountLimits) {
			l.MaxBytesRequired = true
			l.StoreMaxStreamBytes = 1 << 20
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, func(o *server.Options) { o.JetStreamLimits = c.server })
			s.limitAccount(c.account)
			classify := s.start("judge-classify", "--from", s.at("in"), "--to", s.at("judged"))
			s.consumer("in")
			route := s.start("judge-route", "--db", filepath.Join(t.TempDir(), "judge.db"), "--from", s.at("judged"), "--to", s.at("out"))
			s.publish("in", `{"id":"a","text":"Can you please send me the signed contract by Friday?"}`)
			s.equal("routed", values(s.read("out", 1), "item_id"), "a")
			s.equal("stderr", classify.stop(0).stderr.String()+route.stop(0).stderr.String(), "")
		})
	}
}

func TestALimitThatCannotBeKeptNamesItsRemedy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.limitAccount(func(l *server.JetStreamAccountLimits) { l.MaxStreams = 1 })
	s.keep("theirs")
	s.try(1, "raise that limit of the account", s.at("out"))
}
