package matter

import (
	"cmp"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/me"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

// A question of the user's is waited for from the first of these ages to the second.
const (
	UsualWait   = 3 * clock.Day
	longestWait = 30 * clock.Day
)

// asksOthers reports whether the user's own message wants an answer from somebody else.
func (n *note) asksOthers(names me.Names) bool {
	recipients := people.List(n.To)
	toMyself := len(recipients) > 0 && !slices.ContainsFunc(recipients, func(p people.Person) bool { return !names.Is(p) })
	return !toMyself && !n.HasFlag(triage.FlagDraft) && n.read().sentences.Kinds().Has(cue.Ask)
}

// Waiting returns the user's own questions that have had no answer for so long, oldest
// first. Of several in one thread it returns the latest.
func Waiting(tx *store.Tx, now time.Time, after time.Duration) []triage.Record {
	var questions []triage.Record
	for it := range tx.Questions(now.Add(-after - longestWait)) {
		r := record.Of(tx, &it)
		thread := cmp.Or(r.Thread, r.ItemID)
		questions = slices.DeleteFunc(questions, func(old triage.Record) bool { return cmp.Or(old.Thread, old.ItemID) == thread })
		isDue := now.Sub(it.ReceivedAt) >= after
		if isDue && !it.Pruned && it.Status != triage.Resolved && !isAnswered(tx, &r) {
			questions = append(questions, r)
		}
	}
	return questions
}

func isAnswered(tx *store.Tx, question *triage.Record) bool {
	asked := question.ReceivedAt.Unix()
	for _, id := range [...]string{question.ItemID, question.Thread} {
		last := tx.Thread(people.ThreadKey(question.Source, id)).LastOther
		if !last.IsZero() && last.Unix() >= asked {
			return true
		}
	}
	// A chat may have no threads, and there any later line is an answer.
	isChat := question.Subject == "" && question.Thread == ""
	return isChat && slices.ContainsFunc(people.List(question.To), func(p people.Person) bool {
		heard := tx.Contact(people.ContactKey(p)).Heard
		return len(heard) > 0 && heard[len(heard)-1].At > asked
	})
}
