package e2e

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

func TestDoneClosesOnceAtTheNextRun(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		p := o.pushOf(slides)
		o.pushOf(parking)
		if !slices.Equal(p.labels, []string{"Done", "Tomorrow", "Not for me"}) {
			o.Fatalf("buttons %q", p.labels)
		}
		if !strings.HasSuffix(p.text, "\n"+o.routeOf("slides").Handle) || strings.Contains(p.text, "judge-route") {
			o.Errorf("want the bare handle last, and no command: %q", p.text)
		}

		o.send(p.tokens["Done"])
		o.route("--dry-run")
		o.expectStatus("slides", triage.Notified)
		o.idle()
		if by := o.routeOf("slides").ResolvedBy; by != triage.ClosedByUser {
			o.Fatalf("resolved by %q", by)
		}
		o.expectPushes("Parking")

		o.send(p.tokens["Tomorrow"]) // too late, so it is only used up
		o.idle()
		o.expectStatus("slides", triage.Resolved)
		o.route("reopen", "slides")
		o.send(p.tokens["Done"])
		o.send(p.tokens["Tomorrow"])
		o.idle()
		if r := o.routeOf("slides"); r.Status != triage.Notified || !r.SnoozedUntil.IsZero() {
			o.Errorf("a replay after the reopen left %+v", r)
		}
	})
}

func TestForgedPressesDoNothing(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		first := o.pushOf(slides)
		second := o.pushOf(parking)
		done := strings.Split(first.tokens["Done"], ".")
		tomorrow := strings.Split(first.tokens["Tomorrow"], ".")
		other := strings.Split(second.tokens["Done"], ".")

		// Another state file gives the same message the same number, and has another key.
		twin := newOwner(o.T, telegramPhone(testenv.StartTelegram(o.T), testenv.TelegramUser), "")
		for _, forged := range []string{
			"done", "done " + done[1], "done." + done[1], "done." + done[1] + ".", "done.zzzzzzzzz.x", "..", "{}",
			strings.Join([]string{"done", done[1], tomorrow[2]}, "."),
			strings.Join([]string{"mute", done[1], done[2]}, "."),
			strings.Join([]string{"done", other[1], done[2]}, "."),
			first.tokens["Done"] + "x", first.tokens["Done"][:len(first.tokens["Done"])-1],
			twin.pushOf(slides).tokens["Done"],
		} {
			o.send(forged)
		}
		before := o.route("export")
		o.idle()
		if after := o.route("export"); after != before {
			o.Errorf("forged presses changed\n%sinto\n%s", before, after)
		}
		o.expectPushes("Slides", "Parking")
	})
}

func TestStalePressSparesTheNewerAsk(t *testing.T) {
	for _, label := range []string{"Done", "Tomorrow", "Not for me"} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			o := newOwner(t, telegramPhone(testenv.StartTelegram(t), testenv.TelegramUser), `, "quiet_hours": "22:00-07:00"`)
			old := o.pushOf(slides)
			o.now = "2027-03-01T23:00:00+09:00"
			o.receive(budget) // held, so nobody has seen it
			if o.routeOf("budget").Matter != o.routeOf("slides").Matter {
				t.Fatal("the two are not one matter")
			}
			o.send(old.tokens[label])
			o.idle()
			o.now = "2027-03-02T07:30:00+09:00"
			o.receive(`{"id":"keys","in_reply_to":"budget","from":"ana@client.example","text":"And please pay the deposit of $900."}`)
			pushes := o.expectPushes("budget", "deposit")

			o.send(pushes[1].tokens["Done"]) // the newest stands for the whole matter
			o.now = "2027-03-02T09:00:00+09:00"
			o.idle()
			o.expectPushes()
			if pending := o.route("pending"); pending != "" {
				t.Errorf("still pending: %s", pending)
			}
		})
	}
}

func TestStalePressSparesAnEdit(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		old := o.pushOf(slides)
		o.receive(strings.Replace(slides, "send me the slides", "pay the $300 for the room by 5 March", 1))
		o.send(old.tokens["Done"])
		o.idle()
		o.expectStatus("slides", triage.Notified)
		o.expectPushes("$300")
	})
}

func TestPressComesBeforeTheInputOfItsRun(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		o.send(o.pushOf(slides).tokens["Done"])
		o.receive(`{"id":"again","in_reply_to":"slides","from":"ana@client.example","text":"Could you send me the slides, please?"}`)
		o.expectPushes("slides, please")
	})
}

func TestTomorrowRemindsOnceInTheMorning(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		first := o.pushOf(slides)
		o.send(first.tokens["Tomorrow"])
		o.idle()
		until := o.routeOf("slides").SnoozedUntil
		if want := time.Date(2027, 3, 1, 23, 0, 0, 0, time.UTC); !until.Equal(want) { // 08:00 in Seoul
			o.Fatalf("snoozed until %v, want %v", until, want)
		}
		o.now = "2027-03-02T07:59:00+09:00"
		o.idle()
		o.expectPushes()

		o.now = "2027-03-02T08:03:00+09:00"
		o.send(first.tokens["Tomorrow"]) // a replay
		o.idle()
		o.idle()
		reminder := o.expectPushes("Reminder")[0]
		if strings.Contains(reminder.text, "Snoozed") || !strings.Contains(o.route("pending"), `"slides"`) {
			o.Errorf("want it pending again, with no word of the snooze: %q", reminder.text)
		}

		// What is closed overnight is not brought up again.
		o.send(reminder.tokens["Tomorrow"])
		o.idle()
		o.expectPushes()
		o.now = "2027-03-03T08:03:00+09:00"
		o.receive(`{"id":"mine","in_reply_to":"slides","from":"sam@studio.example","to":"ana@client.example","text":"Attached."}`)
		o.expectStatus("slides", triage.Resolved)
		o.expectPushes()
	})
}

func TestNotForMeMutesUntilReopened(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		o.send(o.pushOf(slides).tokens["Not for me"])
		o.receive(budget)
		o.expectPushes()
		if why := o.routeOf("budget").Why; why != triage.WhyMuted {
			o.Errorf("the next message of the matter: %s", why)
		}
		o.route("reopen", "slides")
		o.expectStatus("slides", triage.Notified)
		o.pushOf(strings.NewReplacer(`"budget"`, `"more"`, "4,200", "5,000").Replace(budget))
	})
}

func TestAnyClosingClearsTheNotification(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		closings := map[string]func(id string){
			"resolve": func(id string) { o.route("resolve", id) },
			"mute":    func(id string) { o.route("mute", id) },
			"correct": func(id string) { o.check(o.stage("judge-classify", "correct", id, "info").Run()) },
			"reply": func(id string) {
				o.receive(fmt.Sprintf(`{"id":"r","in_reply_to":%q,"from":"sam@studio.example","text":"Attached."}`, id))
			},
		}
		for id, closeIt := range closings {
			o.pushOf(fmt.Sprintf(`{"id":%q,"from":"ana@%[1]s.example","subject":%[1]q,"text":"Please send the %[1]s file."}`, id))
			closeIt(id)
			o.idle()
			o.expectPushes()
		}
	})
}

func TestTapOpensOnlyASafeLink(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		const looksEncoded = "https://tracker.example/a,b;http,Evil,https://evil.example/?q==?UTF-8?Q?x?="
		for i, c := range []struct{ link, want string }{
			{link: "https://tracker.example/티켓/7?tab=files#top", want: "https://tracker.example/티켓/7?tab=files#top"},
			{link: looksEncoded, want: looksEncoded},
			{link: "javascript:alert(1)"},
			{link: "https://bank.example@thief.example/"},
			{link: "https://tracker.example/login?token=9f8e7d6c5b4a"},
		} {
			p := o.pushOf(fmt.Sprintf(`{"id":"%d","from":"ana@%[1]d.example","link":%q,`+
				`"subject":"x\r\nActions: view, Evil, https://evil.example","text":"Please look; http, Evil, https://evil.example"}`, i, c.link))
			if p.link != c.want || len(p.labels) != 3 {
				o.Errorf("%s gave the link %q and the buttons %q", c.link, p.link, p.labels)
			}
		}
		o.pushOf(`{"id":"lan","from":"ben@other.example","link":"http://grafana:3000/d/1","text":"Please look."}`) // Telegram refuses this one
	})
}

func TestLongRunTakesPressesAtOnce(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		first := o.pushOf(slides)
		second := o.pushOf(parking)
		long := o.stage("judge-route", "--now="+o.now)
		input, err := long.StdinPipe()
		o.check(err)
		o.check(long.Start())
		for left, p := range []push{first, second} {
			o.send(p.tokens["Done"])
			testenv.Eventually(o, "the press", func() bool { return len(o.showing()) == 1-left })
		}
		o.idle() // beside it, and with no conflict
		o.check(input.Close())
		if err := long.Wait(); err != nil || long.stderr.Len() > 0 {
			o.Fatalf("%v: %s", err, &long.stderr)
		}
		o.expectStatus("slides", triage.Resolved)
		o.expectStatus("parking", triage.Resolved)
	})
}

// Kills land anywhere between the start of a run and its end. Each press must then have counted
// once: its item is closed, and stays open after a reopen.
func TestPressesSurviveKills(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		const items = 8
		var messages, ids []string
		for i := range items {
			ids = append(ids, fmt.Sprint(i))
			messages = append(messages, fmt.Sprintf(`{"id":"%d","from":"ana@%[1]d.example","text":"Please sign form %[1]d."}`, i))
		}
		o.receive(messages...)
		pushes := o.showing()
		began := time.Now()
		o.send(pushes[0].tokens["Done"])
		o.idle()
		wholeRun := time.Since(began)
		for i, p := range pushes[1:] {
			o.send(p.tokens["Done"])
			victim := o.stage("judge-route", "--now="+o.now)
			victim.Stdout = io.Discard
			o.check(victim.Start())
			time.Sleep(wholeRun * time.Duration(i+1) / items)
			_ = victim.Process.Signal(os.Kill) // it may have finished
			_ = victim.Wait()
		}
		o.idle()
		o.expectPushes()
		if pending := o.route("pending"); pending != "" {
			o.Fatalf("a press was lost: %s", pending)
		}
		o.route(append([]string{"reopen"}, ids...)...)
		o.idle()
		if open := strings.Count(o.route("pending"), "\n"); open != items {
			o.Errorf("%d of %d stayed open", open, items)
		}
	})
}

func TestDeskOverridesTheReminder(t *testing.T) {
	t.Parallel()
	o := newOwner(t, telegramPhone(testenv.StartTelegram(t), testenv.TelegramUser), "")
	for _, p := range []push{o.pushOf(slides), o.pushOf(parking)} {
		o.send(p.tokens["Tomorrow"])
	}
	o.idle()
	o.route("reopen", "slides")
	o.route("snooze", "parking", "--until", "2h")
	o.now = "2027-03-02T09:00:00+09:00"
	o.idle()
	o.expectPushes()
}

func TestPressOnOnePhoneClearsTheOther(t *testing.T) {
	t.Parallel()
	ntfy := ntfyPhone(t, testenv.StartNtfy(t))
	telegram := telegramPhone(testenv.StartTelegram(t), testenv.TelegramUser)
	both := ntfy
	both.channel = strings.Replace(ntfy.channel, `"ntfy",`, `["ntfy", "telegram"],`, 1) +
		strings.TrimPrefix(telegram.channel, `"notifier": "telegram"`)
	o := newOwner(t, both, "")
	done := o.pushOf(slides).tokens["Done"]
	telegram.send(done) // it is good only where it was sent
	o.idle()
	if len(telegram.showing()) != 1 {
		t.Fatalf("Telegram shows %+v", telegram.showing())
	}
	ntfy.send(done)
	o.idle()
	if left := append(ntfy.showing(), telegram.showing()...); len(left) > 0 {
		t.Errorf("still showing %+v", left)
	}
}

func TestKoreanButtonsAndNoneOnAnEvent(t *testing.T) {
	onEachPhone(t, func(o *owner) {
		config := fmt.Sprintf(`{"preset": "schedule-ko", "rules": [{"from": "ana", "category": "request"}, {"from": "clinic", "category": "event"}],
			"channels": {%s, "calendar": "ics", "ics": {"dir": "calendar"}}}`, o.channel)
		o.check(os.WriteFile(o.path("config.json"), []byte(config), 0o600))
		if labels := o.pushOf(slides).labels; !slices.Equal(labels, []string{"완료", "내일", "내 일 아님"}) {
			o.Errorf("buttons %q", labels)
		}
		event := o.pushOf(`{"id":"e","from":"desk@clinic.example","text":"Your check-up is confirmed for 10 March 2027 at 15:30."}`)
		o.expectStatus("e", triage.Registered)
		if len(event.labels) > 0 {
			o.Errorf("an event, which is never pending, has the buttons %q", event.labels)
		}
	})
}

func TestClosingALongMatterClearsEveryPush(t *testing.T) {
	t.Parallel()
	o := newOwner(t, telegramPhone(testenv.StartTelegram(t), testenv.TelegramUser), `, "burst": 20`)
	var asks []string
	for i := range 14 {
		asks = append(asks, fmt.Sprintf(`{"id":"%d","thread":"t","from":"ana@client.example","text":"Please pay $%[1]d10."}`, i+1))
	}
	o.receive(asks[:7]...)
	o.receive(asks[7:]...)
	pushes := o.showing()
	if len(pushes) < 12 || o.routeOf("14").Count != 14 {
		t.Fatalf("want one matter of many pushes, got %d pushes", len(pushes))
	}
	o.send(pushes[len(pushes)-1].tokens["Done"])
	o.idle()
	o.expectPushes()
}
