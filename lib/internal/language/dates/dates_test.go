package dates

import (
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

// wednesday is when most of these messages arrive: 6 January 2027, 09:00 UTC.
var wednesday = time.Date(2027, 1, 6, 9, 0, 0, 0, time.UTC)

// show writes an occasion as the tables do. A ? marks one that is not clear.
func show(o *triage.Occasion) string {
	if o == nil {
		return "none"
	}
	s := strings.TrimSpace(strings.TrimPrefix(o.Date, "2027-") + " " + o.Time)
	if !o.End.IsZero() {
		s += o.End.Format("-15:04")
	}
	if offsetOf(o.Start) != 0 {
		s += o.Start.Format(" -07:00")
	}
	if !o.Clear {
		s += " ?"
	}
	return s
}

func find(text string) *triage.Occasion {
	return Find(&triage.Message{Text: text, ReceivedAt: wednesday}, text, time.UTC)
}

// checkTable runs lines of "text => occasion". A lone ? accepts any occasion
// that is not clear.
func checkTable(t *testing.T, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		// Each holds too as Windows, HTML mail and typists would have it.
		for _, form := range [][]string{{`\n`, "\n"}, {`\n`, "\r\n", " ", "\u00a0"}, {`\n`, "\n", " ", "  "}} {
			text := strings.NewReplacer(form...).Replace(text)
			if got := show(find(text)); got != want && (want != "?" || !strings.HasSuffix(got, "?")) {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestDays(t *testing.T) {
	checkTable(t, `
		Your check-up is confirmed for 14 Jan at 3:30pm. => 01-14 15:30
		See you Thursday, January 14th, 2027 at 10 a.m. => 01-14 10:00
		Booked: Thu. Jan. 14 @ 2 P.M. Bring ID. => 01-14 14:00
		Booked for the 14th of January, 14:05 => 01-14 14:05
		Booked for January twenty-first at noon => 01-21 12:00
		Booked for Monday the twenty fifth six pm => 01-25 18:00
		Slot: 2027-01-14 08:15 => 01-14 08:15
		Slot: 2027-01-14T08:15:00+09:00 => 01-14 08:15 +09:00
		Slot: 2027-01-14T08:15:00-05:00 => 01-14 08:15 -05:00
		Slot: 14/01/2027 9:20am => 01-14 09:20
		Slot: 1/14/27 9:20am => 01-14 09:20
		Slot: 14.01.2027, 16:45 => 01-14 16:45
		Slot: 14-Jan-27 16:45 => 01-14 16:45
		Slot: Tue 1/12 at 11:00 AM => 01-12 11:00
		Slot: Tue 12/1 at 11:00 AM => 01-12 11:00
		Dentist tomorrow at 4pm => 01-07 16:00
		Dentist the day after tomorrow at 4pm => 01-08 16:00
		Dentist tomorrow (Thursday 7 Jan) at 4pm => 01-07 16:00
		Dentist this Friday at 4pm => 01-08 16:00
		Dentist on Monday at 4pm => 01-11 16:00
		Dentist next Monday at 4pm => 01-11 16:00
		Dentist Friday next week at 4pm => 01-15 16:00
		Dentist next week on Friday at 4pm => 01-15 16:00
		Dentist in two weeks at 4pm => 01-20 16:00
		Dentist a week from Friday at 4pm => 01-15 16:00
		Dentist Monday, two weeks from now, at 4pm => 01-18 16:00
		Dentist on the 3rd at 4pm => 02-03 16:00
		Dentist on the 3rd of next month at 4pm => 02-03 16:00
		Book club is the first Thursday in Feb, 8pm => 02-04 20:00
		We will see you on Christmas Eve => 12-24 ?
		The wedding is on May 8 at 2pm => 05-08 14:00
		The wedding is on 8 May at 2pm => 05-08 14:00
		The report is due on 29 February => 2028-02-29 ?
		Dinner on 5 February next year at 7pm => 2028-02-05 19:00
		Dinner on Feb 5 '28 at 7pm => 2028-02-05 19:00
		Rent is due Friday => 01-08 ?
		Date: 14 January 2027\nTime: 09:45\nPlace: 12 Castle Street => 01-14 09:45
		We look forward to welcoming you and your guests on Thursday, January\n14 at 6:30 pm in the hall. => 01-14 18:30
		Dentist on 14 Jan at ３：３０pm => 01-14 15:30`)
}

func TestTimes(t *testing.T) {
	checkTable(t, `
		lunch tomorrow at 1 => 01-07 13:00
		see you Thursday at 7 for dinner => 01-07 19:00
		breakfast Friday at 7 => 01-08 07:00
		interview Friday at 9 => 01-08 09:00
		Friday at 10 it is => 01-08 10:00
		tonight at 8 => 01-06 20:00
		viewing is at 6.30 this evening => 01-06 18:30
		tomorrow morning at 7 => 01-07 07:00
		Friday at 7 in the morning => 01-08 07:00
		Friday at half past two => 01-08 14:30
		Friday at a quarter to 3 => 01-08 14:45
		Friday at a quarter to 1 => 01-08 12:45
		Friday at five-thirty pm => 01-08 17:30
		Friday, 3 o'clock => 01-08 15:00
		Friday 12.30 at the dumpling place => 01-08 12:30
		Friday 0730 in the theatre => 01-08 07:30
		Friday 14h30 => 01-08 14:30
		Friday 12:15am => 01-08 00:15
		Friday 12am => 01-08 00:00 ?
		Friday 12pm => 01-08 12:00
		3pm on Friday => 01-08 15:00
		Friday 2-3pm => 01-08 14:00-15:00
		Friday 11–1pm => 01-08 11:00-13:00
		Friday 9.30-10.30am => 01-08 09:30-10:30
		Friday from 10:00 to 2:30 => 01-08 10:00-14:30
		Friday between 10am and noon => 01-08 10:00-12:00
		Friday 10pm - 2am => 01-08 22:00-02:00
		14 Jan 2-4pm => 01-14 14:00-16:00
		Jan 14 - 3pm => 01-14 15:00
		Jan 14 - 15:00 => 01-14 15:00
		Friday at 3pm for 45 minutes => 01-08 15:00-15:45
		Come on Friday morning. We start at 8. => 01-08 08:00
		We set up on Friday morning. The call is at 3. => 01-08 15:00
		jabs are booked, 19th at 9.50 => 01-19 09:50
		the vet is nine fifteen tomorrow => 01-07 09:15
		handover Friday 10 sharp => 01-08 10:00
		Monday 11, the sofa corner => 01-11 11:00 ?
		Friday at 7 => 01-08 19:00 ?
		flight on Friday at 5:40 => 01-08 17:40 ?
		Friday at midnight => 01-09 00:00 ?
		starting in 2 hours => 01-06 11:00 ?
		Wednesday at 8am => 01-13 08:00 ?`)
}

func TestIncidentalExtrasStayClear(t *testing.T) {
	checkTable(t, `
		Your scan is on 14 Jan at 3pm. Please arrive 10 minutes early. Reply C to confirm. => 01-14 15:00
		Your scan is on 14 Jan at 3pm. Call 555-010-1234 or 020 7946 0958 to reschedule. => 01-14 15:00
		Your scan is on 14 Jan at 3pm, call us if you can't come. Questions? Ask. => 01-14 15:00
		Your scan is on 14 Jan at 3pm. It must be cancelled 24 hours ahead. => 01-14 15:00
		Order #12-03-27 ($12.30) is booked for fitting on 14 Jan at 3pm => 01-14 15:00
		Seminar on 14 Jan at 3pm in Room 4.30 => 01-14 15:00
		Seminar on 14 Jan, Room 4.30, at 3pm => 01-14 15:00
		Viewing on 14 Jan at 3pm at 12 Main Street => 01-14 15:00
		Seminar on 14 Jan at 3pm on the 3rd floor => 01-14 15:00
		Seminar on 14 Jan at 3pm with the ICT team => 01-14 15:00
		Table for 4 on Friday at 7:30pm => 01-08 19:30
		Our 1:1 is on Friday at 3pm: https://meet.example/2027/03/04?pwd=1 => 01-08 15:00
		Party on 23 Jan at 8pm. RSVP by 15 Jan. => 01-23 20:00
		Your scan is on 14 Jan at 3pm. Please arrive by 2:45pm. => 01-14 15:00
		Your scan is on 14 Jan at 3pm. We are open Mon-Fri 9am-5pm. => 01-14 15:00
		Your scan is on 14 Jan at 3pm. See you Thursday! => 01-14 15:00
		Thanks for coming yesterday. The next session is on Friday at 3pm. => 01-08 15:00
		Thanks for booking today. You are in on Friday at 3pm. => 01-08 15:00
		Your visit was booked for 14 Jan at 3pm. => 01-14 15:00
		You may park outside on Friday at 3pm => 01-08 15:00`)
}

func TestNotClear(t *testing.T) {
	checkTable(t, `
		Lunch on Friday at 1? => 01-08 13:00 ?
		How about Friday at 3pm => ?
		Friday at 3pm. Does that work? => ?
		Friday at 3pm, let me know if that works => ?
		Maybe Friday at 3pm => ?
		I've pencilled in Friday at 3pm => ?
		Friday at 3pm (TBC) => ?
		Tuesday or Wednesday at 3pm => ?
		Friday at 3 or 4 => ?
		Friday at 3pm or later => ?
		Friday after 3pm => ?
		12 or 13 January at 3pm => ?
		Jan 12 & 13 at 3pm => ?
		Jan 12-14, from 3pm => ?
		Friday at 3pm and Monday at 4pm => ?
		Friday: Ann at 10am, Bo at 11am => ?
		Booked for 03/04 at 3pm => 03-04 15:00 ?
		Booked for 03/04/2027 at 3pm => ?
		Booked for Friday 14 January at 3pm => 01-14 15:00 ?
		Booked for tomorrow, Friday, at 3pm => ?
		Booked for next Friday at 3pm => 01-15 15:00 ?
		Booked for Wednesday at 3pm => 01-06 15:00 ?
		I'm in town next week. Lunch on Friday at 1. => ?
		The March session is on the 12th at 3pm => ?
		Friday after next at 3pm => ?
		Yoga every Friday at 6pm => ?
		Yoga on Fridays at 6pm => ?
		Fridays at 9:15 are his, from the 15th => ?
		I need to move you from 2 to 2.45 on Friday => ?
		the night before 14 Jan at 7pm => ?
		the Friday before Easter at 3pm => ?
		Good Friday at 3pm => ?
		the second Tuesday at 3pm => ?
		Friday the following week at 3pm => ?
		3 days later at 3pm => ?
		14 Jan 28 at 3pm => ?
		Friday at 10 to 3 => ?
		Friday at 3,30pm => ?
		Friday at three oh five => ?
		Friday at 3pm doesn't work => ?
		Let's do Friday at 3pm => ?
		Weekly sync, Friday 3pm => ?
		Friday's 3pm call is cancelled => ?
		Friday at 3pm is off, sorry => ?
		I can't make Friday at 3pm => ?
		I'm away Friday until 3pm => ?
		Friday at 3pm. Sorry, make that 4. => ?
		Moved from Thursday 2pm to Friday 3pm => 01-08 15:00 ?
		The lesson is on Friday, with feedback at 3.40 => 01-08 ?
		The party is on Saturday. RSVP by Friday 5pm. => 01-09 ?
		Send it by Friday. The call is at 3pm. => ?
		I'm at home today. The call is at 3pm. => ?
		Booked for today at 8am => 01-06 08:00 ?
		Booked for 30 February at 3pm => none`)
}

func TestThePastStaysPast(t *testing.T) {
	checkTable(t, `
		we met on 3 October at 2pm => 2026-10-03 14:00 ?
		we met on 3 June at 2pm => 2026-06-03 14:00 ?
		we met on 3 March at 2pm => 2026-03-03 14:00 ?
		Monday's meeting at 2pm => 01-04 14:00 ?
		Notes from Monday's meeting are attached => 01-04 ?
		The agenda for Monday's meeting is attached => 01-11 ?
		The call on Friday at 2pm was useful => 01-01 14:00 ?
		last Friday at 2pm => 01-01 14:00 ?
		yesterday at 2pm => 01-05 14:00 ?
		three days ago => 01-03 ?
		Check-up 20 December at 2pm => 2026-12-20 14:00 ?
		Check-up 14 January 2026 at 2pm => 2026-01-14 14:00 ?
		지난 금요일 오후 2시에 만났습니다 => 01-01 14:00 ?
		월요일 2시 회의 좋았어요 => 01-04 14:00 ?
		10월 3일 오후 2시에 뵈었습니다 => 2026-10-03 14:00 ?`)
}

func TestWordsThatAreNoDates(t *testing.T) {
	checkTable(t, `
		You may want 2 of these => none
		those 2 may need work => none
		May I have 5 minutes at 3pm => none
		I sat 3 exams => none
		We sat at 3 tables in the sun => none
		they march 10 miles => none
		Jan says the 3rd floor is shut => none
		add 1/2 cup and rate it 4.5/5, open 24/7 => none
		we won 3-1, update to v1.2.30 or 10.0.1.12 => none
		call 555-12-27 about the 2nd draft => none
		see you at 3pm => none
		제가 낼게요 => none
		하루 3회, 7일 동안 복용하세요 => none
		2박 3일 일정입니다 => none
		국내일정과 안내일정 => none`)
}

func TestKorean(t *testing.T) {
	checkTable(t, `
		내일 저녁 7시 반 => 01-07 19:30
		다음 주 화요일 14시 => 01-12 14:00
		담주 화욜 두시 회의 => 01-12 14:00
		다음 주 화 저녁 7시 연습입니다 => 01-12 19:00
		다다음 주 월요일 오전 열한 시 삼십분 => 01-18 11:30
		이번 주 금요일 정오에 뵙겠습니다 => 01-08 12:00
		모레 오후 3시 10분 전에 만나 => 01-08 14:50
		낼 아침 여섯시에 모여 => 01-07 06:00
		내일 모레 낮 1시 => 01-08 13:00
		오늘밤 10시 => 01-06 22:00
		1월 14일(목) 오후 2시에 찾아뵙겠습니다 => 01-14 14:00
		2027년 1월 14일 목요일 오전 10:30 예약이 확정되었습니다 => 01-14 10:30
		일시: 2027. 1. 14.(목) 14:00~15:30 => 01-14 14:00-15:30
		일시: 1. 14.(목) 09:30 => 01-14 09:30
		27.01.14 15:00 진료 예약 => 01-14 15:00
		3/4 15:00 진료 예약 => 03-04 15:00
		다음 달 5일 오후 2시부터 4시까지 => 02-05 14:00-16:00
		14일 오후 2~4시 방문 => 01-14 14:00-16:00
		2주 후 월요일 오전 10시 => 01-18 10:00
		이틀 뒤 오후 4시 => 01-08 16:00
		금요일 7시 회식으로 잡았어 => 01-08 19:00
		금요일 오후 3시, 2시간 예정, 문의 02-123-4567 => 01-08 15:00
		한국시간 14일 오후 5시 => 01-14 17:00 +09:00
		금요일 오후 3시 어때요 => ?
		금요일 오후 3시 괜찮으세요? => ?
		화요일이나 수요일 오후 3시 => ?
		금요일 3시나 4시 => ?
		매주 금요일 오후 3시 => ?
		1월 14일(금) 오후 2시 => ?
		금요일 오후 3시 회의는 취소되었습니다 => ?
		음력 1월 14일 오후 2시 => ?
		현지 시간 금요일 오후 3시 => ?
		내일 AM 7:30 예약 => 01-07 07:30
		내일 3시 오분에 봐요 => ?
		그 다음 주 금요일 3시 => ?
		금요일 3시는 안 됩니다 => ?
		금요일 8시에 봐 => ?
		2월 둘째 주 토요일 1시 => 02-13 13:00 ?`)
}

func TestNamedZones(t *testing.T) {
	checkTable(t, `
		Friday 3pm ET => 01-08 15:00 -05:00
		Friday 3 p.m. PST => 01-08 15:00 -08:00
		Friday 3pm (Pacific Time) => 01-08 15:00 -08:00
		Friday 2-3pm CET => 01-08 14:00-15:00 +01:00
		Friday 15:00 KST => 01-08 15:00 +09:00
		Friday 15:00 UTC+9 => 01-08 15:00 +09:00
		Friday 15:00 (GMT-03:30) => 01-08 15:00 -03:30
		Friday 15:00 Asia/Kolkata => 01-08 15:00 +05:30
		9 July 3pm London time => 07-09 15:00 +01:00
		Friday 3pm New York time => 01-08 15:00 -05:00
		Friday 3pm Bangkok time => 01-08 15:00 +07:00
		Friday 10:00 (Amsterdam) => 01-08 10:00 +01:00
		Friday 15:00 +0900 => 01-08 15:00 +09:00
		Friday 15:00 -0500 => 01-08 15:00 -05:00
		Friday 3pm Eastern over Zoom => 01-08 15:00 -05:00
		Friday 3pm in Lima time => 01-08 15:00 -05:00
		Friday 3pm. All times are Eastern. => 01-08 15:00 -05:00
		Friday 10am PT / 1pm ET => 01-08 10:00 -08:00
		Friday 3pm Central Library => 01-08 15:00
		Friday 10am PT / 2pm ET => ?
		Friday 3pm in Tokyo => 01-08 15:00 +09:00 ?
		Friday 3pm CT scan => 01-08 15:00 ?
		Friday 3pm IST => 01-08 15:00 +05:30 ?
		Friday 3pm CST => ?
		Friday 3pm NST => ?
		Friday 3pm Narnia time => ?
		9 July 3pm EST => 07-09 15:00 -04:00 ?
		14 March 2:30am ET => ?
		7 November 2027 1:30am ET => ?
		7 November 2027 2:30am ET => 11-07 02:30 -05:00`)
}

func TestZoneOfTheMessage(t *testing.T) {
	for _, c := range []struct{ text, received, user, want string }{
		{"Dentist tomorrow at 3pm", "2027-01-06T20:00:00Z", "Asia/Seoul", "01-08 15:00 +09:00"},
		{"Dentist tomorrow at 3pm", "2027-01-06T20:00:00-08:00", "Asia/Seoul", "01-07 15:00 -08:00"},
		{"Dentist 20 March at 3pm", "2027-03-01T09:00:00-05:00", "America/New_York", "03-20 15:00 -04:00"},
		{"Dentist 20 March at 3pm", "2027-03-01T09:00:00-05:00", "UTC", "03-20 15:00 -05:00"},
		{"Call Friday 3pm IST", "2027-01-06T09:00:00+05:30", "UTC", "01-08 15:00 +05:30"},
		{"Call Friday 3pm IST", "2027-01-06T09:00:00+02:00", "UTC", "01-08 15:00 +02:00"},
		{"Call Friday 3pm CST", "2027-01-06T09:00:00+08:00", "UTC", "01-08 15:00 +08:00"},
		{"Call Friday 3pm CST", "2027-01-06T09:00:00-06:00", "UTC", "01-08 15:00 -06:00"},
		{"Call 9 July 3pm EST", "2027-07-01T09:00:00-04:00", "UTC", "07-09 15:00 -04:00"},
		{"Call Friday 3pm your time", "2027-01-06T09:00:00-06:00", "Asia/Seoul", "01-08 15:00 +09:00"},
		{"Call tomorrow 9am KST", "2027-01-06T18:00:00-08:00", "UTC", "01-07 09:00 +09:00 ?"},
		{"Call today at 7", "2027-01-06T14:00:00Z", "UTC", "01-06 19:00"},
		{"다음 주 화요일 14시", "2027-01-10T14:00:00+09:00", "UTC", "01-12 14:00 +09:00 ?"},
	} {
		at, err := time.Parse(time.RFC3339, c.received)
		if err != nil {
			t.Fatal(err)
		}
		if got := show(Find(&triage.Message{ReceivedAt: at}, c.text, loadZone(c.user))); got != c.want {
			t.Errorf("%s, received %s in %s: got %s, want %s", c.text, c.received, c.user, got, c.want)
		}
	}
}

func TestUnknownTimeOfArrival(t *testing.T) {
	m := &triage.Message{ReceivedAt: wednesday, TimeAssumed: true}
	for text, want := range map[string]string{
		"Dentist tomorrow at 3pm":          "01-07 15:00 ?",
		"Dentist on Friday at 3pm":         "01-08 15:00 ?",
		"Dentist on the 14th at 3pm":       "01-14 15:00 ?",
		"Dentist on 14 Jan at 3pm":         "01-14 15:00",
		"Dentist tomorrow, 7 Jan, at 3pm":  "01-07 15:00",
		"Dentist tomorrow, 14 Jan, at 3pm": "01-14 15:00 ?",
	} {
		if got := show(Find(m, text, time.UTC)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSubjectsAndTitles(t *testing.T) {
	for _, c := range []struct{ subject, body, want, title string }{
		{"Re: Fwd: Check-up on 14 Jan", "See you on Thursday 14 January at 3pm.", "01-14 15:00", "Check-up on 14 Jan"},
		{"Invitation: Design review @ Thu 14 Jan 11am - 12pm (CET)", "", "01-14 11:00-12:00 +01:00", "Design review"},
		{"Dentist tomorrow", "It's at 3pm.", "01-07 15:00", "Dentist tomorrow"},
		{"Check-up on 14 Jan", "See you on 15 Jan at 3pm.", "01-15 15:00 ?", "Check-up on 14 Jan"},
		{"Re: Lunch Friday?", "Yes! See you Friday at 1.", "01-08 13:00", "Lunch Friday?"},
		{"Hi", "Lunch with Ana tomorrow at 1.", "01-07 13:00", "Lunch with Ana"},
		{"", "Your check-up is confirmed for 14 Jan at 3:30pm.", "01-14 15:30", "Your check-up is confirmed"},
		{"", "내일 오후 3시에 계약 미팅", "01-07 15:00", "계약 미팅"},
		{"", "Friday 3pm", "01-08 15:00", "Friday 3pm"},
		{strings.Repeat("긴 제목 ", 40), "Friday 3pm", "01-08 15:00", strings.Repeat("긴 제목 ", 11) + "긴…"},
	} {
		o := Find(&triage.Message{Subject: c.subject, ReceivedAt: wednesday}, c.body, time.UTC)
		if show(o) != c.want || o.Title != c.title {
			t.Errorf("%q, %q: got %s %+v, want %s %q", c.subject, c.body, show(o), o, c.want, c.title)
		}
	}
}

func TestInvitationWins(t *testing.T) {
	start := time.Date(2027, 1, 14, 6, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		in   triage.Invitation
		want string
	}{
		{triage.Invitation{Start: start, End: start.Add(time.Hour)}, "01-14 15:00-16:00 +09:00"},
		{triage.Invitation{Start: start.In(loadZone("Europe/Paris"))}, "01-14 07:00 +01:00"},
		{triage.Invitation{Start: start, AllDay: true}, "01-14 ?"},
		{triage.Invitation{Start: start, Recurring: true}, "01-14 15:00 +09:00 ?"},
		{triage.Invitation{Start: start, Tentative: true}, "01-14 15:00 +09:00 ?"},
		{triage.Invitation{Start: start, Cancelled: true}, "01-14 15:00 +09:00 ?"},
		{triage.Invitation{Start: start.AddDate(0, 0, -10)}, "01-04 15:00 +09:00 ?"},
	} {
		m := &triage.Message{Text: "Friday or Monday?", Invitation: &c.in, ReceivedAt: wednesday}
		seoul := loadZone("Asia/Seoul")
		found, checked := Find(m, m.Text, seoul), Check(m, Claim{Date: "2027-01-08", Time: "10:00"}, seoul)
		if show(found) != c.want || show(checked) != c.want {
			t.Errorf("%+v: found %s and checked %s, want %s", c.in, show(found), show(checked), c.want)
		}
	}
}

func TestWhatIsNotUnderstoodIsNotClear(t *testing.T) {
	checkTable(t, `
		Confirmed for 20 Jan at 2pm Ulaanbaatar time. => 01-20 14:00 +08:00
		Confirmed for 20 Jan at 2pm Western Indonesia Time. => 01-20 14:00 +07:00
		Confirmed for 20 Jan at 2pm (GMT-08:00) Pacific Time. => 01-20 14:00 -08:00
		Confirmed for 20 July at 2pm (GMT-08:00) Pacific Time. => ?
		Confirmed for 20 July at 2pm Mountain Standard Time - Phoenix. => ?
		Confirmed for 20 Jan at 2pm in Buenos Aires. => ?
		Confirmed for 20 Jan at 2pm Mexico time. => ?
		Confirmed for 20 Jan at 2pm (Cupertino). => ?
		Confirmed for 20 Jan at 2pm in Cupertino with the team. => ?
		Piano lesson on 20 Jan at 4pm: the teacher is ill, stay at home. => ?
		Confirmed for 20 Jan at 2pm WITA. => ?
		Confirmed for 20 Jan at 2pm in Reykjavik. => 01-20 14:00
		Confirmed for 20 Jan at 2pm in Madrid Room. => 01-20 14:00
		Confirmed for Thu Jan 13 11:00:00 UTC 2028. => 2028-01-13 11:00
		익주 목요일 오전 10시로 면접 일정이 확정되었습니다. => ?
		내일 오후 세 시 십오 분에 회의가 확정되었습니다. => ?
		He had to push it to Friday. => 01-08 ?`)
}
