package agenda_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	thursday = "DTSTART:20270114T100000Z"
	weekly   = thursday + " RRULE:FREQ=WEEKLY"
)

func request(id int, events ...string) letter {
	return letter{id: id, subject: "Invitation", calendar: invitation("REQUEST", events...)}
}

func cancellation(id int, event string) letter {
	return letter{id: id, subject: "Cancelled", calendar: invitation("CANCEL", event)}
}

func (l letter) with(change func(*letter)) letter {
	change(&l)
	return l
}

func TestInvitations(t *testing.T) {
	first := request(1, thursday)
	moved := request(2, "DTSTART:20270115T140000Z SEQUENCE:1")
	fromTom := func(l *letter) { l.from = "Tom <tom@acme.example>" }
	myAnswer := func(id int, status string) letter {
		return letter{id: id, isMine: true, calendar: invitation("REPLY", thursday+" ATTENDEE;PARTSTAT="+status+":mailto:sam@studio.example")}
	}
	file := func(text string) letter {
		return letter{id: 1, subject: "Spring", text: text, calendar: invitation("PUBLISH", thursday, "UID:u2 DTSTART:20270120T100000Z")}
	}
	tell(t, []story{
		{name: "a move", letters: []letter{first, moved}, anyOrder: true, told: "clear_event event_moved", entries: "0115T140000Z"},
		{name: "a cancellation", letters: []letter{first, cancellation(2, "SEQUENCE:1")}, anyOrder: true, told: "clear_event event_cancelled"},
		{name: "the stamp decides a tie", anyOrder: true, told: "clear_event", entries: "0114T100000Z",
			letters: []letter{request(1, thursday+" DTSTAMP:20270110T000000Z"), request(2, "DTSTART:20270115T140000Z DTSTAMP:20270109T000000Z")}},
		{name: "a new link is no news", told: "clear_event", entries: "0114T100000Z",
			letters: []letter{first, request(2, thursday+" SEQUENCE:1 URL:https://meet.example/1")}},
		{name: "a new room is", told: "clear_event event_moved", entries: "0114T100000Z",
			letters: []letter{request(1, thursday+" LOCATION:A"), request(2, thursday+" SEQUENCE:1 LOCATION:B")}},
		{name: "an update is the first word", letters: []letter{moved}, told: "clear_event", entries: "0115T140000Z"},
		{name: "two at one hour", told: "clear_event clear_event", entries: "0114T100000Z 0114T100000Z",
			letters: []letter{first, request(2, thursday+" UID:u2 SUMMARY:Interview")}},
		{name: "a guest cannot move it", letters: []letter{first, moved.with(fromTom)}, told: "clear_event calendar_unchanged", entries: "0114T100000Z"},
		{name: "a guest's copy", letters: []letter{first, request(2, thursday).with(fromTom)}, told: "clear_event", entries: "0114T100000Z"},
		{name: "a guest's cancellation keeps nothing out", told: "?", entries: "0114T100000Z", anyOrder: true,
			letters: []letter{cancellation(1, "SEQUENCE:9").with(fromTom), request(2, thursday)}},
		{name: "answers", told: "?", letters: []letter{
			{id: 1, calendar: invitation("REPLY", thursday)}, {id: 2, calendar: invitation("DECLINECOUNTER", thursday)},
		}},
		{name: "I decline", letters: []letter{first, myAnswer(2, "DECLINED")}, anyOrder: true, told: "clear_event"},
		{name: "I accept after all", told: "clear_event", entries: "0114T100000Z",
			letters: []letter{first, myAnswer(2, "DECLINED"), myAnswer(3, "ACCEPTED")}},
		{name: "whole days", letters: []letter{request(1, "DTSTART;VALUE=DATE:20270204 DTEND;VALUE=DATE:20270206")}, told: "clear_event", entries: "0204"},
		{name: "one occurrence is off", anyOrder: true, told: "clear_event event_cancelled", entries: "0114T100000Z~FREQ=WEEKLY~not:0121T100000Z",
			letters: []letter{request(1, weekly), cancellation(2, "RECURRENCE-ID:20270121T100000Z SEQUENCE:1")}},
		{name: "one occurrence moves", anyOrder: true, told: "clear_event event_moved",
			entries: "0114T100000Z~FREQ=WEEKLY 0122T090000Z~for:0121T100000Z",
			letters: []letter{request(1, weekly), request(2, "RECURRENCE-ID:20270121T100000Z DTSTART:20270122T090000Z SEQUENCE:1")}},
		{name: "the rest is off", anyOrder: true, told: "clear_event event_moved", entries: "0114T100000Z~FREQ=WEEKLY;UNTIL=20270128T095959Z",
			letters: []letter{request(1, weekly+";COUNT=9"), cancellation(2, "RECURRENCE-ID;RANGE=THISANDFUTURE:20270128T100000Z SEQUENCE:1")}},
		{name: "a series began long ago", told: "clear_event", entries: "20261001T100000Z~FREQ=WEEKLY",
			letters: []letter{request(1, "DTSTART:20261001T100000Z RRULE:FREQ=WEEKLY")}},
		{name: "a series is over", told: "needs_action", letters: []letter{request(1, "DTSTART:20261001T100000Z RRULE:FREQ=WEEKLY;COUNT=3")}},
		{name: "tickets for two days", letters: []letter{file("Your tickets are attached.")}, told: "clear_event", entries: "0114T100000Z 0120T100000Z"},
		{name: "an advert's file", letters: []letter{file("Join our free webinar. Register now!")}, told: "?"},
		{name: "spam", letters: []letter{first.with(func(l *letter) { l.headers = "X-Spam-Flag: YES\n" })}, told: "?"},
		{name: "a stranger's pitch", letters: []letter{request(1, thursday+" SUMMARY:Grow~your~revenue:~a~quick~demo")}, told: "?"},
		{name: "the words disagree", told: "needs_action",
			letters: []letter{first.with(func(l *letter) { l.text = "The review is confirmed for 14 January at 4pm." })}},
		{name: "the organiser cancels in words", told: "clear_event event_cancelled",
			letters: []letter{first, {id: 2, subject: "Budget", text: "Sorry all, Thursday's budget meeting is cancelled."}}},
	})
}

func flight(status, from, to, departs, guest string) string {
	return fmt.Sprintf(`{"@context":"http://schema.org","@type":"FlightReservation","reservationNumber":"RXJ34P",
		"reservationStatus":"http://schema.org/Reservation%s","underName":{"@type":"Person","name":%q}
		"reservationFor":{"@type":"Flight","departureAirport":{"iataCode":%q},"arrivalAirport":{"iataCode":%q},"departureTime":%q}}`,
		status, guest, from, to, departs)
}

func booking(id int, text string, items ...string) letter {
	script := `<script type="application/ld+json">[` + strings.Join(items, ",") + `]</script>`
	return letter{id: id, from: "Skyway <trips@skyway.example>", subject: "Your trip", text: text, html: script}
}

func TestBookings(t *testing.T) {
	out := flight("Confirmed", "JFK", "SFO", "2027-01-24T08:15:00-05:00", "OKORO/SAMUEL MR")
	back := flight("Confirmed", "SFO", "JFK", "2027-01-29T13:05:00-08:00", "Sam Okoro")
	trip := booking(1, "Thanks!", out, back, strings.Replace(out, "SAMUEL", "ADA", 1))
	const hotel = `<div itemscope itemtype="http://schema.org/LodgingReservation" style="display:none">
		<meta itemprop="reservationNumber" content="77"><link itemprop="reservationStatus" href="http://schema.org/%s">
		<div itemprop="reservationFor" itemscope itemtype="http://schema.org/LodgingBusiness"><b itemprop="name">Hotel <i>Marlow</i></b></div>
		<meta itemprop="checkinDate" content="2027-01-24"><time itemprop="checkoutDate" datetime="2027-01-29">Friday</time></div>`
	stay := func(id int, status string) letter {
		return letter{id: id, subject: "Hello", html: fmt.Sprintf(hotel, status)}
	}
	const both = "0124T131500Z 0129T210500Z"
	tell(t, []story{
		{name: "two legs and two travellers", letters: []letter{trip}, told: "clear_event", entries: both},
		{name: "one leg moves", anyOrder: true, told: "clear_event event_moved", entries: "0124T114500Z 0129T210500Z",
			letters: []letter{trip, booking(2, "Now 6:45 AM.", strings.Replace(out, "08:15", "06:45", 1))}},
		{name: "one leg is cancelled", anyOrder: true, told: "clear_event event_cancelled", entries: "0124T131500Z",
			letters: []letter{trip, booking(2, "Sorry.", strings.Replace(back, "Confirmed", "Cancelled", 1))}},
		{name: "all is cancelled by number", anyOrder: true, told: "clear_event event_cancelled",
			letters: []letter{trip, booking(2, "Sorry.", flight("Cancelled", "", "", "", ""))}},
		{name: "a reminder", letters: []letter{trip, booking(2, "Nearly time!", out)}, told: "clear_event", entries: both},
		{name: "a call to check in", told: "clear_event new_ask", entries: both,
			letters: []letter{trip, booking(2, "Check in now.", out), booking(3, "Check in now.", out)}},
		{name: "a reminder in words", told: "clear_event", entries: both,
			letters: []letter{trip, booking(2, "Reminder: your flight RXJ34P is confirmed for 29 January at 1:05 PM.")}},
		{name: "somebody else's", letters: []letter{booking(1, "Thanks!", strings.Replace(back, "Sam", "Ada", 1))}, told: "needs_action"},
		{name: "the words disagree", letters: []letter{booking(1, "You leave on 24 January at 9:15 PM.", out)}, told: "needs_action"},
		{name: "microdata", letters: []letter{stay(1, "Confirmed")}, told: "clear_event", entries: "0124"},
		{name: "microdata cancelled", letters: []letter{stay(1, "Confirmed"), stay(2, "Cancelled")}, anyOrder: true, told: "clear_event event_cancelled"},
		{name: "only held", letters: []letter{stay(1, "ReservationPending")}, told: "needs_action"},
	})
}

func TestAnInvoiceGivesTheDueDate(t *testing.T) {
	for status, want := range map[string]string{"PaymentDue": "2027-02-01", "PaymentComplete": ""} {
		invoice := `{"@context":"https://schema.org","@type":"Invoice","paymentDueDate":"2027-02-01T00:00:00-05:00","paymentStatus":"` + status + `"}`
		if got := booking(1, "Your statement is ready.", invoice).record(t).Verdict.Due; got != want {
			t.Errorf("%s: due %q, want %q", status, got, want)
		}
	}
}

func TestAnEntryHasTheWholeEvent(t *testing.T) {
	w := newWorld(t)
	w.receive(request(1, thursday+` LOCATION:Room~4 DESCRIPTION:Join:~<https://meet.example/abc>\nThanks`))
	for _, want := range []string{"UID:u1\r", "LOCATION:Room 4\r", "URL:https://meet.example/abc\r", "dan@acme.example"} {
		if !strings.Contains(w.text(), want) {
			t.Errorf("no %q in:\n%s", want, w.text())
		}
	}
}
