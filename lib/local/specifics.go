package local

import (
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/internal/verdict/people/site"
	"github.com/judge/judge/lib/triage"
)

// specifics are what keeps a quiet correction from a message that is otherwise much the
// same. Whoever silences January's bill or staging's alert still wants February's and production's.
type specifics struct {
	// Site is the sender's, or the address itself at a public provider.
	Site                    string
	Amounts, Hosts, DueDays []string
}

func specificsOf(m *prepared.Message) specifics {
	found := particulars.Of(m.Topic, m.Body)
	sender := people.One(m.From)
	s := specifics{Site: site.Of(sender), Amounts: found.Amounts, Hosts: found.Hosts}
	if site.IsPublicProvider(sender) {
		s.Site = sender.Address
	}
	if sender.Address == "" {
		s.Site = "" // in one chat, the same words from anybody are the same chatter
	}
	for _, sentence := range cue.Read(m.Topic + "\n\n" + m.Body) {
		if !sentence.Kinds.Has(cue.Due) || !sentence.Kinds.Has(cue.Ask|cue.Obligation) {
			continue
		}
		written := triage.Message{ReceivedAt: m.ReceivedAt}
		for _, text := range [...]string{cue.From(sentence.Text, cue.Due), sentence.Text} {
			if due := dates.Find(&written, text, time.UTC); due != nil {
				s.DueDays = append(s.DueDays, due.Date)
				break
			}
		}
	}
	return s
}

// cover reports whether next has nothing that s lacks.
func (s specifics) cover(next specifics) bool {
	otherSender := s.Site != "" && next.Site != "" && s.Site != next.Site
	return !otherSender && !particulars.Adds(s.Amounts, next.Amounts) &&
		!particulars.Adds(s.Hosts, next.Hosts) && !particulars.Adds(s.DueDays, next.DueDays)
}
