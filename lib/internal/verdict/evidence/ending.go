package evidence

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/triage"
)

// openingSentences is how far into a message its news comes: past a greeting and a title.
const openingSentences = 4

// Ending reports whether a message says that something is finished or takes an ask
// back, and returns "" if neither.
func Ending(m *prepared.Message, sentences cue.Reading, signs triage.Evidence) triage.Closer {
	const over = cue.Finished | cue.Recovered
	var subject cue.Kinds
	if !m.Reply {
		subject = cue.Of(m.Topic)
	}
	opening := sentences.Opening(openingSentences).Kinds()
	fromPerson := !signs.Has(triage.FromMachine)
	switch {
	case signs.Has(triage.Finished) || subject.Has(over):
		return triage.ClosedByFinished
	case signs.Has(triage.Task):
		return "" // whatever else is finished, this is the user's to do
	case (subject | opening).Has(cue.Withdrawn) || (fromPerson && opening.Has(cue.Solved)):
		return triage.ClosedByWithdrawn
	case (subject | sentences.Kinds()).Has(cue.Obligation):
		return "" // a new bill thanks for the last payment
	}
	if fromPerson && opening.Has(over) {
		return triage.ClosedByFinished
	}
	isStatusLine := func(s cue.Sentence) bool {
		const longest = 50 // bytes, as in "Status: In Progress → Done"
		return s.Kinds.Has(over) && len(s.Text) <= longest && strings.Contains(s.Text, ":")
	}
	// One job's success is no all-clear beside another's failure. In a tracker's news,
	// though, the failure is only the ticket's title.
	hasFailed := (subject | sentences.Kinds()).Has(cue.Failure) && !opening.Has(cue.Activity) && !m.Reply
	saysOver := opening.Has(over) && !hasFailed
	if !fromPerson && (saysOver || (slices.ContainsFunc(sentences, isStatusLine) && (!hasFailed || !subject.Has(cue.Failure)))) {
		return triage.ClosedByFinished
	}
	return ""
}
