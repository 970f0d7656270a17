package dates

import (
	"strings"

	"github.com/judge/judge/lib/internal/language/lex"
)

// settled reports whether the wording confirms the plan.
func (r *reading) settled(p plan) bool {
	for _, m := range []*mention{p.day, p.clock} {
		if m != nil && hedged(m) {
			return false
		}
	}
	timeStandsApart := p.day != nil && p.clock != nil && p.clock.sentence != p.day.sentence && p.clock.day.date == 0
	if timeStandsApart && ownPlans.opens(p.clock.lead) && !meetings.in(p.clock.lead) {
		return false // "The party is on Saturday. I'll call you at 3."
	}
	subject := r.subject
	if lex.HasAnyPrefix(subject, "Re:", "RE:", "re:") {
		subject = strings.ReplaceAll(subject, "?", "") // the question that this answers
	}
	zoned := len(r.namedZones()) > 0
	loose := p.day != nil && p.day.day.loose
	for _, text := range []string{subject, r.body} {
		for sentence := range sentences(text) {
			sentence = lowerASCII(sentence)
			zoneUnclear := !zoned && otherClocks.in(sentence)
			weekUnclear := loose && laterOn.in(sentence)
			if leavesOpen(sentence) || zoneUnclear || weekUnclear {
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
	sentence := harmless.remove(lowerASCII(m.sentence[:m.end]) + tail)
	isQuestion := asks(tail) || questionOpenings.opens(sentence)
	qualified := qualifiers.in(sentence) && !assurances.in(sentence)
	refused := denied(m) || (m.clock.set && objected(m.tail))
	return isQuestion || qualified || refused || hedges.in(sentence) || changes.in(sentence)
}

// denied reports whether the mention's clause negates, asks about or recounts it.
func denied(m *mention) bool {
	lead := harmless.remove(m.lead)
	tail := harmless.remove(courtesies.before(m.tail))
	negated := denials.in(lead) || denials.in(tail) || strings.Contains(" "+lead, " no ")
	asked := questionOpenings.opens(lead) && !lex.HasAnyPrefix(lead, "is", "are")
	return negated || asked || (m.day.loose && recounts(lead))
}

// objected reports whether tail passes a judgement on the time other than assent.
func objected(tail string) bool {
	if verdict, ok := strings.CutPrefix(tail, " is "); ok {
		return !agreements.opens(verdict)
	}
	return lex.HasAnyPrefix(tail, " would ", " may ", " should ", "는 ", "은 ")
}

// leavesOpen reports whether a sentence, wherever it stands, leaves the plan open.
func leavesOpen(sentence string) bool {
	if openEnds.in(sentence) && !fallbacks.in(sentence) {
		return true
	}
	if strings.Contains(sentence, "waiting for") && strings.Contains(sentence, "confirm") {
		return true
	}
	if asks(sentence) {
		return !sideQuestions.in(sentence) || invitations.in(sentence)
	}
	changed := (changes.in(sentence) || regrets.in(sentence)) && !smallPrint.in(sentence)
	cancelled := calledOff.in(conditions.before(sentence)) || strings.HasSuffix(sentence, "취소")
	return changed || cancelled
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

// These are the phrases that tell a settled plan from an open one.
var (
	// hedges leave the time in their own sentence open.
	hedges = phrases{list: "" +
		// proposals and guesses
		"maybe|perhaps|possibly|probably|might|hopefully|should we|shall we|shall i|could|can we|can do|can i|" +
		"would you|do you want|wanna|fancy|how about|what about|how's|how does|suggest*|propose*|proposing|" +
		"thinking|hoping|wondering|aiming|ideally|prefer*|i'd like to|'d love|would love|would be|would work|" +
		"would suit|try for|let's do|let's meet|let's have|i would like to|are you|r u|any chance|i'm free|" +
		"i am free|available|availability|likely|may be|may have|may need|let's say|say|requested time|" +
		"you requested|requested for|request for|for now|holding|a hold|placeholder|in mind|an opening|can offer|" +
		"looking at|try to|trying to|i think|i believe|i guess|should work|should be ok*|should be fine|may work|" +
		"up for|why don't|why not|ok with you|okay with you|ok for you|good for you|lmk|i'm around|i'm open|" +
		"we may|i may|can meet|hope to meet|" +
		"아마|혹시|어때|어떠|어떨|어떤가|괜찮|가능|될까|할까|볼까|갈까|날까|을까|실까|까요|릴까|실래|할래|볼래|" +
		"갈래|올래|을래|되나|되니|되세요|되시나|되시면|좋겠|싶|제안|희망|같아|같습|같은데|듯|수도|ㄱ?|을지|" +
		"시간 돼|시간 되|시간 있|는지요|생각하고|생각 중|생각중|검토 중|검토중|일단|우선은|비어 있|수 있을|날래|" +
		"수 있어|시간 나|맞나|맞죠|맞지|였나|인가요|할지|고민|" +
		// choices and bounds
		"either|whichever|sometime|anytime|any time|at the earliest|at the latest|any slot|an option|one option|" +
		"option 1|option a|" +
		"중에|중 |지나서|넘어|두세|서너|한두|" +
		// conditions
		"if|unless|depending|assuming|provided that|provided the|provided you|providing the|as long as|once you|" +
		"once we|once i|once the|when you're|when i'm|when we're|pending|subject to|" +
		"되면|쯤이면|으면 |오면 |나면 |시면 |하면 |보면 |다면 |이면 |" +
		// refusals
		"busy|no good|doesn't work|does not work|can't|cannot|won't|not able|unable|no longer|isn't|is not|" +
		"not on|conflict*|clash*|fully booked|double booked|double-booked|to miss|'ll miss|skip*|i'm out|" +
		"i'm away|i'm off|i am away|i am out|unavailable|bail*|" +
		"못 |못가|못할|못하|안 됩|안됩|안 돼|안돼|안 될|안될|어렵|어려|힘들|불참|안 해|안해|안 합|안합|안 가|않|" +
		"패스할|패스합|" +
		// changes of plan
		"was scheduled|was planned|was going|was supposed|was meant|originally|dropping|rather than|and not|" +
		", not|earlier|later than|delayed|cancel*|reschedul*|postpon*|move the|forget|ignore|disregard|put off|" +
		"axed|is ill|is sick|is unwell|off sick|stay at home|stay home|don't come|do not come|no need to come|" +
		"취소|캔슬|휴강|휴진|보류|변경|회의는 없|회의 없|수업은 없|수업 없|모임은 없|모임 없|아니고|아니라|원래|" +
		"파토|순연|다음에|" +
		// habits
		"every|each week|each month|daily|weekly|biweekly|fortnightly|monthly|recurring|repeats|usually|normally|" +
		"매주|매일|매달|매월|격주|마다|" +
		// the past
		"used to|last week|last time|great chat|good chat|nice chat|minutes:|sorry about|following up on|" +
		"per our call|per our conversation|" +
		"말씀드린 자료|만난|했던|" +
		// a day counted from another
		"next day|previous day|following day|following morning|following evening|next morning|day before|" +
		"night before|weekend after|" +
		"다음 날|다음날|담날|이튿날|익일"}
	// openEnds leave it open from anywhere in the message.
	openEnds = phrases{list: "tentativ*|pencil*|provisional*|tbc|tbd|to be confirmed|not confirmed|" +
		"not yet confirmed|unconfirmed|not final|not sure|awaiting confirmation|pending confirmation|" +
		"pending approval|i will confirm|we will confirm|'ll confirm|waitlist*|weather permitting|" +
		"subject to confirmation|that work|that works for|this work|this works for|works for you|work for you|" +
		"that suit*|suits you|if that's ok*|if that is ok*|if you're free|if you are free|if you can make|" +
		"whether you can|are you free|which works|which suits|proposed|alternatively|need to check|have to check|" +
		"'ll check with|waiting to hear|to confirm with|yet to confirm|awaiting approval|is pending|" +
		"subject to availability|if you're around|know if you can.|what you think|confirm your availability|" +
		"that's convenient|that is convenient|booked yet|confirmed yet|depends on the|to be finali*|" +
		"to be decided|to be agreed|" +
		"미정|가안|잠정|가예약|임시로|음력|확정되면|확정 전|확정은 아|확정 아|추후 확정|예약 대기|승인 대기|어때|" +
		"어떠세요|어떠신|어떠실|괜찮으세요|괜찮으실|괜찮으신|가능하신|가능하세요|가능하실|확인 후 다시|" +
		"확인하고 다시|확인해 보고|확인해보고|바뀔 수|확인 후 확정|가능 여부|승인 후 확정"}
	// changes say that some time in the message no longer holds.
	changes = phrases{list: "cancelled|canceled|cancelling|canceling|called off|rained off|is off|postponed|" +
		"postponing|rescheduled|moved|moving it|moving our|moving the|moving to|pushed|pushing|make that|" +
		"correction|move it|move you*|move our|shifted|shuffle|sliding|bump|rearranged|had to rearrange|will now|" +
		"'ll now|withdraw|no need to come|get back to you|another time|'ll let you know|will let you know|" +
		"subject to change|brought forward|instead|changed to|scratch that|declined|have to cancel|" +
		"need to cancel|had to cancel|cancellation confirm*|cancellation:|cancellation notice|your cancellation|" +
		"scrapped|scrubb*|on hold|fell through|fallen through|fallen out|is gone|taken off|not go ahead|" +
		"not going ahead|not be going ahead|not happening|not take place|rain check|never mind|nevermind|" +
		"after all|i meant|i need to reschedule|we need to reschedule|have to reschedule|been refunded|" +
		"been released|been replaced|change of plan*|new time|new date|had to swap|i can't make|i cannot make|" +
		"i can't come|i won't be able|been removed|no longer needed|no longer required|won't need it|" +
		"count me out|have to pass|" +
		"다시 연락|변동될|변동 가능|취소되|취소됐|취소합|취소했|취소해|취소야|취소입|취소할게|취소 안내|" +
		"취소 처리|옮깁|변경되|변경됐|변경합|변경했|변경 안내|연기되|연기됐|연기합|연기했|연기하|연기해|연기됩|" +
		"연기된|연기 안내|연기입|로 연기|미뤄|미루|미룹|옮겨|옮겼|바뀌|바뀜|바꿔|당겨|말고|대신|못 갈|못갈|" +
		"못 가게|무산|예약취소|예약 실패|예약 취소]|휴강|취소하게|취소 완료|취소완료"}
	// denials undo a mention in their own clause.
	denials = phrases{list: "not|never|don't|didn't|doesn't|aren't|wasn't|haven't|hasn't|wouldn't|dont|cant|wont|" +
		"didnt"}
	// questionOpenings ask, even without a question mark.
	questionOpenings = phrases{list: "is|are|does|do you|do we|would|can you|will you|should|want to|anyone|" +
		"anybody|who's|free|any good"}
	// harmless are turns of phrase that hold a hedge or a denial and are neither.
	harmless = phrases{list: "can't wait|cannot wait|don't forget|do not forget|not to forget|don't be late|" +
		"so you don't|as last week|as last time|parking is available|parking available|free parking|to say|" +
		"as requested|don't worry|" +
		"주차 가능|주차가 가능|면 됩|면 돼|면 되겠|면 된|늦지 않|잊지 않"}
	// courtesies start the small print that reminders run on into.
	courtesies = phrases{list: "if you can't|if you cannot|if you are unable|if you're unable|if you need|" +
		"if you have any|if this|reply|to cancel|to reschedule|to change|if anything|if you're running|" +
		"if you are running|if you get lost|if there are any|" +
		"취소 시|취소시|변경 시|변경시|취소는|변경은|변경 및|변경/취소|취소/변경|도착하시면|늦으시면|궁금"}
	// otherClocks say that the writer and the reader may be in different zones.
	otherClocks = phrases{list: "my time|their time|time zone|timezone|time difference|my end|your end|your side|" +
		"my side|your morning|your afternoon|your evening|over here|here in|e.t.|p.t.|(europe)|, pacific|" +
		", eastern|" +
		"시차|시간 기준|그쪽 시간|거기 시간|베트남 시간|독일 시간|호주 시간|인도 시간|태국 시간|유럽 시간|" +
		"파리 시간|시드니 시간|싱가포르 시간|파리 기준|독일 기준|베트남 기준|호주 기준"}
	// ownPlans open a sentence about the writer's day, unless it has a meeting.
	ownPlans = phrases{list: "i'm|i am|i'll|i will|i have|i've got"}
	meetings = phrases{list: "meet*|see you|pick you|collect you|with you|come|be there|booked|expect*"}
	// laterOn put a bare weekday in some week that is not known.
	laterOn = phrases{list: "next term|next semester|next season|few weeks|couple of weeks|after the break|" +
		"after the holiday*|in the new year|" +
		"월말|연휴|방학|개학|개강하"}
	// agreements may follow "Friday at 3 is". Whatever else does is an objection.
	agreements = phrases{list: "fine|good|great|perfect|ideal|grand|ok|okay|confirmed|booked|reserved|set|fixed|" +
		"locked|on|in|at|yours|all|still|when|the|our|your|my|a go|a date|with"}
	// calledOff holds even beside small print, if no condition comes before it.
	calledOff = phrases{list: "has been cancel*|have cancel*|'ve cancel*|has been postponed|" +
		"has been rescheduled|취소되었|취소됐"}
	conditions = phrases{list: "if|unless|once|when"}
	// qualifiers are small words that more often than not qualify a plan. They count
	// unless the sentence also has one of the assurances.
	qualifiers = phrases{list: "has been|'s been|has gone|but|though|although|however|whether|in case|so far|" +
		"earliest|soonest|free|fingers crossed|reckon*|sorry|apolog*|is shut|is closed|be closed|to catch up|" +
		"는데|지만|긴 |보겠|후보|죄송|미안|실패|접기로|접었"}
	assurances = phrases{list: "confirm*|booked|scheduled|reserved|arranged|fixed|set for|see you|we're on|" +
		"you're|you are|" +
		"확정|예약|뵙겠|잡았"}
	// regrets bring bad news, wherever they stand.
	regrets = phrases{list: "unfortunately|sadly|regret*|afraid|아쉽게도|안타깝게도|부득이"}
	// smallPrint marks a sentence about what would happen, not about the plan.
	smallPrint = phrases{list: "if|unless|should you|must be|can be|may be|will be charged|fee|policy|notice|" +
		"need to cancel?|" +
		"경우|시에는|시 |하시면|하시려면|수 있"}
	// fallbacks tell what to do about a time that is taken as agreed.
	fallbacks   = phrases{list: "no longer work*|doesn't work|does not work"}
	invitations = phrases{list: "can you make|could you make|can we|could we"}
	// sideQuestions ask about something other than the time.
	sideQuestions = phrases{list: "question*|reschedule|cancel|change|help|bring|send|need|make it?|can't attend|" +
		"can't come|going?|running late|how are|how's|how was|did you|" +
		"문의|궁금"}
)
