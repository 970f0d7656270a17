package inbox

import (
	"slices"

	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/routing/matter"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/evidence"
	"github.com/judge/judge/lib/triage"
)

// dueSoon is how far ahead the digest's first section looks.
const dueSoon = 3 * clock.Day

// Digest gathers what is pending, what the user waits for, and when each source last
// spoke. Once it is sent, pass its Handles to MarkShown.
func (in Inbox) Digest(source string) (wording.Digest, error) {
	d := wording.Digest{Now: in.Now()}
	err := in.State.View(func(tx *store.Tx) error {
		sections := in.sections(tx, source)
		for _, r := range matter.Waiting(tx, d.Now, matter.UsualWait) {
			if source == "" || r.Source == source {
				sections[wording.Awaited].add(r, false)
			}
		}
		for heading, s := range sections {
			if s.total > 0 {
				d.Sections = append(d.Sections, s.section(wording.Heading(heading)))
			}
		}
		d.Total = in.total(tx, source)
		d.Dismissed = in.dismissedToday(tx, source)
		d.Sources = sources(tx, source)
		return nil
	})
	d.Trim()
	return d, err
}

// A gathering is a section in the making. It keeps no more than a digest can name.
type gathering struct {
	total          int
	unshown, shown []triage.Record
}

func (g *gathering) add(r triage.Record, shown bool) {
	g.total++
	list := &g.unshown
	if shown {
		list = &g.shown
	}
	if len(*list) < wording.DigestItems {
		*list = append(*list, r)
	}
}

// section names first what the user has never seen, so that each item gets its turn.
func (g *gathering) section(heading wording.Heading) wording.Section {
	return wording.Section{Heading: heading, Total: g.total, Records: slices.Concat(g.unshown, g.shown)}
}

func (in Inbox) sections(tx *store.Tx, source string) []gathering {
	sections := make([]gathering, wording.Headings)
	lapse := in.lapse()
	for _, seq := range tx.Pending(lapse, nil) {
		it, _ := tx.Item(seq)
		if source != "" && it.Source != source {
			continue
		}
		r := record.Of(tx, &it)
		signs := r.Verdict.Evidence | evidence.Marks(&r.Message, in.Me)
		fromPerson := r.From != "" && !signs.Has(triage.FromMachine) && r.Verdict.Category != triage.Alert
		heading := wording.Others
		switch {
		case !it.Times.Due.IsZero() && it.Times.Due.Sub(lapse.Now) <= dueSoon:
			heading = wording.DueSoon
		case it.Doubtful():
			heading = wording.Doubtful
		case it.Priority() == triage.Digest:
			heading = wording.NoHurry
		case fromPerson:
			heading = wording.PeopleWaiting
		}
		sections[heading].add(r, !it.Times.Shown.IsZero())
	}
	return sections
}

func (in Inbox) dismissedToday(tx *store.Tx, source string) (n int) {
	since := in.Now().Add(-clock.Day)
	for it := range tx.ItemsBefore(0) {
		// One that was decided again may be out of order, but not a dismissed one.
		if it.Status != triage.Dismissed && it.Status != triage.Seen {
			continue
		}
		if it.DecidedAt.Before(since) {
			break
		}
		if it.Status == triage.Dismissed && it.Source != item.OwnSource && (source == "" || it.Source == source) {
			n++
		}
	}
	return n
}
