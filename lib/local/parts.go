package local

import (
	"math"
	"slices"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/local/internal/feature"
)

// The model scores a text as a whole, so a long part can drown a short one. The
// functions in this file read such a part again, alone.

// readMessage reads the words of a message, and a note above a forward by itself.
func (c *Classifier) readMessage(m *prepared.Message) reading {
	text := feature.TextOf(m)
	whole := c.read(text)
	text.Body = m.Note()
	if text.Body == "" {
		return whole
	}
	// The subject came with the forwarded mail.
	text.Subject = ""
	note := c.read(text)
	if note.p >= c.threshold && note.p > whole.p {
		return note
	}
	// A forwarded request was made of somebody else. Under a few words, the sender
	// hands it on. Under a message of their own that asks for nothing, it is more
	// likely background, and is left for review.
	const longestHandover = 160 // bytes
	if len(text.Body) > longestHandover && whole.ifAction == c.request && note.p < c.threshold {
		if p := max(note.p, sureOfNone); p < whole.p {
			whole.p = p
			whole.logOdds = math.Log(p / (1 - p))
		}
	}
	return whole
}

// buriesAction reports whether a message that reads as noise has a sentence that
// alone is surely an alert or a deadline, as "Your payment failed" is above a page
// of products.
func (c *Classifier) buriesAction(m *prepared.Message, whole reading) bool {
	for i, sentence := range whole.alarming {
		// A sentence that is most of the message has been judged already.
		if sentence == "" || 2*len(sentence) > len(m.Body) || slices.Contains(whole.alarming[:i], sentence) {
			continue
		}
		// Out of its place, "Flash sale!" reads as an alert too, so the words must agree.
		if zones.Urgency(sentence) < zones.Pressing && !zones.ShowsTrouble(sentence) {
			continue
		}
		alone := c.read(feature.Text{Body: sentence})
		if alone.p >= sureOfAction && slices.Contains(c.alarming[:], alone.ifAction) {
			return true
		}
	}
	return false
}
