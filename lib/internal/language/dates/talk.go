package dates

import (
	"slices"
	"strings"
	"sync"

	"github.com/judge/judge/lib/internal/language/cue"
	"github.com/judge/judge/lib/internal/language/lex"
)

// This file has what messages say around an event: that it is booked, on offer, somebody
// else's, or only being recalled.

// lowered returns as much of a text as says what it is, in the form that phrases match.
func lowered(text string) string {
	const mostRead = 4000 // bytes
	return lowerASCII(plain(text[:min(len(text), mostRead)]))
}

// ConfirmsBooking reports whether a text says that its reader has booked or signed up.
func ConfirmsBooking(text string) bool { return booked.in(lowered(text)) }

// IsAppointment reports whether a text speaks of the kind of event that a customer books.
func IsAppointment(text string) bool { return appointments.in(lowered(text)) }

// Reminds reports whether a text is worded as a reminder.
func Reminds(text string) bool { return reminding.in(lowered(text)) }

// IsCourtesy reports whether a sentence asks only what any reminder does.
func IsCourtesy(sentence string) bool { return routineAsks.in(lowered(sentence)) }

// GivesErrand reports whether a sentence tells its reader to do something before an event.
func GivesErrand(sentence string) bool {
	return preparations.opens(strings.TrimPrefix(lowered(sentence), "please "))
}

// IsWritersOwn reports whether a text tells of an appointment of its writer or of a third
// person, in which the reader has no part.
func IsWritersOwn(text string) bool {
	for sentence := range sentences(lowered(text)) {
		if !hasCue(sentence) && !lex.HasDigit(sentence) {
			continue
		}
		_, afterOwner := owners.find(sentence, 0)
		if afterOwner == 0 || together.in(sentence) {
			return false
		}
		const reach = 30 // bytes, as in "my son's orthodontist appointment"
		return personalEvents.in(sentence[afterOwner:min(afterOwner+reach, len(sentence))])
	}
	return false
}

// Greeted returns the name in a greeting such as "Dear Tom," near the start of a text, or "".
func Greeted(text string) string {
	const linesRead = 3
	lines := slices.DeleteFunc(strings.Split(lowered(text), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range lines[:min(len(lines), linesRead)] {
		greeting, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, _, _ := strings.Cut(rest, ",")
		if lex.Among(greeting, "dear hi hello hey") && !lex.Among(name, "there all everyone team customer guest patient") {
			return name
		}
	}
	return ""
}

// Distinctive returns the topics of a text that tell one event from another. That leaves out
// numbers, dates, and the words that any confirmation has.
func Distinctive(text string) []string {
	text = commonKorean.remove(lowered(text))
	words := strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !lex.IsLetter(byte(r)) && !lex.IsDigit(byte(r)) })
	words = slices.DeleteFunc(words, func(w string) bool {
		isDateWord := lexicon().lookUp(w).kind > word
		return isDateWord || lex.HasDigit(w) || len(w) < len("jo")
	})
	return slices.DeleteFunc(cue.Topics(strings.Join(words, " ")), func(topic string) bool {
		return slices.Contains(commonTopics(), topic)
	})
}

var commonTopics = sync.OnceValue(func() []string {
	return cue.Topics("appointment appt meeting booking booked reservation reserved event visit session slot invitation invite " +
		"confirmation confirm confirmed reminder remind upcoming scheduled schedule details update updated change changed " +
		"see look forward seeing soon forget friendly quick just time date set place take start starts begin am pm re fw fwd " +
		"dear hi hello mr mrs ms dr noreply reply no com org net example first ref reference number")
})

var (
	commonKorean = phrases{list: "예약|확정|안내|알림|일정|확인|완료|리마인드|되었습니다|됐습니다|드립니다|입니다|있습니다|합니다|" +
		"오전|오후|내일|오늘|모레|요일|고객님|web발신|예정"}
	booked = phrases{list: "confirm*|is booked|are booked|'re booked|you booked|have booked|'ve booked|your booking|your reservation|" +
		"your appointment|your ticket*|your e-ticket*|your order|your flight|your registration|you're registered|you are registered|" +
		"have registered|'ve registered|for registering|for signing up|for booking|you're going|you are going|you're signed up|" +
		"you're all set|has been scheduled|is scheduled|" +
		"확정|예약 완료|예약이 완료|예매|등록 완료|등록이 완료|신청 완료|신청이 완료"}
	appointments = phrases{list: "appointment*|appt|reservation|booking|visit|table for|예약|진료"}
	advertises   = phrases{list: "register now|register today|register here|register for|register at|sign up|book now|book your|" +
		"buy tickets|get tickets|get your ticket*|on sale|save your|reserve your|secure your|claim your|join our|join us|" +
		"don't miss|webinar*|unsubscribe|early bird|early-bird|discount*|limited|spots|" +
		"광고|사전 등록|사전등록|신청하세요|할인"}
	reminding = phrases{list: "remind*|don't forget|do not forget|see you|seeing you|upcoming|coming up|notification|check in|" +
		"check-in|starts in|is tomorrow|is today|your home|your flat|your apartment|your property|" +
		"알림|안내|리마인드|잊지"}
	routineAsks = phrases{list: "arriv*|bring|early|on time|do not reply|don't reply|cancel*|reschedul*|rearrange|any question*|" +
		"if you can't|if you cannot|unable to|if you need|if anything|running late|park*|allow|remember|note that|please note|" +
		"unsubscribe|contact us|call us|see you|to calendar|your calendar|directions|" +
		"도착|지참|취소|변경|문의|주차|늦지"}
	preparations = phrases{list: "check in now|check in online|check in for|complete|fill|sign the|sign and|pay|upload|submit|send|" +
		"print|read the|choose|confirm your"}
	owners = phrases{list: "my|his|her|their|i have|i've got|i'm at|i am at|i'll be at|he has|she has|he's got|she's got|제|저는|내가"}
	// together bring the reader in.
	together       = phrases{list: "you|your|we|us|our|같이|함께"}
	personalEvents = phrases{list: "appointment|appt|dentist*|doctor*|check-up|checkup|flight|operation|surgery|scan|exam|" +
		"driving test|haircut|physio*|hospital|interview|train|" +
		"병원|치과|진료|검진|비행기"}
)
