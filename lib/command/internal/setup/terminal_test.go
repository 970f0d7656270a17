package setup_test

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/dev/terminal"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A sitting is a user at a terminal, running init.
type sitting struct {
	*user
	*terminal.Terminal
	// answered is the transcript when the last question was answered.
	answered string
}

func (u *user) sit(command ...string) *sitting {
	env := append([]string{"JUDGE_CONFIG=" + u.path(configFile)}, u.env...)
	return &sitting{user: u, Terminal: terminal.Start(u.T, u.home, env, command...)}
}

// await returns the screen once a new question, which has this text, is on its last line.
func (s *sitting) await(question string) string {
	s.Helper()
	return s.WaitUntil(question, func(screen string) bool {
		lastLine := screen[strings.LastIndexByte(screen, '\n')+1:]
		return strings.Contains(lastLine, question) && strings.Count(s.Transcript(), "\n") > strings.Count(s.answered, "\n")
	})
}

func (s *sitting) answer(question, answer string) {
	s.Helper()
	s.await(question)
	s.answered = s.Transcript()
	s.Type(answer + "\r")
}

// finish checks the exit code, and that the terminal has had to break no line of prose.
func (s *sitting) finish(wantCode int, lastWords string) (transcript string) {
	s.Helper()
	s.WaitFor(lastWords)
	code := s.Wait()
	transcript = s.Transcript()
	s.Log("\n" + transcript)
	if code != wantCode {
		s.Fatalf("exit code %d, want %d", code, wantCode)
	}
	for line := range strings.Lines(transcript) {
		isToBeCopied := strings.Contains(line, " * * * ") || len(strings.Fields(line)) == 1
		if shell.Columns(strings.TrimSpace(line)) > terminal.Columns && !isToBeCopied {
			s.Errorf("too wide: %s", line)
		}
	}
	return transcript
}

// scan reads the QR code on a screen with a real reader, as white on black.
func scan(t *testing.T, screen string) string {
	t.Helper()
	const pixels = 6
	picture := image.NewGray(image.Rect(0, 0, terminal.Columns*pixels, 2*terminal.Rows*pixels))
	light := func(x, y int) {
		draw.Draw(picture, image.Rect(x*pixels, y*pixels, (x+1)*pixels, (y+1)*pixels), image.NewUniform(color.White), image.Point{}, draw.Src)
	}
	for row, line := range strings.Split(screen, "\n") {
		for x, character := range []rune(line) {
			if character == '█' || character == '▀' {
				light(x, 2*row)
			}
			if character == '█' || character == '▄' {
				light(x, 2*row+1)
			}
		}
	}
	f, err := os.Create(filepath.Join(t.TempDir(), "screen.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := png.Encode(f, picture); err != nil {
		t.Fatal(err)
	}
	text, err := exec.Command(testenv.Need(t, "zbarimg"), "--quiet", "--raw", "--nodbus", f.Name()).Output()
	if err != nil {
		t.Fatalf("zbarimg: %v\n%s", err, screen)
	}
	return strings.TrimSpace(string(text))
}

// Under make soak, real cron runs the line, which takes up to two minutes.
func TestFromNothingToThePhoneAndBack(t *testing.T) {
	u := newUser(t)
	server := testenv.Dovecot(t)
	calendar := testenv.StartRadicale(t)
	cron := testenv.NewCron(t)
	const others = "MAILTO=\n# mine\n0 3 1 1 * /bin/true\n"
	cron.SetTable(others)
	server.Recreate("Outgoing")
	server.Append("Outgoing", time.Now(), mailFrom("김지민 <ann@example.org>", "1"), mailFrom("김지민 <jimin@studio.example>", "2"))
	server.Append("INBOX", time.Now(), mailAsking("slides"))
	u.env = append(u.env, serverVariable+"="+server.Addr, "PATH="+cron.Bin+":"+os.Getenv("PATH"), "LANG=C.UTF-8")
	const oddConfig = "~/my 100% config/judge.json"

	s := u.sit("judge-route", "init", "--config", oddConfig)
	s.answer("Mailbox:", testenv.IMAPUser)
	s.answer("Server [imap://"+server.Addr+"]:", "")
	s.answer("Password:", "not-the-password")
	s.answer("Password:", testenv.IMAPPassword)
	s.await("You: ann@example.org, 김지민, jimin@studio.example")
	s.Type(", 지민님")
	s.Press("BSpace")
	s.answer("jimin@studio.example, 지민", "")
	s.answer("ntfy server", u.ntfy.URL)
	address := scan(t, s.await("Do you see it?"))
	s.answer("Do you see it?", "n")
	s.answer("Do you see it?", "ㅛ")
	s.answer("Calendar [none]:", calendar.URL)
	s.answer("User:", calendar.User)
	s.answer("Password:", calendar.Password)
	s.answer("Install it? [y/N]", "")
	s.answer("Add them to your crontab? [Y/n]", "")
	transcript := s.finish(0, "lists what waits for you")
	for _, want := range []string{"refused the login", "Your sent mail is in Outgoing", "INBOX: 1 seen", address} {
		if !strings.Contains(transcript, want) {
			t.Errorf("the screen never said %q", want)
		}
	}
	for _, password := range []string{"not-the-password", testenv.IMAPPassword, calendar.Password} {
		if strings.Contains(transcript, password) {
			t.Errorf("the screen showed %q", password)
		}
	}
	u.topic = strings.TrimPrefix(address, u.ntfy.URL+"/")
	if tests := u.ntfy.Messages(t, u.topic); len(tests) != 2 || !regexp.MustCompile(`^judge(-[a-z2-7]{5}){5}$`).MatchString(u.topic) {
		t.Fatalf("the topic %s has %+v", u.topic, tests)
	}
	if written := u.read(oddConfig[2:]); !strings.Contains(written, `"김지민", "jimin@studio.example", "지민"]`) {
		t.Errorf("the config is\n%s", written)
	}
	added, keepsOthers := strings.CutPrefix(cron.Table(), others)
	pipeline, _, _ := strings.Cut(added, "\n")
	if !keepsOthers || strings.Count(added, "\n") != 2 || !strings.Contains(transcript, pipeline) {
		t.Fatalf("the crontab has\n%s", cron.Table())
	}

	nextRun := func(hasHappened func() bool) {
		u.tick(pipeline)
		if !hasHappened() {
			t.Fatal("the run has done nothing")
		}
	}
	if usesCron := testenv.Size(0, 1) == 1; usesCron {
		cron.SetTable(strings.Replace(cron.Table(), "*/5 ", "* ", 1))
		cron.Start()
		nextRun = func(hasHappened func() bool) {
			testenv.Eventually(t, "cron", func() bool {
				time.Sleep(time.Second)
				return hasHappened()
			})
		}
	}
	day := time.Now().AddDate(0, 0, 10).Format("2 January 2006")
	server.Append("INBOX", time.Now(),
		"Message-ID: <quote@client.example>\nFrom: 박서준 <park@client.example>\nTo: ann@example.org\nSubject: 견적서\n\n"+
			"지민님, 견적서 확인하고 오늘 중으로 회신 부탁드립니다.\n",
		"From: desk@dental.example\nTo: ann@example.org\nSubject: Check-up\n\nYour check-up is confirmed for "+day+" at 3:30pm.\n")
	nextRun(func() bool { return len(u.pushes()) >= 2 && len(calendar.Events(t)) == 1 })
	u.wasPushed("회신 부탁드립니다", "check-up")

	isPending := func() bool {
		pending, _, _ := u.route("pending", "--config", oddConfig)
		return strings.Contains(pending, "견적서")
	}
	if !isPending() {
		t.Fatal("the mail is not pending")
	}
	for _, push := range u.pushes() {
		if strings.Contains(push.Message, "견적서") {
			u.ntfy.Press(t, push, "Done")
		}
	}
	nextRun(func() bool { return !isPending() })
	if item, _, _ := u.route("search", "견적서", "--config", oddConfig); !strings.Contains(item, `"status":"resolved"`) {
		t.Errorf("the mail is now %s", item)
	}
}

func TestLeavingKeepsNoPasswordAndTheSameTopic(t *testing.T) {
	u := newUser(t)
	server := testenv.Dovecot(t)
	u.env = append(u.env, "JUDGE_IMAP_PASSWORD="+testenv.IMAPPassword)
	var topics []string
	for _, key := range []string{"C-c", "C-d"} {
		s := u.sit("judge-route", "init", "--mailbox", server.URL("INBOX"), "--sent", "none", "--me", "지민", "--ntfy", u.ntfy.URL)
		topics = append(topics, regexp.MustCompile(`judge-\S{29}`).FindString(s.await("Do you see it?")))
		s.Press(key)
		s.finish(1, "the config was not written")
		same(t, "files", u.configFiles(), "ntfy-topic")
	}
	if topics[0] == "" || topics[0] != topics[1] {
		t.Errorf("the topics were %q", topics)
	}
}

func TestCtrlCAtAPasswordGivesTheTerminalBack(t *testing.T) {
	u := newUser(t)
	script := `trap : INT; judge-route init --mailbox "$0"; stty -a | grep -o -- '-\?echo '; echo ended`
	s := u.sit("sh", "-c", script, "imap://ann@"+testenv.FreeAddr(t))
	s.await("Password:")
	s.Press("C-c")
	if screen := s.WaitFor("ended"); !strings.Contains(screen, "stopped") || !strings.Contains(screen, "\necho") {
		t.Errorf("the screen is\n%s", screen)
	}
}

func TestWrongAnswersAreAskedAgain(t *testing.T) {
	const token = "tk_0123456789abcdefghijklmnopqrs"
	const hashOfSomePassword = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C"
	u := newUser(t, "--auth-file", filepath.Join(t.TempDir(), "auth.db"), "--auth-default-access", "read-only",
		"--auth-users", "ann:"+hashOfSomePassword+":admin", "--auth-tokens", "ann:"+token)
	u.append("채팅 기록.log", "내일까지 자료 보내 주세요.\n")
	s := u.sit("judge-route", "init", "--encoder=false", "--crontab=false")
	s.answer("Mailbox:", "nowhere")
	s.answer("Mailbox:", "imap://ann@"+testenv.FreeAddr(t))
	s.answer("Password:", "")
	s.answer("Mailbox:", "~/채\t")
	s.answer("Is each line a message?", "maybe")
	s.answer("Is each line a message?", "y")
	s.answer("You:", "지민")
	s.answer("ntfy server", "my-topic")
	s.answer("ntfy server", u.ntfy.URL+"/"+topic)
	s.answer("Access token:", strings.Replace(token, "0", "1", 1))
	s.answer("Access token:", token)
	s.answer("Do you see it?", "")
	s.answer("Calendar", "yes")
	s.answer("Calendar", "~/달력")
	transcript := s.finish(0, "lists what waits for you")
	same(t, "files", u.configFiles(), "config.json", "ntfy-token", "ntfy-topic")
	// A phone could not write to the reply topic on this server.
	if u.config().Channels.Ntfy.Buttons || !strings.Contains(transcript, "no buttons") {
		t.Error("want buttons off, and a word of it")
	}
	u.append("채팅 기록.log", "견적서 확인하고 오늘 중으로 회신 부탁드립니다.\n")
	u.tick(regexp.MustCompile(`\*/5 .*`).FindString(transcript))
	u.wasPushed("견적서")
}

func TestASecondSittingMayKeepOrChangeTheConfig(t *testing.T) {
	u := newUser(t)
	u.append("feed.jsonl", recordAsking("slides"))
	pipeline, digest := u.setUp(u.flags("feed.jsonl")...)
	u.append("feed.jsonl", recordAsking("contract"))
	written := u.read(configFile)

	// With stdout in a file the questions are still asked, and the file has only the lines.
	s := u.sit("sh", "-c", "judge-route init --encoder=false --crontab=false >lines")
	s.answer("Change it?", "")
	s.finish(0, "lists what waits for you")
	if u.read(configFile) != written || u.read("lines") != pipeline+"\n"+digest+"\n" {
		t.Errorf("the lines are\n%s\nand the config is\n%s", u.read("lines"), u.read(configFile))
	}

	s = u.sit("judge-route", "init", "--encoder=false", "--crontab=false")
	s.answer("Change it?", "y")
	s.answer("Mailbox [keep]:", "")
	s.answer("You: ann@example.org", ", Ann")
	s.answer("ntfy server [keep]:", "")
	s.answer("Calendar [none]:", "")
	s.finish(0, "lists what waits for you")
	same(t, "me", u.config().Me, "ann@example.org", "Ann")
	u.tick(pipeline)
	u.wasPushed("contract")
}

func TestADownloadThatFailsStopsNothing(t *testing.T) {
	u := newUser(t)
	u.append("feed.jsonl", "")
	u.env = append(u.env, "HF_ENDPOINT="+u.ntfy.URL+"/no/models/here")
	s := u.sit("judge-route", "init", "--mailbox", "feed.jsonl", "--me", "Ann", "--ntfy", "none", "--calendar", "none", "--crontab=false")
	s.answer("Install it?", "y")
	s.WaitFor("lists what waits for you")
	if transcript := s.Transcript(); s.Wait() != 1 || !strings.Contains(transcript, "encoder install tries again") {
		t.Errorf("the terminal showed\n%s", transcript)
	}
}

func TestTheBacklogHasABarAndTheClassifierBeside(t *testing.T) {
	u := newUser(t)
	u.maildir("Maildir")
	for _, thing := range []string{"slides", "minutes", "contract"} {
		u.append("Maildir/cur/"+thing, mailAsking(thing))
	}
	// This judge-classify holds back its last record until the test has seen the bar.
	u.append("bin/classify", `#!/bin/sh
echo "$@" >arguments
"$REAL_CLASSIFY" "$@" >judged
sleep 0.2
head -n 2 judged
until [ -e go-on ]; do sleep 0.05; done
tail -n 1 judged
`)
	u.check(os.Symlink(testenv.Need(t, "judge-route"), u.path("bin/judge-route")))
	// A copy by another process is never a busy text file.
	u.check(exec.Command("install", u.path("bin/classify"), u.path("bin/judge-classify")).Run())
	u.env = append(u.env, "REAL_CLASSIFY="+testenv.Need(t, "judge-classify"), "PATH="+u.path("bin")+":"+os.Getenv("PATH"))
	s := u.sit(append([]string{"judge-route"}, u.flags("Maildir")...)...)
	s.WaitFor("Maildir [#############       ] 2 of 3")
	u.append("go-on", "")
	transcript := s.finish(0, "lists what waits for you")
	if !strings.Contains(transcript, "* * * "+u.path("bin/judge-classify")) || strings.Contains(transcript, "2 of 3") {
		t.Error("want the programs by the path that was called, and the bar gone")
	}
	if arguments := u.read("arguments"); !strings.Contains(arguments, "--no-encoder") {
		t.Errorf("judge-classify had %s", arguments)
	}
}
