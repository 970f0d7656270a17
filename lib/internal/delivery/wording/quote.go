package wording

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/language/zones"
	"github.com/judge/judge/lib/triage"
)

// A quoter takes a sender's words from a record. A notification passes through other
// people's servers and lies on a lock screen, so it hides one-time codes and links.
type quoter struct {
	message prepared.Message
	reason  string
	secrets []string // the longest first, as one may hold another
}

func quoterOf(r *triage.Record) *quoter {
	q := &quoter{message: prepared.New(&r.Message), reason: r.Verdict.Reason}
	subject := prose.Visible(r.Subject)
	q.secrets = zones.OneTimeSecrets(subject, q.message.Own)
	// Only the start of a text is searched, and what is quoted may lie far below that.
	if at := q.indexOf(strings.TrimSuffix(q.reason, "…")); at > reach {
		q.secrets = append(q.secrets, zones.OneTimeSecrets(subject, q.message.Body[at-reach:])...)
	}
	slices.SortFunc(q.secrets, func(a, b string) int { return len(b) - len(a) })
	return q
}

// reach is the bytes that hold any one sentence and the start of the last.
const reach = 2000

// indexOf returns where a sentence is in the body, or -1.
func (q *quoter) indexOf(sentence string) int {
	return strings.Index(strings.ReplaceAll(q.message.Body, "\n", " "), sentence)
}

func (q *quoter) hide(text string) string {
	if len(q.secrets) == 0 {
		return text
	}
	text = prose.Visible(text)
	for _, secret := range q.secrets {
		text = strings.ReplaceAll(text, secret, "••••")
	}
	return text
}

// Gist returns the words that best stand for a record: the deciding sentence,
// unless that is only the subject again.
func Gist(r *triage.Record) string {
	q := quoterOf(r)
	if q.reasonAddsToSubject() {
		return q.hide(q.reason)
	}
	return q.hide(q.opening())
}

// quote is Gist for where there is room: a sentence that says little alone comes
// with those around it.
func (q *quoter) quote() string {
	if !q.reasonAddsToSubject() {
		return q.hide(q.opening())
	}
	// A model's reason is in its own words, and is not found.
	at := q.indexOf(q.reason)
	if at < 0 || standsAlone(q.reason) {
		return q.hide(q.reason)
	}
	before := sentences(q.message.Body[max(0, at-reach):at])
	rest := q.message.Body[at+len(q.reason):]
	after := sentences(rest[:min(len(rest), reach)])

	quote := q.reason
	if len(before) > 0 {
		quote = withLead(before[len(before)-1], quote)
	}
	for _, next := range after {
		if isLongEnough(quote) || !fits(quote+" "+next) {
			break
		}
		quote += " " + next
	}
	return q.hide(quote)
}

func (q *quoter) reasonAddsToSubject() bool {
	m := &q.message
	return q.reason != "" && q.reason != m.Subject && q.reason != m.Topic && !zones.IsGreeting(q.reason)
}

// opening returns as many of the first sentences as fit.
func (q *quoter) opening() string {
	body := q.message.Body
	var text string
	for _, next := range sentences(body[:min(len(body), utf8.UTFMax*2*triage.MaxReason)]) {
		if text != "" && !fits(text+" "+next) {
			break
		}
		text = strings.TrimPrefix(text+" "+next, " ")
	}
	return cmp.Or(text, body, q.message.Subject)
}

// sentences leaves out greetings, and what has no words.
func sentences(text string) (all []string) {
	for sentence, rest := prose.Cut(text); sentence != ""; sentence, rest = prose.Cut(rest) {
		if !zones.IsGreeting(sentence) && strings.Trim(sentence, "-_=*—") != "" {
			all = append(all, strings.ReplaceAll(sentence, "\n", " "))
		}
	}
	return all
}

// withLead puts a sentence before a quote, or as much of its end as fits.
func withLead(lead, quote string) string {
	const shortestLead = 40 // characters
	room := triage.MaxReason - utf8.RuneCountInString(quote) - len(" ")
	runes := []rune(lead)
	switch {
	case len(runes) <= room:
		return lead + " " + quote
	case room < shortestLead:
		return quote
	}
	end := string(runes[len(runes)-room+1:])
	if _, words, found := strings.Cut(end, " "); found {
		end = words
	}
	return "…" + end + " " + quote
}

func fits(text string) bool { return !prose.IsLonger(text, triage.MaxReason) }

func isLongEnough(text string) bool {
	const enough = 32 // bytes: about six words of English, or four of Korean
	return len(text) >= enough
}

// standsAlone is false for "Thoughts?" and for "Could you sign it by Friday?".
func standsAlone(sentence string) bool { return isLongEnough(sentence) && !zones.RefersBack(sentence) }
