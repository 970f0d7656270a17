package classify

import (
	"context"
	"slices"

	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/llmclassifier"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// fallbacksFirst puts before the input the unresolved items that the model
// failed on in earlier runs. A resumed input would never bring them again.
func fallbacksFirst(s *shell.Session, setup judging.Setup, state *store.Store, input triage.Source) triage.Source {
	model, asksModel := setup.Options.Classifier.(*llmclassifier.Classifier)
	resumes := s.Flags.Bool("resume") || s.Flags.Bool("follow")
	// With --ack printed no judge-route follows, so the items are another pipeline's.
	if !asksModel || !resumes || state == nil || s.Flags.String("ack") == "printed" {
		return input
	}
	f := &fallbacks{state: state, sources: s.Config.Sources}
	return triage.SourceFunc(func(ctx context.Context) (triage.Message, error) {
		for !f.done {
			m, err := f.next()
			if err != nil || !f.done && !model.GaveUp(m) {
				return m, err
			}
		}
		return input.Next(ctx)
	})
}

// fallbacks reads those items one lease at a time.
type fallbacks struct {
	state   *store.Store
	sources []string // the allowed ones, if set
	after   uint64
	done    bool
}

func (f *fallbacks) next() (m triage.Message, err error) {
	f.done = true
	err = f.state.View(func(tx *store.Tx) error {
		for it := range tx.Fallbacks(f.after) {
			if f.after = it.Seq; len(f.sources) == 0 || slices.Contains(f.sources, it.Source) {
				m, f.done = tx.Record(&it).Message, false
				break
			}
		}
		return nil
	})
	// Its old position must not move the source back.
	m.Cursor, m.Raw = "", withoutCursor(m.Raw)
	// A record does not say whether its time was given or filled in, so a
	// "tomorrow" in it is notified, but not put in a calendar.
	m.TimeAssumed = true
	return m, err
}
