package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// firstRun is the run that says how far back it starts.
func (u *user) firstRun(args ...string) {
	u.Helper()
	if stderr, err := u.start(args...).wait(); err != nil || !strings.Contains(stderr, "7 days back") || strings.Count(stderr, "\n") != 1 {
		u.Fatalf("%v: %s", err, stderr)
	}
}

func TestMailboxToPhoneAndCalendar(t *testing.T) {
	t.Parallel()
	imap, ntfy, caldav := testenv.Dovecot(t), testenv.StartNtfy(t), testenv.StartRadicale(t)
	u := newUser(t, fmt.Sprintf(`{"channels": {"notifier": "ntfy", "ntfy": {"url": "%s/phone"},
		"calendar": "caldav", "caldav": {"url": %q, "user": %q, "password": %q}}}`, ntfy.URL, caldav.URL, caldav.User, caldav.Password))
	now := time.Date(2025, 1, 6, 9, 0, 0, 0, time.UTC) // Dovecot stores no arrival in the future
	imap.Append("INBOX", now,
		"Date: Mon, 6 Jan 2025 18:00:00 +0900\nSubject: Dental check-up\n"+mailOf("check-up", "Your check-up is confirmed for 14 Jan at 3:30pm."),
		"Subject: Winter sale\n"+mailOf("sale", "50% off everything this weekend only! Shop now. Unsubscribe here."))

	args := []string{"--now=" + now.Format(time.RFC3339), "--resume", imap.URL("INBOX")}
	u.firstRun(args...)
	if stdout := u.run(args...); stdout != "" {
		t.Errorf("the second run printed %s", stdout)
	}
	if got := ntfy.Messages(t, "phone"); len(got) != 1 || !strings.Contains(got[0].Title+got[0].Message, "Dental check-up") {
		t.Errorf("notifications: %+v", got)
	}
	start := time.Date(2025, 1, 14, 6, 30, 0, 0, time.UTC)
	if got := caldav.Events(t); len(got) != 1 || !got[0].Start.Equal(start) || got[0].Title != "Dental check-up" {
		t.Errorf("events: %+v", got)
	}
	if n := imap.Unread("INBOX"); n != 2 {
		t.Errorf("%d of 2 mails are unread", n)
	}
}

func TestRevokedPasswordReachesThePhoneOnce(t *testing.T) {
	t.Parallel()
	imap, ntfy := testenv.Dovecot(t), testenv.StartNtfy(t)
	u := newUser(t, fmt.Sprintf(`{"channels": {"notifier": "ntfy", "ntfy": {"url": "%s/phone"}}}`, ntfy.URL))
	began := time.Now()
	at := func(minutes time.Duration) []string {
		return []string{"--now=" + began.Add(minutes*time.Minute).Format(time.RFC3339), "--resume", imap.URL("INBOX")}
	}
	u.firstRun(at(0)...)
	imap.Append("INBOX", began, mailOf("budget", "Could you send me the budget?"))

	imap.SetPassword("another")
	for _, c := range []struct {
		minute time.Duration
		told   int
	}{{5, 0}, {60, 0}, {65, 1}, {70, 1}, {3000, 1}} {
		stderr, err := u.start(at(c.minute)...).wait()
		if err == nil || !strings.Contains(stderr, "refused the login") || strings.Contains(stderr, testenv.IMAPPassword) {
			t.Fatalf("%v: %s", err, stderr)
		}
		if got := ntfy.Messages(t, "phone"); len(got) != c.told || c.told == 1 && !strings.Contains(got[0].Message, "refused the login") {
			t.Fatalf("at minute %d: %+v", c.minute, got)
		}
	}

	imap.SetPassword(testenv.IMAPPassword)
	u.run(at(3005)...)
	u.run(at(3010)...)
	got := ntfy.Messages(t, "phone")
	if all := fmt.Sprint(got); len(got) != 3 || !strings.Contains(all, "being read again") || !strings.Contains(all, "budget") {
		t.Errorf("after the recovery: %+v", got)
	}
}

func TestDealingWithMailClosesItsItem(t *testing.T) {
	t.Parallel()
	imap := testenv.Dovecot(t)
	imap.Recreate("Archive")
	imap.Recreate("Outgoing")
	u := newUser(t, `{"me": "ann@example.org", "resolve_on": ["reply", "answered", "archived"]}`)
	ids := []string{"replied", "answered", "deleted", "kept", "archived"}
	for _, id := range ids {
		const form = "Message-ID: <%[1]s@x>\nFrom: %[1]s@x.example\nTo: ann@example.org\nSubject: On %[1]s\n\nCould you send me the budget?"
		imap.Append("INBOX", time.Now(), fmt.Sprintf(form, id))
	}
	args := []string{"--resume", "--since=7d", imap.URL("INBOX"), imap.URL("Outgoing")}
	if stdout := u.run(args...); strings.Count(stdout, "\n") != len(ids) {
		t.Fatalf("the first run printed %s", stdout)
	}

	imap.Append("Outgoing", time.Now(), "In-Reply-To: <replied@x>\nFrom: ann@example.org\nTo: replied@x.example\nSubject: Re: On replied\n\nHere it is.")
	imap.Flag("INBOX", 2, `\Answered`)
	imap.Flag("INBOX", 3, `\Deleted`)
	imap.Move("INBOX", 5, "Archive")
	if stdout := u.run(args...); stdout != "" {
		t.Errorf("the second run printed %s", stdout)
	}
	var closers []string
	for _, id := range ids {
		record, err := u.stage("judge-route", "get", id+"@x").Output()
		u.check(err)
		closers = append(closers, gjson.GetBytes(record, "route.resolved_by").Str)
	}
	if got := strings.Join(closers, ","); got != "reply,answered,,,archived" {
		t.Errorf("they were closed by %s", got)
	}
}
