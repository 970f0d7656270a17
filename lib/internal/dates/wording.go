package dates

import "strings"

type tense uint8

const (
	present tense = iota
	past
	planned // "is booked for"
	future  // "will"
)

var (
	pastWords = phrases{list: "met|was|were|had|went|came|attended|missed|held|took|happened|ended|finished|spoke|talked|discussed|visited|saw|did|" +
		"called|enjoyed|placed|paid|received|sent|signed|shipped|delivered|submitted|issued|charged|completed|occurred|" +
		"arrived|left|ran|tried|started|failed|thanks for|thank you for|recap|recording|" +
		"great meeting|nice meeting|good meeting|great seeing|great to see|good to see|lovely to see|great to meet|nice to meet|since|last"}
	pastVerbs   = phrases{list: "was|were|went|ended|ran|took place|happened"}
	futureWords = phrases{list: "will|'ll|shall|going to|gonna|upcoming"}
	// comingWords outweigh a past tense: "we were booked for Friday".
	comingWords = phrases{list: "is|are|am|'re|'m|be|booked|booking|scheduled|scheduling|confirm*|reserv*|register*|agreeing|accepting|" +
		"see you|if|wondering|hoping|thinking|agenda|ahead of|before|prepare|ready for|reminder|due"}
	koreanPast   = phrases{list: "주셔서|주신|진행된|열린|회의록"}
	koreanFuture = phrases{list: "거야|게요|겠|예정|것이다|겁니다"}
	// koreanBooking are verbs whose past tense arranges something to come.
	koreanBooking = phrases{list: "예약|확정|잡|정해|정했|기로|접수|신청|등록|배정|예정|결정|예매|변경|연기|옮|미뤄|넣|로 했|됐|되었"}
)

// tenseOf judges the clause around a mention.
func tenseOf(lead, tail string, korean bool) tense {
	if korean {
		if when := koreanTense(lead, tail); when != present {
			return when
		}
	}
	switch {
	case futureWords.in(lead), futureWords.in(tail):
		return future
	case hasAnySuffix(lead, "notes from ", "minutes from ", "minutes of ", "recording of ", "recording from ", "slides from ", "recap of "):
		return past
	case comingWords.in(lead), comingWords.in(tail), strings.HasSuffix(lead, " for ") && !hasAnySuffix(lead, "thanks for ", "you for "):
		return planned
	case pastWords.in(lead), pastVerbs.in(tail):
		return past
	}
	return present
}

func koreanTense(lead, tail string) tense {
	if strings.HasSuffix(strings.TrimSpace(lead), "지난") || koreanPast.in(tail) && !koreanBooking.in(tail) {
		return past
	}
	for i, r := range tail {
		// The past tense puts ㅆ under the verb's stem.
		const finals, doubleS = 28, 20
		if isHangul(r) && (r-'가')%finals == doubleS && r != '있' && r != '겠' {
			if koreanBooking.in(tail[:i+len("했")]) {
				return planned
			}
			return past
		}
	}
	if koreanFuture.in(tail) {
		return future
	}
	return present
}

var (
	asideLeads = phrases{list: "rsvp|doors|gates open|office hours are|opening hours|we are open|we're open|lines are open|lines open|" +
		"followed by|afterwards|ends|ending|finishes|finishing|closes|back at|cancel|cancellation*|booked on|ordered on|sent:|fast from|nothing to eat|운영시간|운영 시간|영업시간|영업 시간|진료시간|상담시간|문의|전날"}
	asideTails = phrases{list: "금식|종료|끝나|끝납"}
)

// isAside reports whether a clause gives a time other than the occasion's own.
func isAside(lead, tail string) bool {
	return strings.HasPrefix(lead, "with ") && strings.HasSuffix(lead, " at ") && strings.Count(lead, " ") == 3 || // "with lunch at 1"
		asideLeads.in(lead) || asideTails.in(tail)
}

var (
	// hedges leave the time in their own sentence open.
	hedges = phrases{list: "maybe|perhaps|possibly|probably|might|hopefully|should we|shall we|shall i|could|can we|can do|" +
		"can i|would you|do you want|wanna|fancy|how about|what about|how's|how does|suggest*|propose*|proposing|thinking|hoping|" +
		"wondering|aiming|ideally|prefer*|i'd like to|'d love|would love|would be|would work|suit|try for|let's do|let's meet|let's have|confirm if|i would like to|are you|r u|is it|any chance|if you're free|if you are free|i'm free|i am free|" +
		"available|availability|either|whichever|sometime|anytime|any time|unless|depending|likely|may be|may have|may need|let's say|say|" +
		"busy|no good|doesn't work|does not work|can't|cannot|won't|not able|unable|no longer|isn't|is not|not on|was scheduled|was planned|was going|was supposed|was meant|originally|" +
		"requested|request for|if that|if it|if so|if we|if i|if not|if possible|if you can|if you like|if you want|if you'd|" +
		"every|each week|each month|daily|weekly|biweekly|fortnightly|monthly|recurring|repeats|" +
		"아마|혹시|어때|어떠|어떨|어떤가|괜찮|가능|될까|할까|볼까|갈까|날까|을까|실까|실래|할래|볼래|갈래|올래|을래|되나|되니|되세요|되시나|되시면|되면|" +
		"좋겠|싶|제안|희망|같아|같습|같은데|듯|수도|쯤이면|ㄱ?|못 |못가|못할|을지|안 됩|안됩|안 돼|안돼|안 될|안될|어렵|어려|힘들|매주|매일|매달|매월|격주|마다|중에|중 |넘어서"}
	// openEnds leave it open from anywhere in the message.
	openEnds = phrases{list: "tentativ*|pencil*|provisional*|tbc|tbd|to be confirmed|not confirmed|not yet confirmed|unconfirmed|not final|not sure|" +
		"awaiting confirmation|pending confirmation|pending approval|i will confirm|we will confirm|'ll confirm|waitlist*|weather permitting|subject to confirmation|" +
		"that work|that works for|this work|this works for|works for you|work for you|that suit*|suits you|if that's ok*|if that is ok*|" +
		"if you're free|if you are free|if you can make|whether you can|are you free|which works|which suits|proposed|alternatively|" +
		"미정|가안|잠정|가예약|임시로|음력|확정되면|확정 전|확정은 아|확정 아|추후 확정|예약 대기|승인 대기|어때|어떠세요|어떠신|어떠실|괜찮으세요|괜찮으실|괜찮으신|가능하신|가능하세요|가능하실"}
	// changes say that some time in the message no longer holds.
	changes = phrases{list: "cancelled|canceled|cancelling|canceling|called off|is off|postponed|postponing|rescheduled|moved|moving it|moving our|moving the|moving to|pushed|pushing|make that|correction|" +
		"move it|move you*|move our|shifted|shuffle|sliding|bump|rearranged|had to rearrange|will now|'ll now|withdraw|no need to come|" +
		"brought forward|instead|changed to|scratch that|declined|have to cancel|need to cancel|had to cancel|" +
		"취소되|취소됐|취소합|취소했|취소해|취소야|취소입|취소할게|취소 안내|취소 처리|옮깁|변경되|변경됐|변경합|변경했|변경 안내|연기|미뤄|미루|미룹|옮겨|옮겼|바뀌|바뀜|바꿔|당겨|말고|대신"}
	// smallPrint marks a sentence about what would happen, not about the plan.
	smallPrint = phrases{list: "if|unless|should you|must be|can be|may be|will be charged|fee|policy|notice|need to cancel?|경우|시에는|시 |하시면|하시려면|수 있"}
	// fallbacks tell what to do about a time that is taken as agreed.
	fallbacks   = phrases{list: "no longer work*|doesn't work|does not work"}
	invitations = phrases{list: "can you make|could you make|can we|could we"}
	// sideQuestions ask about something other than the time.
	sideQuestions = phrases{list: "question*|reschedule|cancel|change|help|bring|send|need|make it?|going?|running late|how are|how's|how was|did you|문의|궁금"}
)

// settled reports whether the wording confirms the plan.
func (r *reading) settled(p plan) bool {
	for _, m := range []*mention{p.day, p.clock} {
		if m != nil && hedged(m) {
			return false
		}
	}
	subject := r.subject
	if hasAnyPrefix(subject, "Re:", "RE:", "re:") {
		subject = strings.ReplaceAll(subject, "?", "") // the question that this answers
	}
	for _, text := range []string{subject, r.body} {
		for sentence := range sentences(text) {
			if reopens(strings.ToLower(sentence)) {
				return false
			}
		}
	}
	return true
}

// hedged judges the mention's own sentence, without the small print that
// reminders run on into: "…at 3pm, call us if you can't come".
func hedged(m *mention) bool {
	lead, tail := strings.ToLower(m.sentence[:m.end]), strings.ToLower(m.sentence[m.end:])
	for _, opening := range []string{"if you can't", "if you cannot", "if you are unable", "if you need", "if this", "reply "} {
		tail, _, _ = strings.Cut(tail, opening)
	}
	return asks(tail) || hedges.in(lead+tail) || changes.in(lead+tail)
}

func reopens(sentence string) bool {
	if openEnds.in(sentence) && !fallbacks.in(sentence) {
		return true
	}
	if asks(sentence) {
		return !sideQuestions.in(sentence) || invitations.in(sentence)
	}
	return changes.in(sentence) && !smallPrint.in(sentence)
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
