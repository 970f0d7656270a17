package dates

import "strings"

// settled reports whether the wording confirms the plan.
func (r *reading) settled(p plan) bool {
	for _, m := range []*mention{p.day, p.clock} {
		if m != nil && hedged(m) {
			return false
		}
	}
	if p.day != nil && p.clock != nil && p.clock.sentence != p.day.sentence && p.clock.day.date == 0 &&
		ownPlans.opens(p.clock.lead) && !meetings.in(p.clock.lead) {
		return false // "The party is on Saturday. I'll call you at 3."
	}
	subject := r.subject
	if hasAnyPrefix(subject, "Re:", "RE:", "re:") {
		subject = strings.ReplaceAll(subject, "?", "") // the question that this answers
	}
	zoned, loose := len(r.namedZones()) > 0, p.day != nil && p.day.day.loose
	for _, text := range []string{subject, r.body} {
		for sentence := range sentences(text) {
			if sentence = lowerASCII(sentence); reopens(sentence) || !zoned && otherClocks.in(sentence) || loose && laterOn.in(sentence) {
				return false
			}
		}
	}
	return true
}

// hedged judges the mention's own sentence, without the small print that
// reminders run on into: "…at 3pm, call us if you can't come".
func hedged(m *mention) bool {
	tail := courtesies.before(lowerASCII(m.sentence[m.end:]))
	sentence := harmless.strike(lowerASCII(m.sentence[:m.end]) + tail)
	return asks(tail) || hedges.in(sentence) || changes.in(sentence) || questionOpenings.opens(sentence) || denied(m) ||
		qualms.in(sentence) && !assurances.in(sentence) ||
		m.clock.set && objected(m.tail)
}

// denied reports whether the mention's clause negates, asks about or recounts it.
func denied(m *mention) bool {
	lead := harmless.strike(m.lead)
	return denials.in(lead) || denials.in(harmless.strike(courtesies.before(m.tail))) || strings.Contains(" "+lead, " no ") ||
		questionOpenings.opens(lead) && !hasAnyPrefix(lead, "is", "are") || m.day.loose && recounts(lead)
}

// objected reports whether tail passes a judgement on the time other than assent.
func objected(tail string) bool {
	if verdict, ok := strings.CutPrefix(tail, " is "); ok {
		return !agreements.opens(verdict)
	}
	return hasAnyPrefix(tail, " would ", " may ", " should ", "는 ", "은 ")
}

func reopens(sentence string) bool {
	if openEnds.in(sentence) && !fallbacks.in(sentence) {
		return true
	}
	if strings.Contains(sentence, "waiting for") && strings.Contains(sentence, "confirm") {
		return true
	}
	if asks(sentence) {
		return !sideQuestions.in(sentence) || invitations.in(sentence)
	}
	return (changes.in(sentence) || regrets.in(sentence)) && !smallPrint.in(sentence) ||
		calledOff.in(conditions.before(sentence)) || strings.HasSuffix(sentence, "취소")
}

// asks reports whether text has a question mark that is not part of a link.
func asks(text string) bool {
	if !strings.Contains(text, "?") {
		return false
	}
	for field := range strings.FieldsSeq(text) {
		if strings.Contains(field, "?") && !strings.Contains(field, "=") {
			return true
		}
	}
	return false
}
