package mail

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestEvidence(t *testing.T) {
	const text = `Authentication-Results: mx.example; spf=softfail smtp.mailfrom=x; dkim=pass (fine); dmarc=fail
Authentication-Results: forged.example; dmarc=pass
Return-Path: <bounces-77@list.example>
To: dev@list.example
Cc: =?utf-8?q?Zo=C3=AB?= <zoe@mail.example>
References: <root@x> <parent@x>
Archived-At: <https://list.example/
 msg/7>
List-ID: Developers <dev.list.example>
List-Unsubscribe: <https://list.example/leave?token=SECRET>
Reply-To: acme/app <reply+AAB4SECRET7SECRET9SECRETXYZ@reply.example>, maria.fernanda.de.la.cruz@mail.example
X-GitHub-Reason: review_requested
X-Spam-Status: Yes, score=9.1 tests=MANY
X-Ticket: 4711
X-Other: no
X-Anvil-Reason: subscribed

Hello`
	m, err := Read(strings.NewReader(text), Options{Zone: time.UTC, KeepHeaders: []string{"X-TICKET", "X-Absent"}})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"authentication-results": "spf=softfail dkim=pass dmarc=fail",
		"list-id":                "Developers <dev.list.example>",
		"list-unsubscribe":       "yes",
		"reply-to":               "acme/app <reply+…@reply.example>, maria.fernanda.de.la.cruz@mail.example",
		"x-anvil-reason":         "subscribed",
		"x-github-reason":        "review_requested",
		"x-spam-status":          "Yes",
		"x-ticket":               "4711",
	}
	if diff := cmp.Diff(want, m.Headers); diff != "" {
		t.Error(diff)
	}
	got := []string{m.To, m.Cc, m.Thread, m.InReplyTo, m.Link}
	fields := []string{"dev@list.example, Zoë <zoe@mail.example>", "Zoë <zoe@mail.example>", "root@x", "parent@x", "https://list.example/msg/7"}
	if diff := cmp.Diff(fields, got); diff != "" {
		t.Error(diff)
	}
}

func TestPlainMailHasNoEvidence(t *testing.T) {
	m := read(t, "Authentication-Results: mx; dmarc=pass (p=fail)\nArchived-At: <javascript:x>\nFrom: a@b\n\nHello")
	if m.Headers != nil || m.Link != "" || m.InReplyTo != "" {
		t.Errorf("%+v", m)
	}
}

func TestDeliveryReports(t *testing.T) {
	const delayed = "Final-Recipient: rfc822; slow@x\nAction: delayed\nStatus: 4.4.1\n\n"
	const failed = "Final-Recipient: rfc822;<gone@x>\nAction: Failed (for good)\nStatus: 5.1.1 (no such user)\n\n"
	bounce := func(recipients string) string {
		status := typed("message/delivery-status", "Reporting-MTA: dns; mx\n\n"+recipients)
		return multipart("report", "\nSorry.", status, typed("text/rfc822-headers", "Message-ID: <mine@x>\nSubject: s\n"))
	}
	for name, c := range map[string]struct{ text, outcome, inReplyTo string }{
		"permanent":     {bounce(delayed + failed + delayed), "delivery-status failed 5.1.1 gone@x", "mine@x"},
		"temporary":     {bounce(delayed), "delivery-status delayed 4.4.1 slow@x", "mine@x"},
		"its own reply": {"In-Reply-To: <given@x>\n" + bounce(failed), "delivery-status failed 5.1.1 gone@x", "given@x"},
		"Exim":          {"X-Failed-Recipients: gone@x\n\nSorry.", "delivery-status failed gone@x", ""},
		"forwarded":     {multipart("mixed", "\nWhat is this?", typed("message/rfc822", bounce(failed))), "", ""},
	} {
		m := read(t, c.text)
		h := m.Headers
		outcome := oneLine(h["report-type"] + " " + h["delivery-action"] + " " + h["delivery-status"] + " " + h["delivery-recipient"])
		if outcome != c.outcome || m.InReplyTo != c.inReplyTo {
			t.Errorf("%s: %q, in reply to %q", name, outcome, m.InReplyTo)
		}
	}
}
