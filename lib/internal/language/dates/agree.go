package dates

import (
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// Words are a message with its writer's own words.
type Words struct {
	*triage.Message
	Body string
}

// Assents reports whether a reply opens with a yes.
func Assents(text string) bool {
	const opening = 160 // bytes: a greeting, and a sentence or two
	return assent.in(lowered(text[:min(len(text), opening)]))
}

// Agreed returns the occasion that an answer says yes to, or nil. The offer has to give one
// day and time to meet at, or the answer has to pick one of several. replaces says that it
// was offered in place of another.
func Agreed(offer, answer Words, zone *time.Location) (o *triage.Occasion, replaces bool) {
	reply := read(answer.Message, answer.Body, zone)
	defer readings.Put(reply)
	said := harmless.remove(lowerASCII(reply.body))
	if !Assents(reply.body) || reservations.in(said) {
		return nil, false
	}
	r := read(offer.Message, offer.Body, zone)
	defer readings.Put(r)
	offered := lowerASCII(r.body)
	if !meetingUp.in(lowerASCII(r.subject)+"\n"+offered) && !strings.Contains(said, "see you") {
		return nil, false
	}
	for _, p := range r.offers() {
		candidate, sure := r.occasion(p)
		if !reply.picks(candidate) {
			continue
		}
		if o != nil || !sure || !candidate.Start.After(reply.now) {
			return nil, false
		}
		o = candidate
		o.Title = title(offer.Subject, p.day)
		o.Title = strings.TrimRight(o.Title, "? ")
		o.Clear = true
	}
	return o, o != nil && (replacing.in(offered) || moving.in(offered))
}

// offers returns the times that a message puts forward, each as a plan by itself.
func (r *reading) offers() (plans []plan) {
	isRefused := func(m *mention) bool {
		clause := harmless.remove(m.lead + " " + m.tail)
		return refusals.in(clause) || isFormer(m) || errands.in(m.lead)
	}
	r.mentions = slices.DeleteFunc(r.mentions, func(m mention) bool {
		return isRefused(&m) || (m.sentence == r.subject && lex.HasAnyPrefix(r.subject, "Re:", "RE:"))
	})
	whole := r.choose()
	for _, m := range whole.main {
		if m.day.date == 0 || !m.clock.set || m.aside() {
			continue
		}
		// Its being one of several is no doubt once the answer picks it.
		isChoice := lex.HasAnyPrefix(m.tail, " or ") || lex.HasAnySuffix(m.lead, "or ", "or on ")
		hasOtherHour := lex.HasAnyPrefix(m.tail, " or ") && !hasCue(m.tail)
		doubt := r.dayUncertain(m) || (m.doubt && !isChoice) || hasOtherHour
		plans = append(plans, plan{day: m, clock: m, date: m.day.date, main: []*mention{m}, doubt: doubt})
	}
	if len(plans) < 2 && whole.day != nil && whole.clock != nil && !whole.day.aside() {
		return []plan{whole}
	}
	return plans
}

// picks reports whether every day and time in an answer is that of an occasion.
func (r *reading) picks(o *triage.Occasion) bool {
	return !slices.ContainsFunc(r.mentions, func(m mention) bool {
		otherDay := m.day.date != 0 && !m.day.allows(dateOf(o.Start))
		otherTime := m.clock.set && !m.clock.mayStartAt(o.Start)
		return m.sentence != r.subject && !m.aside() && (otherDay || otherTime)
	})
}

var (
	assent = phrases{list: "yes|yep|yeah|sure|perfect|great|lovely|brilliant|excellent|deal|ok|okay|fine|agreed|confirmed|booked|" +
		"works|suits|sounds good|sounds like a plan|is good|that's good|good for me|good with me|see you|i'll be there|" +
		"we'll be there|will be there|count me in|count us in|i'm in|it's a date|let's do it|let's do that|i can do|i can make|we can do|will do|it is|" +
		"좋아요|좋습니다|좋아|알겠습니다|그때 봬|그때 뵙|뵙겠습니다|가능합니다|괜찮습니다|괜찮아요|그렇게 하"}
	// reservations keep a yes from being one.
	reservations = phrases{list: "but|however|though|unfortunately|sadly|afraid|can't|cannot|won't|not|don't|doesn't|isn't|unable|" +
		"maybe|might|perhaps|probably|should|tentativ*|pencil*|provisional*|check|get back|let you know|will confirm|'ll confirm|" +
		"instead|rather|how about|what about|could we|can we|would|either|any of|both|whichever|busy|another|next time|" +
		"postpon*|cancel*|reschedul*|if i|if we|as long as|depend*|" +
		"지만|는데|어렵|어려|안 될|안될|안 돼|못 |확인해|확인 후|아마|말고|대신"}
	meetingUp = phrases{list: "meet*|call|chat|catch up|catch-up|coffee|lunch|dinner|breakfast|brunch|drink*|see you|let's do|" +
		"how about|what about|are you free|i'm free|i am free|you around|work for you|works for you|would work|suit*|" +
		"can you do|could you do|can we do|could we do|shall we|i can do|i could do|can you make|come|visit*|appointment|" +
		"interview*|viewing|session|lesson|slot|available|pop in|pop round|drop by|instead|" +
		"미팅|회의|만나|만날|뵙|뵐|볼까|점심|저녁|커피|통화|어때|어떠"}
	refusals = phrases{list: "can't|cannot|not|won't|doesn't|isn't|unable|busy|away|no good|no longer|clash*|" +
		"어렵|어려|안 되|안되|안 돼|못 "}
	// errands are asked for at a time, and are no meeting.
	errands   = phrases{list: "send|submit|finish|pay|upload|deploy|publish|remind|due|deadline|release|ship"}
	replacing = phrases{list: "move|push|shift|reschedul*|rearrange|change|swap|switch|make it|instead|변경|옮|미루|미뤄|바꾸|바꿔"}
)
