package source

import (
	"hash/maphash"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/judge/judge/lib/internal/intake/place"
	"github.com/judge/judge/lib/triage"
)

const (
	// newAfter is how long the same words must have stayed away to be a new message.
	newAfter = time.Hour
	// keptWords is how many different lines are remembered at least, and half the most.
	keptWords = 50_000
)

// echoes tells a line's repeats on an open pipe from its coming back hours later,
// when it has no id or time to do so.
//
// Only the time spent waiting for the writer counts. So a file that is piped in again
// keeps its ids, however slowly it is judged.
type echoes struct {
	waited        atomic.Int64 // nanoseconds
	seed          maphash.Seed
	recent, older map[uint64]echo
}

type echo struct {
	last time.Duration // the value of waited when it last came
	// began is the Unix time at which this spell of repeats did, or 0 in the pipe's first hour.
	began int64
}

func newEchoes() *echoes { return &echoes{seed: maphash.MakeSeed(), recent: map[uint64]echo{}} }

// identify gives a message the id of its spell of repeats.
func (e *echoes) identify(m *triage.Message, now func() time.Time) {
	if m.ItemID != "" || !m.ReceivedAt.IsZero() {
		return
	}
	words := maphash.Comparable(e.seed, [...]string{m.Source, m.From, m.Subject, m.Text})
	heard, found := e.recent[words]
	if !found {
		heard = e.older[words] // or else as if it had come when the pipe was opened
	}
	waited := time.Duration(e.waited.Load())
	if waited-heard.last >= newAfter {
		heard.began = now().Unix()
	}
	heard.last = waited
	if len(e.recent) == keptWords {
		e.older = e.recent
		e.recent = map[uint64]echo{}
	}
	e.recent[words] = heard
	if heard.began != 0 {
		place.IdentifyByPosition(m, stdinArg, strconv.FormatInt(heard.began, 10))
	}
}

// A timedReader adds the time that its reads take to a total. A read may be on
// another goroutine than the one that asks.
type timedReader struct {
	io.Reader
	now    func() time.Time
	waited *atomic.Int64
}

func (r timedReader) Read(p []byte) (int, error) {
	began := r.now().Round(0) // by the wall clock, which goes on while a laptop sleeps
	n, err := r.Reader.Read(p)
	r.waited.Add(int64(max(r.now().Sub(began), 0)))
	return n, err
}
