package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/setup/backlog"
	"github.com/judge/judge/lib/internal/setup/sample"
)

// How far back a server's mail is fetched. Older mail is passed over, and never notifies
// either. Sent goes further, as it tells who the user's contacts are.
const (
	inboxSpan = 7 * clock.Day
	sentSpan  = 30 * clock.Day
)

func (w *wizard) takeInBacklog() error {
	w.screen.Heading("Backlog")
	var inputs []config.Location
	for _, in := range w.draft.Config().Inputs {
		inputs = append(inputs, in.Path)
	}
	ledger := backlog.Ledger{StatePath: w.statePath}
	owed, err := ledger.Begin(inputs)
	if err != nil {
		return err
	}
	if len(owed) > 0 {
		w.screen.Say("What is there now is taken in as seen, so that only new messages notify.")
	}
	// Sent comes first, so that the rest is judged with the user's contacts known.
	var sent, others []int
	for i, in := range inputs {
		switch {
		case !slices.Contains(owed, in):
			w.screen.Done("%s has been read before, so what is new there will notify.", shortName(in))
		case w.isSent(in):
			sent = append(sent, i)
		default:
			others = append(others, i)
		}
	}
	for _, i := range slices.Concat(sent, others) {
		if err := w.takeIn(ledger, i, inputs[i]); err != nil {
			return fmt.Errorf("the backlog of %s: %w", source.NameOf(inputs[i]), err)
		}
	}
	return ledger.End()
}

func (w *wizard) isSent(location config.Location) bool { return slices.Contains(w.sent, location) }

// takeIn reads the input with this index.
func (w *wizard) takeIn(ledger backlog.Ledger, index int, location config.Location) error {
	name := shortName(location)
	run := backlog.Run{Ledger: ledger, Input: location, Classify: w.programs.classify, Route: w.programs.route}
	if location.IsURL() {
		run.Since = w.s.Now().Add(-inboxSpan)
		if w.isSent(location) {
			run.Since = w.s.Now().Add(-sentSpan)
		}
	}
	if w.s.FixedClock {
		run.Flags = []string{"--now", w.s.Now().Format(time.RFC3339)}
	}
	total := 0
	if w.screen.Watched() {
		total = sample.Count(w.s.Ctx, w.draft.Config(), location, run.Since)
	}
	run.Progress = func(done int) { w.screen.Bar(filepath.Base(name), done, total) }
	run.Progress(0)

	var result backlog.Result
	err := w.draft.WithOneInput(index, func(path string) (err error) {
		run.Config = path
		result, err = run.TakeIn(w.s.Ctx)
		result.Complaints = strings.ReplaceAll(result.Complaints, path, w.draft.Path)
		return err
	})
	if result.Complaints != "" && w.s.Ctx.Err() == nil {
		w.screen.Warn("%s", result.Complaints)
	}
	if err != nil {
		return fmt.Errorf("%w; run init again when that is mended", err)
	}
	w.screen.Done("%s: %d seen", name, result.Messages)
	return nil
}
