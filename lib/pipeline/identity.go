package pipeline

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// identify finds the arrival's item, or makes a new one.
func (r *Router) identify(tx *store.Tx, a *arrival, lapse item.Lapse) {
	a.item, a.match = tx.Find(a.Source, a.ItemID, a.Revision)
	if a.match == store.Edit {
		a.findRespaced(tx)
	}
	if a.match != store.Repeat {
		a.item = item.New(&a.Message)
		return
	}
	undated := r.opts.Live && a.hasOnlyWords()
	if !undated && !a.mayRecur() {
		return
	}
	latest, overtaken := tx.Latest(&a.item)
	a.item = latest
	var isNew bool
	if undated {
		isNew = a.item.HearUndated(lapse)
	} else {
		isNew = a.item.HearAgain(a.ReceivedAt, overtaken)
	}
	if !isNew {
		tx.Put(&a.item)
		return
	}
	a.match = store.Edit
	a.item = item.New(&a.Message)
	a.item.Recurs = true
}

// mayRecur reports whether a repeat could be a new episode, as an alert is that fires
// again. The second copy of a mail never is.
func (a *arrival) mayRecur() bool {
	isLater := a.HasOwnTime() && a.ReceivedAt.Unix() > a.item.ReceivedAt.Unix()
	return isLater && a.Source != item.OwnSource && !a.IsMail()
}

// hasOnlyWords reports whether the message came with no id and no time.
func (a *arrival) hasOnlyWords() bool {
	bare := triage.Message{From: a.From, Subject: a.Subject, Text: a.Text}
	bare.Identify()
	return !a.HasOwnTime() && a.ItemID == bare.ItemID
}

// mostCompared bounds the work for an id that has thousands of revisions, as a
// monitor's may. A message that people wrote has few.
const mostCompared = 16

// findRespaced makes an edit a repeat if only its white space differs from a stored
// revision, as when a program passes on a text with other line ends. The hash cannot
// ignore white space instead, since stored identities depend on it.
func (a *arrival) findRespaced(tx *store.Tx) {
	if !hasPlainRevision(&a.Message) {
		return
	}
	compared := 0
	for it := range tx.ItemsOf(a.Source, a.ItemID) {
		stored := record.Of(tx, &it)
		if hasPlainRevision(&stored.Message) && sameWords(a.Subject, stored.Subject) && sameWords(a.Text, stored.Text) {
			a.item = it
			a.match = store.Repeat
			a.Revision = it.Revision
			a.pack()
			return
		}
		compared++
		if compared == mostCompared {
			return
		}
	}
}

// hasPlainRevision is false if the revision stands for more than the subject and the
// text, such as a mail's attachments or an alert's state.
func hasPlainRevision(m *triage.Message) bool { return m.Revision == triage.Hash(m.Subject, m.Text) }

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
