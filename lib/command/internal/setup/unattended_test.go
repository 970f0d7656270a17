package setup_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestEveryKindOfInputNotifiesOfNewMessagesOnly(t *testing.T) {
	t.Parallel()
	mbox := func(thing string) string {
		return "From ana@client.example Mon Jan 11 09:00:00 2027\n" + mailAsking(thing) + "\n"
	}
	kinds := []struct {
		name, mailbox string
		flags         []string
		add           func(u *user, thing string)
	}{
		{name: "Maildir", mailbox: "~/Maildir/", add: func(u *user, thing string) {
			u.maildir("Maildir")
			u.append("Maildir/new/"+thing, mailAsking(thing))
		}},
		{name: "Maildir named as an address", mailbox: "ann@example.org", add: func(u *user, thing string) {
			u.maildir("ann@example.org")
			u.append("ann@example.org/new/"+thing, mailAsking(thing))
		}},
		{name: "mbox", mailbox: "./mail/inbox", add: func(u *user, thing string) { u.append("mail/inbox", mbox(thing)) }},
		{name: "eml", mailbox: "saved", add: func(u *user, thing string) { u.append("saved/"+thing+".eml", mailAsking(thing)) }},
		{name: "JSON Lines", mailbox: "받은 편지, 1.jsonl", add: func(u *user, thing string) {
			u.append("받은 편지, 1.jsonl", recordAsking(thing))
		}},
		{name: "wildcard", mailbox: "feeds/*.jsonl", add: func(u *user, thing string) {
			u.append("feeds/"+thing+".jsonl", recordAsking(thing))
		}},
		{name: "lines", mailbox: "chat.log", flags: []string{"--lines"}, add: func(u *user, thing string) {
			u.append("chat.log", "Could you send me the "+thing+", please?\n")
		}},
	}
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			u := newUser(t)
			u.home = u.path("my [home]")
			u.env = append(u.env, "HOME="+u.home)
			kind.add(u, "slides")
			args := u.flags(kind.mailbox, kind.flags...)
			pipeline, _ := u.setUp(args...)
			u.tick(pipeline)
			u.wasPushed()

			// What has come since is new, even if init runs again before cron does.
			kind.add(u, "contract")
			written := u.read(configFile)
			if again, _ := u.setUp(args...); again != pipeline || u.read(configFile) != written {
				t.Errorf("a second init changed something:\n%s\n%s", again, u.read(configFile))
			}
			u.tick(pipeline)
			u.wasPushed("contract")
			if got := len(u.ntfy.Messages(t, topic)); got != 2 {
				t.Errorf("want one test and one push, got %d messages", got)
			}
			same(t, "files", u.configFiles(), "config.json", "ntfy-topic")
		})
	}
}

func TestAMailboxOnAServerAndACalendar(t *testing.T) {
	u := newUser(t)
	server := testenv.Dovecot(t)
	calendar := testenv.StartRadicale(t)
	server.Recreate("Outgoing")
	server.Append("Outgoing", time.Now(),
		mailFrom("Ann Lee <ann@example.org>", "1"), mailFrom("Ann Lee <ann@studio.example>", "2"),
		mailFrom("Her Boss <boss@studio.example>", "redirected"))
	server.Append("INBOX", time.Now().AddDate(0, -2, 0), mailAsking("minutes"))
	server.Append("INBOX", time.Now(), mailAsking("slides"))
	u.append("dav-password", calendar.Password+"\r\n")
	args := u.flags(server.URL("INBOX"),
		"--calendar", calendar.URL, "--calendar-user", calendar.User, "--calendar-password-file", "dav-password")

	u.fail(2, "JUDGE_IMAP_PASSWORD", args...)
	u.env = append(u.env, "JUDGE_IMAP_PASSWORD=not-the-password")
	if stderr := u.fail(1, "refused the login", args...); strings.Contains(stderr, "not-the-password") {
		t.Errorf("the password is shown: %s", stderr)
	}
	same(t, "files after a failure", u.configFiles())

	u.env = append(u.env, "JUDGE_IMAP_PASSWORD="+testenv.IMAPPassword)
	pipeline, digest := u.setUp(args...)
	same(t, "inputs", u.inputs(), server.URL("INBOX"), server.URL("Outgoing"))
	same(t, "me", u.config().Me, "ann@example.org", "Ann Lee", "ann@studio.example")
	same(t, "files", u.configFiles(), "caldav-password", "config.json", "imap-password", "ntfy-topic")
	state, err := os.ReadFile(string(u.config().DBPath))
	u.check(err)
	for _, secret := range []string{testenv.IMAPPassword, calendar.Password, topic} {
		if strings.Contains(u.read(configFile)+pipeline+digest+string(state), secret) {
			t.Errorf("%q is outside its own file", secret)
		}
	}

	day := time.Now().AddDate(0, 0, 10).Format("2 January 2006")
	server.Append("INBOX", time.Now(), mailAsking("contract"),
		"From: desk@dental.example\nTo: ann@example.org\nSubject: Check-up\n\nYour check-up is confirmed for "+day+" at 3:30pm.\n")
	u.setUp(args...)
	var overlapping sync.WaitGroup
	for range 3 {
		overlapping.Go(func() {
			if out, err := asCron(pipeline).CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	overlapping.Wait()
	u.wasPushed("contract", "check-up")
	if events := calendar.Events(t); len(events) != 1 {
		t.Errorf("the calendar has %+v", events)
	}
	if got := server.Unread("INBOX"); got != 4 {
		t.Errorf("%d of 4 mails are still unread", got)
	}
	u.tick(digest)
	if pushes := u.pushes(); len(pushes) != 3 || !strings.Contains(pushes[2].Message, "contract") {
		t.Errorf("want a digest with the contract, got %+v", pushes)
	}
}

func TestOtherPlacesOfThePassword(t *testing.T) {
	t.Parallel()
	server := testenv.Dovecot(t)
	ways := map[string]struct {
		config string
		flags  []string
	}{
		"the config's file":     {config: `{"imap": {"password_file": "../../password"}}`},
		"the config's variable": {config: `{"imap": {"accounts": {"user": "ann@example.org", "password_env": "MY_PASSWORD"}}}`},
		"a file":                {flags: []string{"--password-file", "password"}},
		"a command":             {flags: []string{"--password-command", "./show mail"}},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.env = append(u.env, "MY_PASSWORD="+testenv.IMAPPassword)
			u.append("password", testenv.IMAPPassword+"\n")
			u.append("show", "#!/bin/sh\necho "+testenv.IMAPPassword+"\n")
			u.check(os.Chmod(u.path("show"), 0o700))
			if way.config != "" {
				u.append(configFile, way.config)
			}
			pipeline, _ := u.setUp(u.flags(server.URL("INBOX"), append(way.flags, "--overwrite")...)...)
			u.tick(pipeline)
		})
	}
}

func TestAServerThatOnlyDNSNamesGetsNoPasswordUnasked(t *testing.T) {
	u := newUser(t)
	server := testenv.Dovecot(t)
	u.env = append(u.env, serverVariable+"="+server.Addr, "JUDGE_IMAP_PASSWORD="+testenv.IMAPPassword)
	u.fail(1, "give --server imap://"+server.Addr, u.flags(testenv.IMAPUser)...)
	u.setUp(u.flags(testenv.IMAPUser, "--server", "imap://"+server.Addr, "--sent", "none")...)
	same(t, "inputs", u.inputs(), server.URL("INBOX"))
}

func TestTheLinesNeedNothingOfTheShell(t *testing.T) {
	u := newUser(t)
	const odd = `100% it's a\\b $HOME`
	u.append(odd+"/feed.jsonl", recordAsking("slides"))
	u.env = append(u.env, "JUDGE_DB="+odd+"/state/j.db", "JUDGE_MODELS=models", "TZ=Asia/Seoul", "LANG=ko_KR.UTF-8")
	pipeline, digest := u.setUp(u.flags(odd+"/feed.jsonl", "--config", odd+"/new/judge.json")...)
	u.append(odd+"/feed.jsonl", recordAsking("contract"))
	u.tick(pipeline)
	u.wasPushed("contract")
	u.tick(digest)
	written := u.read(odd + "/new/judge.json")
	if !strings.Contains(written, `  "timezone": "Asia/Seoul"`) || !strings.Contains(written, `"preset": "schedule-ko"`) {
		t.Errorf("the zone and the language are not kept:\n%s", written)
	}
	if !strings.Contains(pipeline, "JUDGE_MODELS="+u.path("models")) {
		t.Errorf("cron would not find the encoder: %s", pipeline)
	}
	if _, err := os.Stat(u.path(".local")); err == nil {
		t.Error("something was kept in the default place")
	}
}

func TestAConfigIsChangedOnlyWhenAsked(t *testing.T) {
	u := newUser(t)
	const old = `{"vip": "boss@studio.example", // mine
		"db_path": "~/j.db", "inputs": "~/a.jsonl", "channels": {"quiet_hours": "03:00-03:01"}}`
	u.append(configFile, old)
	u.append(".config/judge/ntfy-topic", "something else")
	u.append("a.jsonl", "")
	u.append("b.jsonl", recordAsking("slides"))
	u.fail(2, "--overwrite", u.flags("b.jsonl")...)
	u.fail(2, "--overwrite", u.flags("a.jsonl")...)
	if u.read(configFile) != old || len(u.ntfy.Messages(t, topic)) > 0 {
		t.Fatal("a refused init has done something")
	}

	u.setUp(u.flags("b.jsonl", "--overwrite")...)
	c := u.config()
	same(t, "inputs", u.inputs(), u.path("b.jsonl"))
	same(t, "vip", c.VIP, "boss@studio.example")
	if c.Channels.QuietHours.IsZero() || !strings.Contains(u.read(configFile), `"~/j.db"`) || !c.Channels.Ntfy.Buttons {
		t.Errorf("the config is now\n%s", u.read(configFile))
	}
	if u.read(configFile+".old") != old || u.read(".config/judge/ntfy-topic") != "something else" {
		t.Error("an old file is lost")
	}
	// With nothing to change, it prints the lines again.
	if pipeline, _ := u.setUp("init", "--yes", "--db", "other.db"); !strings.Contains(pipeline, "--db "+u.path("other.db")) {
		t.Errorf("the line does not name the state file: %s", pipeline)
	}
}

func TestABrokenConfigIsReplacedOnlyWhenAsked(t *testing.T) {
	u := newUser(t)
	u.append(configFile, `{"me": `)
	u.append("feed.jsonl", "")
	u.fail(2, "not valid JSON", u.flags("feed.jsonl")...)
	u.fail(2, "not valid JSON", "init", "--yes")
	u.append("typo.json", `{"inputs": "feed.jsonl", "channels": {"notifier": "nfty"}}`)
	u.fail(2, "unknown notifier", "init", "--yes", "--config", "typo.json")
	u.setUp(u.flags("feed.jsonl", "--overwrite")...)
	same(t, "inputs", u.inputs(), u.path("feed.jsonl"))
}

func TestWhatCameAfterASetupIsNeverBacklog(t *testing.T) {
	u := newUser(t)
	u.append("feeds/a.jsonl", recordAsking("slides"))
	u.setUp(u.flags("feeds/*.jsonl")...)
	u.check(os.Remove(u.path("feeds/a.jsonl")))
	u.append("feeds/b.jsonl", recordAsking("contract"))
	u.check(os.Remove(u.path(configFile)))
	u.append("other.jsonl", recordAsking("minutes"))
	pipeline, _ := u.setUp(u.flags("feeds/*.jsonl", "--mailbox", "other.jsonl")...)
	u.tick(pipeline)
	u.wasPushed("contract")
}

func TestItRunsAgainAfterAFailureAtEachStep(t *testing.T) {
	u := newUser(t)
	u.fail(1, "no such file", u.flags("feed.jsonl")...)
	u.append("feed.jsonl", recordAsking("slides"))
	u.fail(1, "neither a Maildir", u.flags(".")...)
	u.fail(1, "cannot reach", u.flags("feed.jsonl", "--ntfy", "http://"+testenv.FreeAddr(t)+"/"+topic)...)
	u.fail(1, "calendar", u.flags("feed.jsonl", "--calendar", "http://"+testenv.FreeAddr(t))...)
	u.fail(1, "feed.jsonl/j.db", u.flags("feed.jsonl", "--db", "feed.jsonl/j.db")...)

	// This backlog fails when some of it is committed.
	const streak = 10
	u.append("feed.jsonl", strings.Repeat("{\"id\": 1}\n", streak))
	u.fail(1, "not read to its end", u.flags("feed.jsonl")...)
	same(t, "files", u.configFiles())

	// A bad record is told of, and stops nothing.
	u.append("feed.jsonl", "{torn\n"+recordAsking("minutes"))
	stdout, stderr, code := u.route(u.flags("feed.jsonl")...)
	if code != 0 || !strings.Contains(stderr, fmt.Sprintf("feed.jsonl:%d", streak+2)) {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	pipeline, _, _ := strings.Cut(stdout, "\n")
	u.append("feed.jsonl", recordAsking("contract"))
	u.tick(pipeline)
	u.wasPushed("contract")
}

func TestABacklogThatIsInterruptedGoesOn(t *testing.T) {
	u := newUser(t)
	var backlog strings.Builder
	for i := range 5000 {
		backlog.WriteString(recordAsking(fmt.Sprint("slides of talk ", i)))
	}
	u.append("feed.jsonl", backlog.String())
	cmd := u.command(u.flags("feed.jsonl")...)
	u.check(cmd.Start())
	testenv.Eventually(t, "the state file", func() bool {
		_, err := os.Stat(u.path(".local/state/judge/judge.db"))
		return err == nil
	})
	u.check(cmd.Process.Signal(os.Interrupt))
	if cmd.Wait() != nil {
		same(t, "files", u.configFiles())
	}
	pipeline, _ := u.setUp(u.flags("feed.jsonl")...)
	u.tick(pipeline)
	u.wasPushed()
}

func TestWithNoTerminalItNamesTheFlags(t *testing.T) {
	u := newUser(t)
	u.fail(2, "no terminal to ask on, so init needs these flags: --mailbox INPUT [--me ADDRESS] --ntfy URL --yes", "init")
	u.fail(2, "flags: --ntfy URL see", "init", "--mailbox", "feed.jsonl", "--yes")
	same(t, "files", u.configFiles())
}

func TestYesInstallsNoJobUnlessToldTo(t *testing.T) {
	u := newUser(t)
	cron := testenv.NewCron(t)
	u.env = append(u.env, "PATH="+cron.Bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	u.append("feed.jsonl", "")
	pipeline, digest := u.setUp(u.flags("feed.jsonl")...)
	if table := cron.Table(); table != "" {
		t.Fatalf("the crontab has %s", table)
	}
	for range 2 {
		u.setUp(u.flags("feed.jsonl", "--crontab")...)
	}
	if table := cron.Table(); table != pipeline+"\n"+digest+"\n" {
		t.Errorf("the crontab has\n%s", table)
	}
}

func TestWithNoPhoneCronMailsIt(t *testing.T) {
	u := newUser(t)
	u.append("feed.jsonl", recordAsking("slides"))
	pipeline, _ := u.setUp(u.flags("feed.jsonl", "--ntfy", "none")...)
	u.tick(pipeline)
	u.append("feed.jsonl", recordAsking("contract"))
	if out, err := asCron(pipeline).Output(); err != nil || !strings.Contains(string(out), "the contract") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAJobSetUpByHandOutlivesAFailedInit(t *testing.T) {
	u := newUser(t)
	u.append("feed.jsonl", recordAsking("slides")+strings.Repeat("{\"id\": 1}\n", 10))
	u.fail(1, "not read to its end", u.flags("feed.jsonl")...)
	yesterday := time.Now().AddDate(0, 0, -1)
	u.check(os.Chtimes(u.path(".local/state/judge/judge.db.backlog"), yesterday, yesterday))
	u.append("feed.jsonl", recordAsking("minutes"))
	byHand := exec.Command("sh", "-c", "judge-classify --resume ~/feed.jsonl | judge-route")
	byHand.Env = u.env
	u.check(byHand.Run())

	u.append("feed.jsonl", recordAsking("contract"))
	pipeline, _ := u.setUp(u.flags("feed.jsonl")...)
	u.tick(pipeline)
	u.wasPushed("contract")
}
