package natsio_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// BenchmarkFourWorkers compares four classify workers with one, against a model
// that takes 100 ms. Each has the default --jobs and a state file of its own.
func BenchmarkFourWorkers(b *testing.B) {
	const perWorker = 400
	bothSyncs(b, func(b *testing.B, sync func(*server.Options)) {
		rate := func(workers int) float64 {
			s := newSite(b, sync)
			m := s.model(100 * time.Millisecond)
			for range workers {
				defer s.worker(m, "in").stop(0)
			}
			s.await("every worker", func() bool { return s.consumer("in").NumWaiting == workers })
			return s.rate(workers*perWorker, "in")
		}
		var one, four float64
		for b.Loop() {
			one, four = one+rate(1), four+rate(4)
		}
		b.ReportMetric(one/float64(b.N), "one-worker/s")
		b.ReportMetric(four/float64(b.N), "four-workers/s")
		b.ReportMetric(four/one, "ratio")
	})
}

// BenchmarkEmbedded is both stages with no model, which shows what NATS costs.
func BenchmarkEmbedded(b *testing.B) {
	bothSyncs(b, func(b *testing.B, sync func(*server.Options)) {
		s := newSite(b, sync)
		s.start("judge-classify", "--from", s.at("in"), "--to", s.at("out"))
		s.start("judge-route", "--from", s.at("out"))
		s.consumer("out")
		var sum float64
		for b.Loop() {
			sum += s.rate(10_000, "in", "out")
		}
		b.ReportMetric(sum/float64(b.N), "records/s")
	})
}

func bothSyncs(b *testing.B, run func(*testing.B, func(*server.Options))) {
	b.Run("sync=default", func(b *testing.B) { run(b, func(*server.Options) {}) })
	b.Run("sync=always", func(b *testing.B) { run(b, func(o *server.Options) { o.SyncAlways = true }) })
}

// rate builds up a backlog of n new messages on the first subject, and returns
// how many a second then pass through all the subjects.
func (s *site) rate(n int, subjects ...string) float64 {
	first := s.consumer(subjects[0])
	must(s.js.PauseConsumer(s.Context(), first.Stream, first.Name, time.Now().Add(time.Hour)))
	var last jetstream.PubAckFuture
	for i := range n {
		payload := message(fmt.Sprint(first.Delivered.Stream, "-", i), "request", "Can you send me the slides?")
		last = must(s.js.PublishAsync(subjects[0], []byte(payload), jetstream.WithStallWait(time.Minute)))
	}
	select {
	case <-last.Ok():
	case err := <-last.Err():
		s.Fatal(err)
	}
	began := time.Now()
	must(s.js.ResumeConsumer(s.Context(), first.Stream, first.Name))
	for _, subject := range subjects {
		s.drained(subject)
	}
	return float64(n) / time.Since(began).Seconds()
}
