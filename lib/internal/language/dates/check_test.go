package dates

import (
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

func TestCheck(t *testing.T) {
	const dentist = "Dentist on 14 Jan at 3pm."
	sure := func(date, clock, zone string) Claim {
		return Claim{Date: date, Time: clock, Zone: zone, Confirmed: true}
	}
	for name, c := range map[string]struct {
		text  string
		claim Claim
		want  string
	}{
		"borne out":            {dentist, sure("2027-01-14", "15:00", ""), "01-14 15:00 +07:00"},
		"another layout":       {dentist, sure(" 2027-01-14", "3:00 pm", "+07:00"), "01-14 15:00 +07:00"},
		"an end":               {dentist, Claim{Date: "2027-01-14", Time: "15:00", EndTime: "15:45", Confirmed: true}, "01-14 15:00-15:45 +07:00"},
		"an end before":        {dentist, Claim{Date: "2027-01-14", Time: "15:00", EndTime: "14:00", Confirmed: true}, "01-14 15:00 +07:00"},
		"not confirmed":        {dentist, Claim{Date: "2027-01-14", Time: "15:00"}, "01-14 15:00 +07:00 ?"},
		"no time":              {dentist, sure("2027-01-14", "soon", ""), "01-14 ?"},
		"no date":              {dentist, sure("", "15:00", ""), "none"},
		"impossible date":      {dentist, sure("2027-02-30", "15:00", ""), "none"},
		"another day":          {dentist, sure("2027-01-15", "15:00", ""), "01-15 15:00 +07:00 ?"},
		"another year":         {dentist, sure("2028-01-14", "15:00", ""), "2028-01-14 15:00 +07:00 ?"},
		"local labelled UTC":   {dentist, sure("2027-01-14", "15:00", "UTC"), "01-14 15:00 +07:00"},
		"converted to UTC":     {dentist, sure("2027-01-14", "08:00", "UTC"), "01-14 08:00 +07:00 ?"},
		"invented zone":        {dentist, sure("2027-01-14", "15:00", "Europe/Paris"), "01-14 15:00 +01:00 ?"},
		"unknown zone":         {dentist, sure("2027-01-14", "15:00", "Mars/Olympus"), "01-14 15:00 +07:00 ?"},
		"the text's zone wins": {"Call on 14 Jan at 3pm ET.", sure("2027-01-14", "15:00", "Asia/Seoul"), "01-14 15:00 -05:00"},
		"invented time":        {"Dentist on 14 Jan.", sure("2027-01-14", "09:00", ""), "01-14 09:00 +07:00 ?"},
		"the date as the hour": {"Dentist on 14 Jan.", sure("2027-01-14", "14:00", ""), "01-14 14:00 +07:00 ?"},
		"alternatives":         {"Tuesday or Wednesday at 3pm", sure("2027-01-12", "15:00", ""), "01-12 15:00 +07:00 ?"},
		"ambiguous digits":     {"Dentist on 03/04 at 3pm", sure("2027-03-04", "15:00", ""), "03-04 15:00 +07:00 ?"},
		"a question":           {"Dentist on 14 Jan at 3pm?", sure("2027-01-14", "15:00", ""), "01-14 15:00 +07:00 ?"},
		"past, rolled forward": {"We met on Monday at 3pm", sure("2027-01-11", "15:00", ""), "01-11 15:00 +07:00 ?"},
		"another language":     {"Termin morgen um 15 Uhr", sure("2027-01-07", "15:00", ""), "01-07 15:00 +07:00"},
		"not in that text":     {"Termin morgen um 15 Uhr", sure("2027-01-07", "08:00", ""), "01-07 08:00 +07:00 ?"},
	} {
		m := &triage.Message{Text: c.text, ReceivedAt: wednesday}
		if got := show(Check(m, c.claim, loadZone("Asia/Bangkok"))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCheckDistrustsTomorrowOfUnknownDay(t *testing.T) {
	for _, text := range []string{"Dentist tomorrow at 3pm", "Termin morgen um 15 Uhr"} {
		m := &triage.Message{Text: text, ReceivedAt: wednesday, TimeAssumed: true}
		o := Check(m, Claim{Title: " Dentist\r\nvisit ", Date: "2027-01-07", Time: "15:00", Confirmed: true}, time.UTC)
		if o.Clear || o.Title != "Dentist visit" {
			t.Errorf("%s: got %+v", text, o)
		}
	}
}
