package matter

import (
	"slices"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/internal/language/particulars"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/triage"
)

// This file says whether a message is news to somebody who has read the earlier
// ones. Swallowing a new ask is worse than a second push, so doubt counts as news.

// known is all that the earlier messages of a matter said.
type known struct {
	notes                                    []*note
	topics, amounts, hosts, builds, numbered []string
}

func knownFrom(asks []*ask) known {
	var k known
	for _, a := range asks {
		c := a.read()
		k.notes = append(k.notes, a.note)
		k.topics = append(k.topics, c.topics()...)
		k.amounts = append(k.amounts, c.Amounts...)
		k.hosts = append(k.hosts, c.Hosts...)
		k.numbered = append(k.numbered, c.Numbered...)
		k.builds = append(k.builds, c.Builds...)
	}
	return k
}

func (k known) any(has func(*note) bool) bool { return slices.ContainsFunc(k.notes, has) }

func (k known) hasCategory(category string) bool {
	return k.any(func(old *note) bool { return old.Verdict.Category == category })
}

// hasDateOf reports whether n sets a date, and an earlier message set the same.
func (k known) hasDateOf(n *note) bool {
	date, timeOfDay := n.when()
	return date != "" && k.any(func(old *note) bool {
		oldDate, oldTime := old.when()
		return date == oldDate && (timeOfDay == "" || timeOfDay == oldTime)
	})
}

// hasNewFacts reports whether n brings a new amount, date or host, or a turn for the worse.
func (k known) hasNewFacts(n *note) bool {
	c := n.read()
	date, _ := n.when()
	isUrgent := func(n *note) bool { return n.Verdict.Priority == triage.Now }
	isCancelled := func(n *note) bool { return n.Invitation != nil && n.Invitation.Cancelled }
	hasFailed := func(n *note) bool { return n.isAutomatic() && n.read().cues.Has(cue.Failure) }
	for _, turn := range []func(*note) bool{isUrgent, isCancelled, hasFailed} {
		if turn(n) && !k.any(turn) {
			return true
		}
	}
	changesEvent := n.Verdict.Category == triage.EventChange && n.Invitation == nil &&
		!k.hasCategory(triage.EventChange) && !c.cues.Has(cue.Chase)
	return changesEvent || (date != "" && !k.hasDateOf(n)) ||
		particulars.Adds(k.amounts, c.Amounts) || particulars.Differ(k.hosts, c.Hosts)
}

// A machine's words come again in a new episode after such a silence: the next day's
// failing build of another commit, or the next week's timesheet.
const (
	silenceBeforeNewBuild = 6 * time.Hour
	silenceBeforeNewRound = 6 * clock.Day
)

// isNewFromMachine is for a message with no new facts. silence is the time since the last one.
func (k known) isNewFromMachine(n *note, silence time.Duration) bool {
	c := n.read()
	onlyRepeatsDate := k.hasDateOf(n) && (n.Invitation != nil || n.Verdict.Category == triage.Deadline)
	switch {
	case particulars.Share(k.amounts, c.Amounts) || onlyRepeatsDate:
		return false
	case silence >= silenceBeforeNewBuild && particulars.Differ(k.builds, c.Builds):
		return true
	case silence >= silenceBeforeNewRound && len(c.References) == 0:
		return true
	case n.signs.Has(triage.NamesMe):
		return k.isNewFromPerson(n) // a tool passes on what somebody wrote
	case c.cues.Has(cue.Chase):
		return false
	}
	return slices.ContainsFunc(n.points(), func(s cue.Sentence) bool {
		// A machine's repeats have new readings, which are no news. "Job 16" after "job 15" is.
		hasNewWords := len(slices.DeleteFunc(k.newTopics(s.Text), lex.HasDigit)) > 0
		return hasNewWords || particulars.Adds(k.numbered, particulars.Of(s.Text).Numbered)
	})
}

// isNewFromPerson is for a message with no new facts.
func (k known) isNewFromPerson(n *note) bool {
	return slices.ContainsFunc(n.points(), func(s cue.Sentence) bool {
		// People chase in many words of their own: "any news, now that the launch is over?"
		// They need fewer to add an ask with "and also".
		const topicsOfChasing = 2
		if s.Kinds.Has(cue.Chase) && s.Kinds.Has(cue.Turn) {
			return weight(k.newTopics(s.Text)) >= topicsOfFullAsk
		}
		if s.Kinds.Has(cue.Chase) {
			return s.Kinds.Has(cue.Ask) && weight(k.newTopics(s.Text)) > topicsOfChasing
		}
		return len(k.newTopics(s.Text)) > 0
	})
}

// topicsOfFullAsk tells "can you review the budget?" from "got a sec?".
const topicsOfFullAsk = 2

// isSecondAsk is for a line in a burst of chat. The first push leads the user to the
// whole burst, so only an ask that stands beside another needs its own. Two asks of
// one form, as for the Q1 and the Q2 report, may differ in one word.
func (k known) isSecondAsk(n *note) bool {
	isEcho := func(s cue.Sentence) bool { return len(cue.Topics(s.Text)) > len(k.newTopics(s.Text)) }
	return slices.ContainsFunc(n.read().sentences, func(s cue.Sentence) bool {
		topics := k.newTopics(s.Text)
		if isEcho(s) && slices.ContainsFunc(topics, lex.HasDigit) && n.Verdict.Action {
			return true
		}
		return s.Kinds.Has(cue.Ask) && weight(topics) >= topicsOfFullAsk && k.any((*note).makesFullAsk)
	})
}

func (n *note) makesFullAsk() bool {
	return slices.ContainsFunc(n.read().sentences, func(s cue.Sentence) bool {
		return s.Kinds.Has(cue.Ask) && weight(cue.Topics(s.Text)) >= topicsOfFullAsk
	})
}

// points returns the sentences in which a message says what it wants: those that ask,
// and the one that its verdict rests on. Without any, it is all of them.
func (n *note) points() []cue.Sentence {
	c := n.read()
	var points []cue.Sentence
	for _, s := range c.sentences {
		if s.Kinds.Has(cue.Ask | cue.Task | cue.Chase | cue.Failure) {
			points = append(points, s)
		}
	}
	if len(points) == 0 || (!c.cues.Has(cue.Chase) && !n.isAutomatic()) {
		return c.sentences
	}
	return points
}

func (k known) newTopics(text string) []string {
	return slices.DeleteFunc(cue.Topics(text), func(topic string) bool { return slices.Contains(k.topics, topic) })
}

// weight counts topics as words. Where each character is a topic, a word has about three.
func weight(topics []string) int {
	const charactersPerWord = 3
	characters := 0
	for _, topic := range topics {
		if first, _ := utf8.DecodeRuneInString(topic); cue.StandsAlone(first) {
			characters++
		} else {
			characters += charactersPerWord
		}
	}
	return characters / charactersPerWord
}
