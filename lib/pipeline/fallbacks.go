package pipeline

import (
	"context"
	"time"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
	"github.com/judge/judge/lib/triage"
)

// The pause between two passes over the fallbacks doubles for as long as some are left.
const (
	firstFallbackPause   = 5 * time.Minute
	longestFallbackPause = time.Hour
)

// FallbacksFirst returns src, preceded by the state file's unresolved items on
// which the Classifier failed in earlier runs. It is for a source that resumes,
// and so never brings them again. With no Classifier or no State it returns src.
//
// An item that another model failed on is left alone, since its text may be meant
// for that one only. So is one whose verdict does not say which failed. A Classifier
// of your own is known by its method Address() string, or else by its type.
func (j *Judge) FallbacksFirst(src triage.Source) triage.Source {
	if j.deciderOptions.Model == nil || j.state == nil {
		return src
	}
	pass := fallbackPass{judge: j}
	return triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		m, found, err := pass.next()
		if found || err != nil {
			return m, err
		}
		return src.Next(ctx)
	})
}

// FallbacksAgain is FallbacksFirst for a source that never ends. It also brings those
// items at intervals, so that they get their verdicts when an outage is over.
func (j *Judge) FallbacksAgain(src triage.Source) triage.Source {
	if j.deciderOptions.Model == nil || j.state == nil {
		return src
	}
	return &repeatedFallbacks{src: src, pass: fallbackPass{judge: j}}
}

// AskAgain is FallbacksAgain for a server, which has no source of its own to resume.
// Until ctx ends or emit fails, it gives emit each item on which the Classifier has
// now succeeded. With no Classifier or no State it returns nil at once.
//
// An item of a resumed input is left to that input's pipeline, whose channels may be others.
func (j *Judge) AskAgain(ctx context.Context, emit func(triage.Record) error) error {
	if j.deciderOptions.Model == nil || j.state == nil {
		return nil
	}
	idle := triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		<-ctx.Done()
		return triage.Message{}, ctx.Err()
	})
	src := &repeatedFallbacks{src: idle, pass: fallbackPass{judge: j, skipsResumed: true}}
	for ctx.Err() == nil {
		// A state file that fails here fails the server's own work too, which reports it.
		m, err := src.Next(ctx)
		if err != nil {
			continue
		}
		r, err := j.Classify(ctx, m)
		if err != nil || r.Verdict.Fallback != "" {
			continue
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type repeatedFallbacks struct {
	src   triage.Source
	pass  fallbackPass
	pause time.Duration
	due   <-chan time.Time // nil during a pass
	// reading gets the result of a read of src, which goes on through any passes.
	reading chan readResult
}

type readResult struct {
	message triage.Message
	err     error
}

func (r *repeatedFallbacks) Next(ctx context.Context) (triage.Message, error) {
	for {
		if r.due == nil {
			m, found, err := r.pass.next()
			// A later pass can wait for the next, if the state file is busy now.
			if found || (err != nil && !r.pass.isRepeat) {
				return m, err
			}
			r.schedule()
		}
		if r.reading == nil {
			r.startReading(ctx)
		}
		select {
		case read := <-r.reading:
			r.reading = nil
			return read.message, read.err
		case <-r.due:
			r.due = nil
			r.pass = fallbackPass{judge: r.pass.judge, skipsResumed: r.pass.skipsResumed, isRepeat: true}
		}
	}
}

func (r *repeatedFallbacks) schedule() {
	r.pause = min(2*r.pause, longestFallbackPause)
	if r.pause == 0 || !r.pass.foundAny {
		r.pause = firstFallbackPause
	}
	r.due = time.After(r.pause)
}

func (r *repeatedFallbacks) startReading(ctx context.Context) {
	reading := make(chan readResult, 1)
	r.reading = reading
	go func() {
		m, err := r.src.Next(ctx)
		reading <- readResult{message: m, err: err}
	}()
}

// A fallbackPass goes once through the items that are worth asking about again.
type fallbackPass struct {
	judge *Judge
	// isRepeat leaves out an item that the model has answered, since this run has written that.
	isRepeat bool
	// skipsResumed leaves out an item that came from a resumed input.
	skipsResumed bool

	after    uint64
	isOver   bool
	foundAny bool
}

func (p *fallbackPass) next() (m triage.Message, found bool, err error) {
	for !p.isOver {
		m, p.after, err = p.judge.nextFallback(p.after)
		p.isOver = p.after == 0 || err != nil
		if err != nil {
			return m, false, err
		}
		if p.skipsResumed && m.Cursor != "" {
			continue
		}
		dropCursor(&m) // its old position must not move the source back
		if !p.isOver && p.isWorthAsking(&m) {
			p.foundAny = true
			return m, true, nil
		}
	}
	return triage.Message{}, false, nil
}

func (p *fallbackPass) isWorthAsking(m *triage.Message) bool {
	model := p.judge.deciderOptions.Model
	if p.isRepeat {
		if _, isAnswered := model.Stored(m); isAnswered {
			return false
		}
	}
	return !model.GaveUp(m)
}

// nextFallback returns the first such item after a sequence number, and its own,
// which is 0 if there is none. Each takes a lease, so that none is held for long.
func (j *Judge) nextFallback(after uint64) (m triage.Message, seq uint64, err error) {
	ours := decider.FailedBackend(j.deciderOptions.Model)
	err = j.state.View(func(tx *store.Tx) error {
		for it := range tx.Fallbacks(after) {
			stored := record.Of(tx, &it)
			if j.allows(it.Source) && stored.Verdict.FailedBackend == ours {
				m = stored.Message
				seq = it.Seq
				break
			}
		}
		return nil
	})
	// The first release stored no time_assumed, and its records look like those
	// whose time was given. So a "tomorrow" is notified, but not put in a calendar.
	m.TimeAssumed = true
	return m, seq, err
}
