package agenda_test

import (
	"testing"

	"github.com/judge/judge/lib/triage"
)

func TestMovesAndCancellationsInProse(t *testing.T) {
	const desk = "Elm Street Dental <desk@elm.example>"
	confirmed := letter{id: 1, from: desk, subject: "Appointment confirmation", category: triage.Appointment,
		text: "Your appointment with Dr Osei is confirmed for Thursday 14 January at 3:30pm."}
	const kept = "0114T153000Z"
	var stories []story
	for text, entries := range map[string]string{
		"We have moved your appointment to Tuesday 19 January at 4pm.":                                "0119T160000Z",
		"Your appointment has been rescheduled.\nNew date: 19 January\nNew time: 16:00":               "0119T160000Z",
		"Your appointment was moved from Thursday 14 January to Friday 15 January at 9am.":            "0115T090000Z",
		"He had to push it to Friday, same time. Sorry.":                                              "0115T153000Z",
		"I've shifted us to 5 instead.":                                                               "",
		"Our rota has changed, so we've moved you to Friday 15th at 4.":                               "0115T160000Z",
		"Dr Osei is not in on 14 Jan. We have moved your appointment to 2 March. It starts at 16:20.": "0302T162000Z",
		"Your appointment on Thursday, January 28, with Dr. Osei, has been cancelled.":                kept,
		"We have cancelled your appointment with Dr Osei on 28 January.":                              kept,
		"We have moved your appointment on 28 January to 29 January at 4pm.":                          kept,
		"Due to illness, your appointment has been cancelled, sorry.":                                 "",
		"Your appointment is now at 5pm.":                                                             "0114T170000Z",
		"예약이 1월 19일 오후 4시로 변경되었습니다.":                                                                  "0119T160000Z",
		"We have moved your appointment to next week.":                                                "",
		"The appointment shifts to Friday 15th at 4pm.":                                               "0115T160000Z",
		"The appointment moves to Room 4.":                                                            kept,
		"Dr Osei's shifts now end on Friday 15th at 4pm.":                                             kept,
		"Your appointment is now Friday 15 January, still 3:30pm.":                                    "0115T153000Z",
		"We had to move it to Friday.":                                                                "",
		"Unfortunately we have to cancel your appointment on 14 January.":                             "",
		"Really sorry, but Thursday is off.":                                                          "",
		"Could we move it to Friday at 4pm?":                                                          kept,
		"We may have to cancel.":                                                                      kept,
		"Your appointment has not been cancelled.":                                                    kept,
		"If your appointment is cancelled, we will call you.":                                         kept,
		"Your appointment on 28 January has been cancelled.":                                          kept,
		"The appointment has moved to Room 4.":                                                        kept,
		"The payment deadline has moved to Friday at 5pm.":                                            kept,
		"My train was cancelled, so I'll be a little late.":                                           kept,
	} {
		reply := letter{id: 2, answers: 1, from: desk, subject: "Re: Appointment confirmation", text: text}
		stories = append(stories, story{name: text, letters: []letter{confirmed, reply}, told: "?", entries: entries, anyOrder: entries != kept})
	}
	later := func(from, text string) []letter {
		return []letter{confirmed, {id: 2, from: from, subject: "Reminder", text: text, category: triage.Appointment}}
	}
	const reminder = "This is a reminder of your appointment with Dr Osei on Thursday 14 January at 3:30pm. "
	tell(t, append(stories, []story{
		{name: "a move outside the thread", told: "clear_event event_moved", entries: "0119T160000Z",
			letters: later(desk, "Dr Osei is away on 14 January. We have moved your appointment to 19 January at 4pm.")},
		{name: "a move in other words", told: "clear_event event_moved", entries: "0119T160000Z", letters: []letter{confirmed,
			{id: 2, from: desk, category: triage.EventChange, text: "Dr Osei can't do Thursday. He will see you on 19 January at 4pm."}}},
		{name: "a confirmation after a cancellation", told: "clear_event event_cancelled clear_event", entries: kept, letters: []letter{confirmed,
			{id: 2, from: desk, text: "Your appointment on 14 January has been cancelled."}, confirmed.with(func(l *letter) { l.id = 3; l.subject = "Hello" })}},
		{name: "a guest's regrets", told: "?", entries: kept,
			letters: []letter{confirmed, {id: 2, answers: 1, subject: "Re: Appointment confirmation", text: "I can't make Thursday."}}},
		{name: "a reminder from elsewhere", told: "clear_event", entries: kept,
			letters: later("remind@ping.example", reminder+"Please arrive early and bring your card.")},
		{name: "a reminder that asks", told: "clear_event new_ask", entries: kept,
			letters: later(desk, reminder+"Please fill in the consent form before you come.")},
		{name: "another event at that hour", told: "clear_event clear_event", entries: kept + " " + kept, letters: []letter{
			{id: 1, subject: "Budget review", text: "The budget review is confirmed for 14 January at 3:30pm.", category: triage.Appointment},
			{id: 2, subject: "Interview with Jo", text: "The interview is confirmed for 14 January at 3:30pm.", category: triage.Appointment},
		}},
		{name: "a reminder with an errand", told: "clear_event new_ask", entries: kept,
			letters: later(desk, reminder+"Complete your medical history online.")},
		{name: "a service's visit", told: "clear_event", entries: kept, letters: []letter{{id: 1, from: "no-reply@lets.example", subject: "Inspection",
			text: "An inspection of your home will take place on Thursday 14 January at 3:30pm."}}},
		{name: "an advert", told: "?", letters: []letter{{id: 1, headers: "List-Unsubscribe: <mailto:off@acme.example>\n",
			text: "The Lanterns play on Saturday 6 March at 8pm.", category: triage.Appointment}}},
		{name: "the sender's own appointment", told: "?",
			letters: []letter{{id: 1, text: "My dentist appointment is confirmed for 14 January at 3:30pm.", category: triage.Appointment}}},
	}...))
}

func TestAgreements(t *testing.T) {
	// thread takes turns, beginning with me or with the other side.
	thread := func(iBegin bool, texts ...string) (letters []letter) {
		for i, text := range texts {
			l := letter{id: i + 1, answers: i, subject: "Coffee", text: text, isMine: iBegin == (i%2 == 0)}
			if i > 0 {
				l.subject = "Re: Coffee"
			}
			letters = append(letters, l)
		}
		return letters
	}
	const offer = "Are you free on Thursday at 3pm?"
	const agreed = "0114T150000Z"
	stories := []story{
		{name: "they confirm", letters: thread(true, offer, "Perfect, see you then!"), entries: agreed},
		{name: "I confirm", letters: thread(false, offer, "Yes, that works."), entries: agreed},
		{name: "I confirm for two", letters: thread(false, offer, "We'll be there."), entries: agreed},
		{name: "I pick one", letters: thread(false, "I could do Thursday at 3pm or Friday at 10am.", "Friday works for me."), entries: "0115T100000Z"},
		{name: "I pick none", letters: thread(false, "I could do Thursday at 3pm or Friday at 10am.", "Sounds good.")},
		{name: "I decline", letters: thread(false, offer, "Great idea, but I can't that day.")},
		{name: "I put it off", letters: thread(false, offer, "OK, let me check and get back to you.")},
		{name: "it is cancelled later", letters: thread(false, offer, "Yes, that works.", "Sorry, I have to cancel.")},
		{name: "I cancel later", letters: thread(true, offer, "Perfect!", "Sorry, I can't make Thursday after all.")},
		{name: "we agree on a move", entries: "0115T160000Z",
			letters: thread(false, offer, "Yes, that works.", "Could we move it to Friday at 4pm?", "Sure, see you then.")},
		{name: "an errand", letters: []letter{
			{id: 1, subject: "Report", text: "Can you send the report on Thursday at 3pm?"},
			{id: 2, answers: 1, isMine: true, subject: "Re: Report", text: "Sure."},
		}},
		{name: "my offer is only quoted", entries: agreed, letters: []letter{{id: 2, answers: 1, subject: "Re: Coffee",
			text: "Perfect, see you then!\n\nOn Mon, Jan 11, 2027 at 04:00 AM Sam Okoro wrote:\n> Let's do Thursday 14 January 2027 at 3pm."}}},
	}
	for i := range stories {
		stories[i].told = "?"
		stories[i].anyOrder = true
	}
	tell(t, stories)
}

func TestAYesIsToldWithItsTime(t *testing.T) {
	w := newWorld(t)
	w.receive(
		letter{id: 1, isMine: true, subject: "Coffee", text: "Are you free on Thursday at 3pm?"},
		letter{id: 2, answers: 1, subject: "Re: Coffee", text: "Perfect, see you then!"},
	)
	if o := w.lastTold.Verdict.Event; o == nil || o.Date != "2027-01-14" || o.Time != "15:00" {
		t.Errorf("got %+v", o)
	}
}
