package decider

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/internal/verdict/people"
	"github.com/judge/judge/lib/triage"
)

const (
	mira  = "Mira Holt <mira@fern.example>"
	ana   = "Ana Lind <ana@client.example>"
	tom   = "Tom Reed <tom@fern.example>"
	group = "gardeners@lists.example"
)

type headers = map[string]string

var (
	listHeaders = headers{"list-id": "Gardeners <gardeners.lists.example>", "list-post": "<mailto:" + group + ">"}
	bulkHeaders = headers{"list-unsubscribe": "yes", "precedence": "bulk"}
	campaign    = headers{"list-unsubscribe": "yes", "x-campaign-id": "yes"}
	contact     = people.Standing{Signs: triage.FromContact}
)

func newList(t *testing.T, rules []Rule, corrections ...lesson.Correction) *List {
	return list(t, Options{Me: []string{mira, "@mholt"}, VIP: []string{"gran@home.example"}, Rules: rules}, corrections...)
}

// outcome is what the user gets: dismiss, review, today or now.
func outcome(l *List, m triage.Message, standing people.Standing) (string, triage.Verdict) {
	m.ReceivedAt = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	m.Identify()
	r := triage.Record{Message: m}
	l.Decide(context.Background(), []*triage.Record{&r}, []people.Standing{standing})
	decision, _ := triage.ScheduleEN().Decide(r.Verdict, triage.Facts{})
	if decision == triage.Notify {
		return string(r.Verdict.Priority), r.Verdict
	}
	return string(decision), r.Verdict
}

func TestWhatTheEvidenceDecides(t *testing.T) {
	const ask = "Could you send me the seed list please?"
	const forge = "Forge <notifications@forge.example>"
	const service = "no-reply@service.example"
	tests := []struct {
		name     string
		m        triage.Message
		standing people.Standing
		// want lists the outcomes that will do, and sign one that the evidence must name.
		want, sign string
	}{
		{name: "my own", m: triage.Message{From: mira, To: ana, Text: "The build failed. " + ask}, want: "dismiss", sign: "from_me"},
		{name: "a forger of my name", m: triage.Message{From: "Mira Holt <x@else.example>", To: mira, Text: ask}, want: "today"},
		{name: "cron from my address", m: triage.Message{From: "mira@fern.example", To: mira, Subject: "Cron: sync", Text: "rsync: error 23, sync failed"}, want: "today"},
		{name: "a team's failure", m: triage.Message{From: "pager", Text: "@storage replication is broken on db-7"}, want: "today now"},

		{name: "list mail", m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: ask}, want: "dismiss", sign: "list"},
		{name: "a list without headers", m: triage.Message{From: ana, To: group, Subject: "[gardeners] Seeds", Text: ask}, want: "dismiss"},
		{name: "a list's failure", m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: "The build fails with an error on arm64."}, want: "dismiss"},
		{name: "list mail that names me", m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: "Mira, " + ask}, want: "today", sign: "names_me"},
		{name: "list mail that answers me", m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: ask},
			standing: people.Standing{Signs: triage.AnswersMe}, want: "today", sign: "answers_me"},
		{name: "an alert to my team's list", m: triage.Message{From: "alerts@fern.example", To: "oncall@fern.example", Headers: listHeaders,
			Text: "CRITICAL: the orders database is down"}, want: "now"},

		{name: "for Tom", m: triage.Message{From: ana, To: tom + ", " + mira, Cc: mira, Text: "Thanks Mira. Tom, can you confirm?"}, want: "dismiss", sign: "for_somebody_else"},
		{name: "for Tom, at the end", m: triage.Message{From: ana, To: tom + ", " + mira, Text: "Can you confirm the order, Tom?"}, want: "dismiss"},
		{name: "for Tom and me", m: triage.Message{From: ana, To: tom + ", " + mira, Cc: mira, Text: "Tom, please book it. Mira - the figure is yours. Can you send it?"}, want: "today"},
		{name: "for both", m: triage.Message{From: ana, To: tom + ", " + mira, Text: "Hi Tom, could you both sign this?"}, want: "today"},
		{name: "perhaps my nickname", m: triage.Message{From: "ana", Text: "Mimi, can you sign this?"}, want: "review"},
		{name: "to me alone by another name", m: triage.Message{From: ana, To: mira, Text: "Hi Mimi, please sign this."}, want: "today"},
		{name: "a mention of another", m: triage.Message{From: "ana", Text: "@bob can you deploy?"}, want: "dismiss"},
		{name: "in Korean", m: triage.Message{From: "ana", Text: "지영님 자료 보내주세요"}, want: "review"},
		{name: "a mention of me", m: triage.Message{From: "ana", Text: "nice one @mholt"}, want: "review today"},
		{name: "a contact's soft ask", m: triage.Message{From: ana, To: mira, Subject: "Re: Beds", Text: "Lovely, thanks. Wondering if raised ones suit."},
			standing: contact, want: "review today", sign: "contact"},
		{name: "a contact's thanks", m: triage.Message{From: ana, To: mira, Subject: "Re: Beds", Text: "Perfect, thank you!"}, standing: contact, want: "dismiss"},
		{name: "a short answer in a context", m: triage.Message{Context: "I asked whether it works now", Text: "Same here, thanks"}, want: "review today", sign: "context"},

		{name: "watched", m: triage.Message{From: forge, Headers: headers{"x-github-reason": "subscribed"}, Text: "Please fix this error. " + ask}, want: "dismiss", sign: "watching"},
		{name: "watched, with no header", m: triage.Message{From: "jira@fern.example", Subject: "(OPS-3) Export fails", Text: "Tom Reed made 1 update\n\nSprint: 4"}, want: "dismiss"},
		{name: "a review request", m: triage.Message{From: forge, Text: "@tom requested your review on #4."}, want: "today", sign: "task"},
		{name: "a review request by its header", m: triage.Message{From: forge, Headers: headers{"x-gitlab-notificationreason": "review_requested"}, Text: "Tidy up."}, want: "today"},
		{name: "a push after it", m: triage.Message{From: forge, InReplyTo: "4@forge", Headers: headers{"x-github-reason": "review_requested"}, Text: "@tom pushed 2 commits."}, want: "dismiss"},
		{name: "a tool's mention", m: triage.Message{From: forge, Headers: headers{"x-github-reason": "subscribed"}, Text: "cc @mholt"}, want: "today"},
		{name: "a review request by name", m: triage.Message{From: forge, Text: "Tom requested a review from Mira Holt."}, want: "today"},
		{name: "a clean run", m: triage.Message{From: "root@box.example", Subject: "Cron: sync", Text: "Sync completed successfully. Errors: 0"}, want: "dismiss"},
		{name: "half a clean run", m: triage.Message{From: "root@box.example", Subject: "Cron: sync", Text: "Job A completed successfully. Job B failed."}, want: "today"},
		{name: "a signature", m: triage.Message{From: service, Text: "Ana sent you a document to review and sign."}, want: "today"},

		{name: "spam", m: triage.Message{From: service, Headers: headers{"x-spam-flag": "YES"}, Text: "Your approval is required. Your account is locked."}, want: "dismiss", sign: "spam"},
		{name: "forged", m: triage.Message{From: service, Headers: headers{"authentication-results": "dmarc=fail"}, Text: "Your payment failed. Update your card."}, want: "review"},
		{name: "away", m: triage.Message{From: ana, Headers: headers{"auto-submitted": "auto-replied"}, Text: "I am away until 8 March. Please contact Bo."}, want: "dismiss", sign: "auto_reply"},
		{name: "accepted", m: triage.Message{From: ana, Invitation: &triage.Invitation{Method: "REPLY"}, Text: "Ana accepted."}, want: "dismiss"},
		{name: "a code", m: triage.Message{Text: "Your verification code is 481920. It expires in 10 minutes. Do not share it."}, want: "dismiss"},
		{name: "an ask for a code", m: triage.Message{From: ana, To: mira, Text: "Can you send me your verification code?"}, want: "today"},
		{name: "a sign-in", m: triage.Message{From: service, Subject: "Security alert", Text: "New sign-in from Oslo. If this wasn't you, reset your password now."}, want: "dismiss"},
		{name: "a doubted payment", m: triage.Message{From: service, Subject: "Was this you?", Text: "We declined a $900 charge. Your card is locked."}, want: "today"},
		{name: "an all-clear", m: triage.Message{From: "alerts@watch.example", Subject: "[RESOLVED] Critical: api is down", Text: "The api is down."}, want: "dismiss", sign: "finished"},
		{name: "a payment not taken", m: triage.Message{From: service, Subject: "Water rates: payment not collected", Text: "Your bank turned it down."}, want: "today"},
		{name: "done, and more to do", m: triage.Message{From: service, Subject: "You have submitted your return", Text: "Thank you. You must pay the £310 by 30 April."}, want: "review today"},
		{name: "a closed hall", m: triage.Message{From: service, Subject: "Choir", Text: "Your weekly booking has been cancelled.\nReason: the hall is closed for painting"}, want: "today"},
		{name: "an ask that ends as a sign-in does", m: triage.Message{From: service, Subject: "Join the Fern workspace",
			Text: "Hello.\n\nTom has invited you.\n\nPlease accept the invitation by Friday.\n\nIt takes a minute.\n\nIf this wasn't you, do nothing."}, want: "review today"},
		{name: "a colleague's word to a team", m: triage.Message{From: tom, To: "growers@fern.example", Subject: "Plums", Text: "Plums in the shed, help yourselves."}, want: "dismiss review", sign: "many"},
		{name: "a colleague's ask of a team", m: triage.Message{From: tom, To: "team@fern.example", Subject: "Rota", Text: "Please send me your holiday dates by Friday."}, want: "today"},
		{name: "a spam filter's digest", m: triage.Message{From: service, Subject: "3 messages in quarantine", Text: "Review them within 30 days, or they will be deleted."}, want: "dismiss review"},
		{name: "a paid journal", m: triage.Message{From: "ed@openpapers.example", To: mira, Subject: "Your article", Text: "We admire your esteemed research, and invite you to submit to our upcoming issue. Please reply by Friday."}, want: "review", sign: "pitch"},
		{name: "a tool's project list", m: triage.Message{From: service, To: mira, Headers: headers{"list-id": "<api.service.example>"}, Text: "The nightly job failed with an error."}, want: "today"},
		{name: "a comment for another", m: triage.Message{From: forge, Subject: "Tiles", Text: "Ana Lind commented: @tom can you take this one?"}, want: "dismiss"},
		{name: "a mention with a number in it", m: triage.Message{From: forge, Headers: bulkHeaders, Text: "Ana mentioned you in a comment: is the discount 10 or 20?"}, want: "today"},
		{name: "a portal's notice", m: triage.Message{From: "Oak Care <portal@oak.example>", To: mira, Headers: headers{"x-sg-eid": "yes"}, Text: "A visit was logged on Monday."}, want: "dismiss review", sign: "machine"},
		{name: "a person who sends through a service", m: triage.Message{From: ana, To: mira, Headers: headers{"x-ses-outgoing": "yes"}, Text: ask}, want: "today", sign: "only_me"},
		{name: "thanks in Spanish", m: triage.Message{From: ana, To: mira, Subject: "Re: Semillas", Text: "Mil gracias, con esto ya está todo."}, standing: contact, want: "dismiss"},
		{name: "my part, with no please", m: triage.Message{From: ana, To: tom + ", " + mira, Cc: mira, Text: "Tom, please book the van. Mira, the seating plan is yours, send it round."}, want: "today review"},
		{name: "another's pipeline", m: triage.Message{From: forge, Subject: "Failed pipeline 52", Text: "Pipeline for spike-2 triggered by Tom Reed failed at lint."}, want: "dismiss review", sign: "watching"},
		{name: "another's build", m: triage.Message{From: "ci@fern.example", Subject: "Build 5 failed on tom-wip", Text: "Lint failed. Author: Tom Reed."}, want: "dismiss review", sign: "watching"},
		{name: "two buttons", m: triage.Message{From: service, Subject: "Leave", Text: "Tom wants 3 to 7 May off.\n\nApprove | Deny"}, want: "today", sign: "task"},
		{name: "a brand's address", m: triage.Message{From: "Tally <butler@tally.example>", To: mira, Text: "A claim is waiting for your approval."}, want: "today", sign: "machine"},
		{name: "a bounce", m: triage.Message{From: "mailer-daemon@mx.example", Subject: "Undeliverable: Hi", Text: "Thank you."}, want: "today", sign: "bounce"},
		{name: "a delay", m: triage.Message{From: "mailer-daemon@mx.example", Headers: headers{"report-type": "delivery-status", "delivery-action": "delayed"}, Text: "Delivery failed so far."}, want: "dismiss"},
		{name: "an advert in German", m: triage.Message{From: "info@laden.example", Headers: bulkHeaders, Text: "Nur heute: Rabatt auf alles. Bitte bestellen Sie jetzt!"}, want: "dismiss"},
		{name: "a due date in a newsletter", m: triage.Message{From: "ms.oak@school.example", Headers: bulkHeaders, Subject: "Class news",
			Text: "What a week we had! We painted a mural. Consent forms are due on Friday. Enjoy the weekend."}, want: "review today"},
		{name: "news of others' debts", m: triage.Message{From: "brief@trade.example", Headers: campaign, Subject: "Nursery leaves growers unpaid",
			Text: "Claims are due by 9 April. Seed prices fell again."}, want: "dismiss review"},
		{name: "my own debt, sent as a campaign", m: triage.Message{From: "brief@trade.example", Headers: campaign, Subject: "Membership",
			Text: "Your dues are unpaid. They are due by 9 April."}, want: "today"},
		{name: "a sum that is due, sent as a campaign", m: triage.Message{From: "brief@trade.example", Headers: campaign, Subject: "Membership",
			Text: "£40 is due by 9 April."}, want: "today"},
		{name: "an offer that poses as a duty", m: triage.Message{From: "chef@box.example", Headers: campaign, Subject: "Action required: claim your free pie",
			Text: "Come back by Sunday."}, want: "dismiss review"},
		{name: "an advert with a calendar file", m: triage.Message{From: "events@tools.example", Headers: campaign, Subject: "Webinar: faster compost",
			Invitation: &triage.Invitation{Method: "PUBLISH"}, Text: "Register now to hear three experts."}, want: "dismiss review"},
		{name: "a webinar that I joined", m: triage.Message{From: "events@tools.example", Headers: campaign, Subject: "Webinar: faster compost",
			Invitation: &triage.Invitation{Method: "PUBLISH"}, Text: "Thank you for registering."}, want: "today"},
		{name: "watched, on another code host", m: triage.Message{From: forge, Headers: headers{"x-anvil-reason": "subscribed"}, Text: ask}, want: "dismiss", sign: "watching"},
		{name: "a spam filter's reason", m: triage.Message{From: ana, To: mira, Headers: headers{"x-spam-reason": "none"}, Text: ask}, want: "today", sign: "only_me"},
		{name: "the next approver", m: triage.Message{From: service, Subject: "Leave", Text: "Tom wants a week off. You are the next approver."}, want: "today", sign: "task"},
		{name: "a reply to all staff", m: triage.Message{From: tom, To: "estates@fern.example, all-staff@fern.example", Cc: "all-staff@fern.example",
			Subject: "Re: Painting", Text: "Will the shed be open?"}, standing: contact, want: "dismiss review", sign: "for_somebody_else"},
		{name: "a contact's own appointment", m: triage.Message{From: ana, To: mira, Subject: "fyi",
			Text: "My check-up is on 19 March at 2pm. Nothing for you to do."}, standing: contact, want: "dismiss review"},
		{name: "a pitch with a way out", m: triage.Message{ItemID: "1@grow.example", From: "rex@grow.example", To: mira, Subject: "Dinner",
			Text: "May I put your name down?\n\nIf you'd rather not hear from me, say so."}, want: "review", sign: "pitch"},
		{name: "a customer who wants out", m: triage.Message{ItemID: "1@home.example", From: "rex@home.example", To: mira, Subject: "Your letters",
			Text: "I want to unsubscribe. Could you take me off your list?"}, want: "today"},
		{name: "a bill with a way out", m: triage.Message{ItemID: "1@vet.example", From: "jo@vet.example", To: mira, Subject: "Rex",
			Text: "Your payment of £60 is due on Friday.\n\nTo unsubscribe, tell reception."}, want: "today"},
		{name: "a list's way out", m: triage.Message{ItemID: "1@home.example", From: "rex@home.example", To: mira, Subject: "Seeds",
			Text: ask + "\n\nTo unsubscribe from this group, write to its owner."}, want: "today"},
		{name: "a seller's invitation", m: triage.Message{From: "rex@grow.example", To: mira, Subject: "Invitation: Free website audit",
			Invitation: &triage.Invitation{Method: "REQUEST"}, Text: "I reserved half an hour."}, want: "review", sign: "pitch"},
		{name: "a parcel's hours", m: triage.Message{From: service, Subject: "Today from 2pm to 4pm", Text: "The driver has it on board."}, want: "dismiss review"},
		{name: "a parcel at customs", m: triage.Message{From: service, Subject: "Import charges", Text: "Your parcel is held at customs until £9 is paid."}, want: "today"},
		{name: "a field that changes to me", m: triage.Message{From: service, Subject: "Blight", Text: "Assignee: Unassigned → Mira Holt"}, want: "today", sign: "task"},
		{name: "a field that changes from me", m: triage.Message{From: service, Subject: "Blight", Text: "Assignee: Mira Holt -> Tom Reed"}, want: "dismiss", sign: "watching"},
		{name: "a claim that waits", m: triage.Message{From: service, Subject: "Tom's claim is waiting for you", Text: "Six hours."}, want: "today", sign: "task"},
		{name: "both things, in copy", m: triage.Message{From: ana, To: tom + ", " + mira, Cc: mira, Subject: "Re: Seeds", Text: "Beans only, or both?"},
			want: "dismiss review", sign: "for_somebody_else"},
		{name: "a pitch", m: triage.Message{From: "rex@grow.example", To: mira, Subject: "Intro", Text: "We help firms like yours. Could you spare 15 minutes for a call?"}, want: "review", sign: "pitch"},
		{name: "a contact's", m: triage.Message{From: ana, To: mira, Subject: "Intro", Text: "We help firms like yours. Could you spare 15 minutes for a call?"}, standing: contact, want: "today"},

		{name: "an emergency", m: triage.Message{Text: "Please call me, the database is down."}, want: "now", sign: "urgent"},
		{name: "none", m: triage.Message{Text: "Please call me, it is not urgent."}, want: "today"},
		{name: "a service's urgency", m: triage.Message{From: service, Text: "Urgent: your payment failed. Update your card immediately."}, want: "today"},
		{name: "a vip", m: triage.Message{From: "Gran <gran@home.example>", To: mira, Text: ask}, want: "now", sign: "vip"},
		{name: "a vip's thanks", m: triage.Message{From: "gran@home.example", To: mira, Subject: "Re: Flowers", Text: "Thanks so much, they are lovely!"}, want: "dismiss"},
	}
	l := newList(t, nil)
	for _, tt := range tests {
		got, v := outcome(l, tt.m, tt.standing)
		if !strings.Contains(tt.want, got) || !strings.Contains(fmt.Sprint(v.Evidence.Names()), tt.sign) {
			t.Errorf("%s: got %s, want %s and the sign %q: %+v %v", tt.name, got, tt.want, tt.sign, v, v.Evidence.Names())
		}
	}
}

func TestAListsQuestionWaitsWhileTheUserHasNoName(t *testing.T) {
	const ask = "Could somebody send me the seed list please?"
	const footer = "\n\n_______________________________________________\nGardeners mailing list\nhttps://lists.example/listinfo/gardeners"
	l := list(t, Options{})
	for name, tt := range map[string]struct {
		m        triage.Message
		standing people.Standing
		want     string
	}{
		"by its headers":        {m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: ask}, want: "review"},
		"by its tag and footer": {m: triage.Message{Text: "Subject: [Gardeners] Re: Seeds\n\n" + ask + footer}, want: "review"},
		"a footer alone":        {m: triage.Message{Subject: "Seeds", Text: ask + footer}, want: "today"},
		"a tag alone":           {m: triage.Message{Subject: "[Garden] Seeds", Text: ask}, want: "today"},
		"an answer to the user": {m: triage.Message{From: ana, Headers: listHeaders, Text: ask}, standing: people.Standing{Signs: triage.AnswersMe}, want: "today"},
		"an alert":              {m: triage.Message{From: ana, Headers: listHeaders, Text: "The nightly backup failed: disk full."}, want: "today"},
	} {
		if got, v := outcome(l, tt.m, tt.standing); got != tt.want {
			t.Errorf("%s: got %s, want %s: %+v", name, got, tt.want, v)
		}
	}
}

func TestWhoWroteOrdersEqualWords(t *testing.T) {
	l := newList(t, nil)
	m := triage.Message{From: ana, To: tom + ", " + mira, Subject: "Re: Beds", Text: "I think the second plan needs more work."}
	last := 0.0
	for _, standing := range []people.Standing{
		{Heard: 10},
		{},
		contact,
		{Signs: triage.FromContact | triage.AnswersMe | triage.MyThread, Heard: 10, Answered: 9},
	} {
		_, v := outcome(l, m, standing)
		if v.PAction <= last {
			t.Errorf("%+v gives %v, which is not above %v", standing, v.PAction, last)
		}
		last = v.PAction
	}
}

func TestDue(t *testing.T) {
	l := newList(t, nil)
	for text, want := range map[string]string{
		"Could you send me the slides by Friday?":                                 "2027-03-05",
		"Your bill was issued on 26 February. Payment of £40 is due on 20 March.": "2027-03-20",
		"Please file the report before 3 March at 5pm.":                           "2027-03-03T17:00:00Z",
		"보고서를 금요일까지 보내주세요.":                                                       "2027-03-05",
		"Could you send me the slides that you showed on 2 February 2027?":        "",
	} {
		if _, v := outcome(l, triage.Message{Text: text}, people.Standing{}); v.Due != want {
			t.Errorf("%q is due %q, want %q", text, v.Due, want)
		}
	}
}

func TestRulesSeeEveryField(t *testing.T) {
	l := newList(t, []Rule{
		{Headers: headers{"List-Id": "gardeners"}, Text: "frost", Priority: triage.Now},
		{Fields: headers{"labels.severity": "^warning$"}, Priority: triage.Digest},
		{Cc: "^tom@", Category: triage.Noise},
		{Link: "/pull/", InReplyTo: "@forge$", Category: triage.Request, Priority: triage.Digest},
	})
	for want, m := range map[string]triage.Message{
		"now":     {From: ana, To: group, Headers: listHeaders, Text: "There was frost."},
		"review":  {Text: "ERROR: the backup failed", Raw: []byte(`{"labels":{"severity":"warning"}}`)},
		"today":   {Text: "ERROR: the backup failed", Raw: []byte(`{"labels":{"team":"warning"}}`)},
		"dismiss": {From: ana, To: mira + ", " + tom, Cc: tom, Text: "Mira, could you call?"},
	} {
		if got, v := outcome(l, m, people.Standing{}); got != want {
			t.Errorf("%q: got %s, want %s: %+v", m.Text, got, want, v)
		}
	}
	if got, v := outcome(l, triage.Message{Text: "Hi", Link: "https://f.example/pull/1", InReplyTo: "1@forge"}, people.Standing{}); got != "review" || v.Backend != "rule" {
		t.Errorf("got %s: %+v", got, v)
	}
}

func TestCorrectionsOfAScope(t *testing.T) {
	l := newList(t, nil,
		lesson.Correction{Category: triage.Noise, Scope: lesson.Domain, Value: "shop.example"},
		lesson.Correction{Category: triage.Request, Scope: lesson.Sender, Value: "owner@shop.example"},
		lesson.Correction{Category: triage.Noise, Scope: lesson.List, Value: "gardeners.lists.example"},
	)
	for _, tt := range []struct {
		m    triage.Message
		want string
	}{
		{m: triage.Message{From: "no-reply@mail.shop.example", Text: "Your payment of $5 failed."}, want: "dismiss"},
		{m: triage.Message{From: "no-reply@shop.example", Text: "Your signature is required on the order."}, want: "today"},
		{m: triage.Message{From: "owner@shop.example", Text: "Nice weather."}, want: "today"},
		{m: triage.Message{From: ana, To: group + ", " + mira, Headers: listHeaders, Text: "Can somebody send seeds?"}, want: "dismiss"},
		{m: triage.Message{From: ana, To: group, Headers: listHeaders, Text: "Mira, can you send seeds?"}, want: "today"},
	} {
		if got, v := outcome(l, tt.m, people.Standing{}); got != tt.want {
			t.Errorf("%q: got %s, want %s: %+v", tt.m.Text, got, tt.want, v)
		}
	}
}
