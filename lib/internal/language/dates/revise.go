package dates

import (
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

// A Standing is an event that a later message may move or call off.
type Standing struct {
	Start  time.Time
	AllDay bool
	// Words are those by which it has been spoken of.
	Words string
	// IsSaidToChange says that a classifier is sure that the later message moves or cancels something.
	IsSaidToChange bool
}

// A RevisionKind is what a message does to a standing event.
type RevisionKind int

// The kinds.
const (
	Unchanged RevisionKind = iota
	Moved                  // to a certain time
	Off                    // cancelled, or moved to a time that is not certain
)

// A Revision is what a message says of a standing event.
type Revision struct {
	Kind       RevisionKind
	Start, End time.Time
	// NamesDate says that it gives the event's day, and NamesIt that it calls the event by one
	// of its words. With neither, only a thread can tell which event is meant.
	NamesDate, NamesIt bool
}

// MayRevise reports whether a text has any word of moving or cancelling.
func MayRevise(text string) bool {
	text = lowered(text)
	return moving.in(text) || callingOff.in(text)
}

// Revise reads a message for a plain statement that an event has moved or is off. A
// proposal, a condition or a statement about something else leaves it unchanged.
func Revise(m *triage.Message, body string, old Standing, zone *time.Location) Revision {
	r := read(m, body, zone)
	defer readings.Put(r)
	v := reviser{reading: r, old: old, topics: cue.Topics(old.Words)}
	v.oldHere = old.Start
	if offsetOf(old.Start) == 0 && !old.AllDay {
		v.oldHere = old.Start.In(r.now.Location())
	}
	text := r.body
	if !lex.HasAnyPrefix(r.subject, "Re:", "RE:", "re:") { // or the subject is an earlier message's
		text += "\n\n" + r.subject
	}
	var found Revision
	for sentence := range sentences(text) {
		for _, kind := range []*phrases{&moving, &callingOff} {
			s, ok := v.statement(sentence, kind)
			if !ok {
				continue
			}
			found.NamesIt = found.NamesIt || s.namesIt
			if kind == &callingOff {
				found.Kind = Off
			} else if move := v.move(s); move.Kind == Moved {
				move.NamesIt = found.NamesIt
				move.NamesDate = v.namesOldDay()
				return move
			} else {
				found.Kind = max(found.Kind, move.Kind)
			}
		}
	}
	if found.Kind == Unchanged && old.IsSaidToChange {
		found = v.inOtherWords()
	}
	found.NamesDate = v.namesOldDay()
	return found
}

// inOtherWords reads a change that has none of the usual verbs: it denies the old day, as in
// "no lesson on Thursday", and perhaps gives one new day and time.
func (v reviser) inOtherWords() Revision {
	var fresh []*mention
	isDenied := false
	for i := range v.mentions {
		m := &v.mentions[i]
		sentence := courtesyTails.before(lowerASCII(m.sentence))
		isOpen := asks(sentence) || supposing.in(sentence) || guessing.in(sentence) || otherThings.in(sentence)
		if m.day.date != 0 && v.isOld(m) {
			isDenied = isDenied || (!isOpen && absences.in(m.lead+" "+m.tail))
		} else if !isOpen && m.role == principal && m.day.date != 0 && m.clock.set && !hedged(m) {
			fresh = append(fresh, m)
		}
	}
	if !isDenied {
		return Revision{}
	}
	if start, end, sure := v.newTime(fresh); sure && !asks(v.body) {
		return Revision{Kind: Moved, Start: start, End: end}
	}
	return Revision{Kind: Off}
}

type reviser struct {
	*reading
	old Standing
	// oldHere is the old start by the clocks that the text would give it in.
	oldHere time.Time
	topics  []string
}

// A statement is a sentence that moves or cancels the event.
type statement struct {
	mentions []*mention
	// tail is what follows its verb, in lower case.
	tail    string
	namesIt bool
}

// statement reads a sentence for the first of the verbs in it that is about the event.
func (v reviser) statement(sentence string, verbs *phrases) (statement, bool) {
	lower := courtesyTails.before(lowerASCII(sentence))
	if asks(lower) || questionOpenings.opens(lower) || supposing.in(lower) {
		return statement{}, false
	}
	const mostVerbs = 4
	end := 0
	for range mostVerbs {
		var start int
		start, end = verbs.find(lower, end)
		if end == 0 {
			break
		}
		if s, ok := v.clause(sentence, lower, start, end, verbs); ok {
			return s, true
		}
	}
	return statement{}, false
}

// clause reads the words around the verb at lower[start:end].
func (v reviser) clause(sentence, lower string, start, end int, verbs *phrases) (s statement, ok bool) {
	from := 0
	for _, after := clauseBreaks.find(lower, 0); after > 0 && after <= start; _, after = clauseBreaks.find(lower, from) {
		from = after
	}
	if lead := lower[from:start]; denials.in(lead) || mightBe.in(lead) {
		return s, false
	}
	object := objectEnds.before(lower[end:])
	for _, mark := range []string{", ", "; ", ": ", ". ", " - "} {
		object, _, _ = strings.Cut(object, mark)
	}
	to := end + len(object)
	subject := []byte(lower[:to])
	namesOld := false
	for i := range v.mentions {
		m := &v.mentions[i]
		if m.sentence != sentence || m.end > len(lower) {
			continue
		}
		s.mentions = append(s.mentions, m)
		// A day that belongs to what is moved or cancelled has to be this event's.
		followsObject := m.start >= to && lex.HasAnyPrefix(lower[to:], "at ", "for ", "of ", "with ") && !m.target && verbs == &callingOff
		isIts := (m.start >= from && m.start < to && !v.isTarget(m, verbs)) || isFormer(m) || followsObject
		if isIts && !v.isOld(m) {
			return s, false
		}
		namesOld = namesOld || isIts
		for at := m.start; at < min(m.end, to); at++ {
			subject[at] = ' '
		}
	}
	s.tail = lower[end:]
	s.namesIt, ok = v.isAbout(string(subject[from:start])+" "+string(subject[end:]), namesOld)
	return s, ok
}

// isTarget reports whether a mention may be where the event goes. Korean puts that before the verb.
func (v reviser) isTarget(m *mention, verbs *phrases) bool {
	precedesTarget := !m.target && lex.HasAnyPrefix(m.tail, " to ") // "your visit on the 28th to the 29th"
	return verbs == &moving && !isFormer(m) && !precedesTarget &&
		(m.target || !moving.in(m.tail) || lex.HasAnyPrefix(m.tail, " instead"))
}

func isFormer(m *mention) bool {
	lead := strings.TrimRight(m.lead, " :(")
	return lex.HasAnySuffix(lead, "was", "was on", "was at", "instead of", "rather than", "originally", "previously", "old time") ||
		(strings.HasSuffix(lead, "from") && strings.Contains(m.tail, "to "))
}

// isOld reports whether all that a mention says is true of the event as it stands.
func (v reviser) isOld(m *mention) bool {
	day := m.day.date == 0 || m.day.allows(dateOf(v.oldHere))
	return day && (!m.clock.set || v.old.AllDay || m.clock.mayStartAt(v.oldHere))
}

func (v reviser) namesOldDay() bool {
	return slices.ContainsFunc(v.mentions, func(m mention) bool { return m.day.date != 0 && v.isOld(&m) })
}

// isAbout reports whether the words around a verb can mean the event: there are none but
// pronouns, or they are its own, or those of any event.
func (v reviser) isAbout(words string, namesOld bool) (namesIt, ok bool) {
	if !isASCII(words) {
		start, end := koreanEvents.find(words, 0)
		isOther := otherThings.in(words)
		return end > 0 && strings.Contains(v.old.Words, words[start:end]), !isOther && (end > 0 || namesOld)
	}
	isAnyEvent := anyEvents.in(words)
	unknown := 0
	for _, topic := range cue.Topics(pronouns.remove(words)) {
		isOwn := slices.Contains(v.topics, topic)
		isGeneral := slices.ContainsFunc(cue.Topics(anyEvents.list), func(noun string) bool { return noun == topic })
		namesIt = namesIt || (isOwn && topic != "meet" && topic != "call")
		if !isOwn && !isGeneral && len(topic) > 1 {
			unknown++
		}
	}
	isQualified := isAnyEvent && namesOld && namesIt // "your hygienist appointment on Friday"
	isOther := otherThings.in(words) && !otherThings.in(lowered(v.old.Words))
	return namesIt, !isOther && (unknown == 0 || isQualified)
}

// move finds where a statement moves the event to. The new time may stand in a later line.
func (v reviser) move(s statement) Revision {
	isNew := func(m *mention) bool { return !v.isOld(m) && !isFormer(m) }
	fresh := slices.DeleteFunc(slices.Clone(s.mentions), func(m *mention) bool { return !isNew(m) })
	_, target, _ := strings.Cut(s.tail, " to ")
	switch {
	case len(fresh) > 0:
	case shifts.in(s.tail) || (target != "" && lex.IsDigit(target[0])):
		return Revision{Kind: Off}
	case target != "" || lex.HasAnyPrefix(s.tail, " online", " into ", " in ", " at "):
		return Revision{} // to another place
	}
	isSaid := len(fresh) > 0
	hasDay := slices.ContainsFunc(fresh, func(m *mention) bool { return m.day.date != 0 })
	hasClock := slices.ContainsFunc(fresh, func(m *mention) bool { return m.clock.set })
	for i := range v.mentions {
		m := &v.mentions[i]
		completes := (m.day.date != 0 && !hasDay) || (m.clock.set && !hasClock)
		if isNew(m) && completes && m.role == principal && !slices.Contains(fresh, m) && (!isSaid || m.day.date == 0) {
			fresh = append(fresh, m)
		}
	}
	if start, end, sure := v.newTime(fresh); sure {
		return Revision{Kind: Moved, Start: start, End: end}
	}
	if isSaid {
		return Revision{Kind: Off}
	}
	return Revision{}
}

// newTime takes what the mentions leave out from the event as it stands, but a new day
// keeps the old hour only if the text says so.
func (v reviser) newTime(fresh []*mention) (start, end time.Time, sure bool) {
	oldDay := dateOf(v.oldHere)
	var day, clock *mention
	for _, m := range fresh {
		rivalDay := m.day.date != 0 && day != nil && !m.day.allows(day.day.date)
		rivalClock := m.clock.set && clock != nil && m.clock.from != clock.clock.from
		if m.doubt || rivalDay || rivalClock {
			return start, end, false
		}
		if m.day.date != 0 && day == nil {
			day = m
		}
		if m.clock.set {
			clock = m
		}
	}
	d := oldDay
	if day != nil {
		d = day.day.date
		// A bare weekday may count from today or from the old day, so the two have to agree.
		isNear := oldDay-v.today < 7 && (d >= oldDay || d.inWeek(monday) == oldDay.inWeek(monday))
		if day.day.doubt || day.day.other != 0 || (day.day.relative && !v.timeKnown) || (day.day.loose && !isNear) {
			return start, end, false
		}
	}
	zone := v.zoneOf(clock)
	isAbroad := len(v.namedZones()) == 0 && offsetOf(v.oldHere) != offsetOf(v.oldHere.In(zone.location))
	first := minuteOf(v.oldHere)
	last := 0
	keepsHour := func(m mention) bool {
		return m.clock.mayStartAt(v.oldHere) && lex.HasAnySuffix(m.lead, "still ", "still at ")
	}
	sure = day != nil && (sameTime.in(lowerASCII(v.body)) || slices.ContainsFunc(v.mentions, keepsHour))
	if clock != nil {
		first, last, sure = clock.clock.span(v.nearOldHour)
	}
	start, unique := d.at(first, zone.location)
	if last != 0 {
		end, _ = d.at(last, zone.location)
	}
	isSettled := !openEnds.in(lowerASCII(v.body))
	return start, end, sure && unique && isSettled && !isAbroad && !v.old.AllDay && zone.holds(start) && start.After(v.now)
}

// nearOldHour settles an hour without am or pm: dinner at half seven moves to 20:00, not 08:00.
func (v reviser) nearOldHour(t timeOfDay) (period, bool) {
	const near = 4 // hours
	for _, half := range []period{morning, afternoon} {
		t.period = half
		if minute, _ := t.minutes(); max(minute-minuteOf(v.oldHere), minuteOf(v.oldHere)-minute) <= near*60 {
			return half, true
		}
	}
	return t.guess(settingOf(v.body), settingOf(v.old.Words))
}

var (
	moving = phrases{list: "moved|moving|to move|moves|pushed|pushing|to push|shifted|shifting|to shift|shifts|slips|slipped|rescheduled|rescheduling|" +
		"to reschedule|rearranged|to rearrange|rebooked|postponed|postponing|to postpone|brought forward|bringing forward|" +
		"put back|bumped|switched|swapped|changed|to change|delayed|is now|are now|it's now|will now|'ll now|now starts|" +
		"now departs|now leaves|now begins|now takes place|new time|new date|make that|instead|" +
		"변경되|변경됐|변경합|변경했|변경 안내|연기되|연기됐|연기합|연기했|옮겼|옮깁|옮겨졌|미뤄졌|미뤘|미룹|바뀌었|바뀜|바꿨|당겨졌|당겼"}
	callingOff = phrases{list: "cancelled|canceled|cancelling|canceling|have to cancel|had to cancel|having to cancel|need to cancel|" +
		"needs to cancel|has to cancel|must cancel|going to cancel|decided to cancel|'ll cancel|will cancel|cancellation of|" +
		"cancellation confirm*|called off|calling off|call off|call it off|calling it off|is off|it's off|rained off|scrapped|" +
		"postponed|postponing|to postpone|rescheduled|need to reschedule|have to reschedule|had to reschedule|" +
		"need to rearrange|have to rearrange|not going ahead|not go ahead|not be going ahead|won't go ahead|won't be going ahead|" +
		"isn't going ahead|no longer going ahead|not happening|isn't happening|no longer happening|not take place|not taking place|" +
		"no longer take place|no longer taking place|can't make|cannot make|can no longer make|won't be able to make|" +
		"unable to make|can't come|cannot come|can no longer come|have to pull out|have to bail|rain check|" +
		"취소되었|취소됐|취소합니다|취소했|취소해야|취소할게|취소됩니다|취소 안내|취소 완료|취소입니다|취소야|연기되었|연기됐|연기합니다|무산"}
	// courtesyTails start the small print that a statement runs on into.
	courtesyTails = phrases{list: "if this|if that|if you can't|if you cannot|if you have any|if you need|if you'd like|if you would|" +
		"if you wish|if you want|unless this|unless that|let me know if|let us know if"}
	// supposing makes a whole sentence no statement of fact.
	supposing = phrases{list: "if|unless|should you|in case|in the event|whether|fee|fees|policy|charge*|last time|last week|" +
		"how about|what about|can we|could we|shall we|" +
		"경우|시에는|하시면|되면|하려면|수 있|까요|될까|할까"}
	mightBe = phrases{list: "no|nothing|may|might|could|would|can be|can|must be|maybe|perhaps|probably|possibly|hop*|think*|" +
		"want*|'d like|happy|able|try*|nearly|almost|asked|request*|need|needs|'d|already"}
	guessing = phrases{list: "may|might|maybe|perhaps|probably|possibly|not sure"}
	absences = phrases{list: "can't do|cannot do|can no longer|no longer|won't work|doesn't work|unavailable|not available|no good|" +
		"is no|be no|so no|skip*|is closed|be closed|are closed|'re closed|is shut|fallen through|fell through|won't be coming|" +
		"휴강|휴진|휴무|어렵|못 가|못 갈"}
	// A mark starts a clause only before a subject: it also stands within a date, or around a name.
	clauseBreaks = phrases{list: "but|so|and|that|because|" +
		", we|, i|, he|, she|, they|, it|, your|, our|, the|, this|. we|. i|. he|. she|. they|. it|. your|. our|. the|. this|" +
		"; we|; i|; it|; your|; the|- we|- i|- it|- your|- the|: we|: i|: it|: your|: the"}
	// objectEnds end the words after a verb that say what it is done to.
	objectEnds = phrases{list: "but|so|and|because|due to|owing to|as|since|to|until|till|from|at|in|by|after|with|" +
		"for|of|is|be"}
	pronouns = phrases{list: "it|us|we|you|your|our|he|she|they|this|the|my|has|have|had|been|is|was|will|be|'s|'ve|'m|'ll|'re|" +
		"sorry|afraid|unfortunately|sadly|really|just|now|going|gone|got|also|back|forward|out|up|things|actually|please|note|" +
		"successfully|unavoidably|therefore|regret*|apolog*|let's|do|meet|say|time|date|start|departure|anymore|any more|" +
		"after all|need|needs|all|update*|important|urgent|notice|upcoming|scheduled|ahead|hi|hello|morning|afternoon|evening|" +
		"come|coming|hour|hours|minutes|half|week|day|days|an"}
	anyEvents    = phrases{list: "appointment|meeting|booking|reservation|session|visit|event|call|slot|catch-up|plan|plans"}
	koreanEvents = phrases{list: "회의|미팅|예약|약속|일정|면접|진료|수업|모임|상담|검진|점심|저녁|회식|방문"}
	// otherThings are moved and cancelled while the event stays.
	otherThings = phrases{list: "deadline|agenda|room|venue|location|link|slides|report|payment|order|delivery|subscription|" +
		"seat|gate|price|address|password|" +
		"마감|장소|회의실|자료|주문|배송|결제"}
	sameTime = phrases{list: "same time|same slot|same hour|same window|time is unchanged|time stays|같은 시간|시간은 동일|시간은 그대로"}
	// shifts move an event by a span, or to a time that is no date.
	shifts = phrases{list: "hour|hours|minutes|mins|week|weeks|a day|next month|later|earlier"}
)
