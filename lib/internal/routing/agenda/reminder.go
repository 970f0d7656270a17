package agenda

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/people"
)

// This file tells a reminder of an event from a second event at the same hour.

// entryAt returns the entry whose event a notice in prose names again, or nil.
func (b *Book) entryAt(m *message, n *store.Notice) *store.Entry {
	onceThen := b.under(startKey(n.Start))
	others := b.under(slices.Concat(m.threadKeys(), m.partyKeys(), []store.EventKey{seriesKey()})...)
	for _, d := range b.drafts {
		others = append(others, &d.Entry)
	}
	others = slices.DeleteFunc(others, func(e *store.Entry) bool {
		event := eventOf(e)
		return event == nil || (!startsAt(event, n.Start) && !m.namesBooking(e))
	})
	for _, e := range slices.Concat(others, onceThen) {
		if m.namesBooking(e) || b.isAbout(m, n.Title, e) {
			return e
		}
	}
	return nil
}

// isAbout reports whether a message, which gives its event a title, means the event of an
// entry at the same hour. From the same sender it does, unless each names something that
// the other does not. From anybody else it has to name something of it.
func (b *Book) isAbout(m *message, title string, e *store.Entry) bool {
	oldTitle := leading(e).Title
	if sameTitle(oldTitle, title) {
		return true
	}
	oldWords := b.standing(e, m).Words
	named := dates.Distinctive(title)
	oldNamed := dates.Distinctive(oldTitle)
	said := dates.Distinctive(title + "\n" + m.gist())
	oldSaid := dates.Distinctive(oldWords)
	oldSender := people.One(e.Sender)

	isThreads := slices.ContainsFunc(b.standingInThread(m), func(other *store.Entry) bool { return other.Key == e.Key })
	if isThreads || m.isFrom(e.Sender) || (m.sender.Name != "" && m.sender.Name == oldSender.Name) {
		// A clinic's reminder may name the doctor where its confirmation named the treatment.
		isAlike := particulars.Share(named, oldSaid) || (dates.IsAppointment(oldWords) && dates.IsAppointment(m.gist()))
		return covers(oldSaid, named) || covers(said, oldNamed) || (m.isReminder() && isAlike)
	}
	namesIt := (len(named) > 0 && covers(oldSaid, named)) || (len(oldNamed) > 0 && covers(said, oldNamed))
	return namesIt || (m.isReminder() && particulars.Share(append(said, dates.Distinctive(m.sender.Name)...), oldSaid))
}

// covers reports whether all has more than half of some, or some is empty.
func covers(all, some []string) bool {
	missing := slices.DeleteFunc(slices.Clone(some), func(word string) bool { return slices.Contains(all, word) })
	return 2*len(missing) < max(len(some), 1)
}

// sameTitle allows for a title that the first release cut short.
func sameTitle(old, title string) bool {
	start, isCut := strings.CutSuffix(old, "…")
	return strings.EqualFold(strings.Trim(old, " .,:;!-"), strings.Trim(title, " .,:;!-")) || (isCut && strings.HasPrefix(title, start))
}

func (m *message) isReminder() bool { return dates.Reminds(m.Subject + "\n" + m.read().Body) }

// asksMore reports whether a reminder asks for something that no earlier message about the
// entry did, other than what all reminders ask.
func (b *Book) asksMore(m *message, e *store.Entry) bool {
	asks := slices.DeleteFunc(cue.Read(m.read().Body), func(s cue.Sentence) bool {
		asks := s.Kinds.Has(cue.Ask|cue.Task|cue.Obligation) && !dates.IsCourtesy(s.Text)
		return !asks && !dates.GivesErrand(s.Text)
	})
	if len(asks) == 0 {
		return false
	}
	known := dates.Distinctive(leading(e).Title)
	// The first errand is new even in old words, as "check in now for your flight" is.
	isErrand := func(s cue.Sentence) bool { return dates.GivesErrand(s.Text) }
	isFirstErrand := slices.ContainsFunc(asks, isErrand)
	for _, old := range b.earlier(e, m) {
		known = append(known, dates.Distinctive(old.Subject+"\n"+old.read().Body)...)
		isFirstErrand = isFirstErrand && !slices.ContainsFunc(cue.Read(old.read().Body), isErrand)
	}
	if isFirstErrand {
		return true
	}
	return slices.ContainsFunc(asks, func(s cue.Sentence) bool { return particulars.Adds(known, dates.Distinctive(s.Text)) })
}
