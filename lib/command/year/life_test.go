//go:build unix

package year

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const me = "sam@studio.example"

// life is the people who write to the user, the user's answers, and a monitor.
type life struct {
	*world
	questions []*question // the open ones, oldest first
	episodes  map[string]*episode
	events    []*event
	mails     int
	pressed   []*question
	presses   []string // what each posted
	inbox     string   // where that folder is now
}

type question struct {
	matter
	asker   string
	askedAt time.Time
	files   []string // of its mails, in the inbox
}

type episode struct {
	matter
	since time.Time
}

type event struct {
	matter
	organizer string
	invitedAt time.Time
}

const (
	day = 24 * time.Hour
	// A matter is closed, and an event changed, within a week. With the clock at most
	// furthestAhead, no row lapses and no event seems to have begun.
	week          = 7 * day
	furthestAhead = 15 * day
	eventsAhead   = 40 * day
)

var (
	people = []string{"ana@client.example", "ben@print.example", "chloe@school.example", "dev@agency.example"}
	hosts  = []string{"db.shop.example", "web.shop.example", "mail.shop.example"}
)

func newLife(w *world) *life {
	for _, dir := range []string{"Inbox/new", "Inbox/cur", "Sent/new", "Sent/cur"} {
		w.machine.check(os.MkdirAll(w.machine.path(dir), 0o700))
	}
	l := &life{world: w, inbox: "Inbox", episodes: map[string]*episode{}}
	l.appendToLog("")
	return l
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

func (l *life) now() time.Time { return l.machine.clock.trueTime() }

// goOn makes a few things happen.
func (l *life) goOn() {
	doings := []func(){
		l.ask, l.ask, l.ask, l.chaseLatest, l.dealWithAny, l.newsletter,
		l.monitor, l.monitor, l.invite, l.changeEvent,
		l.press, l.press, l.replayPress, l.forgePress,
	}
	l.machine.onOtherDisk(func() {
		l.closeOld()
		l.answerDoubtful()
		for range 1 + l.random.IntN(4) {
			pick(l.world, doings)()
		}
	})
}

func (l *life) closeOld() {
	for len(l.questions) > 0 && l.now().Sub(l.questions[0].askedAt) > week {
		l.dealWith(l.questions[0])
	}
	for _, host := range hosts {
		if e := l.episodes[host]; e != nil && l.now().Sub(e.since) > week {
			l.resolve(host)
		}
	}
	l.events = slices.DeleteFunc(l.events, func(e *event) bool { return l.now().Sub(e.invitedAt) > week })
}

// deliver puts a mail in a folder, and returns its file's name. rest is more headers, and the body.
func (l *life) deliver(folder, tag, from, to, subject, rest string) string {
	l.tick()
	l.mails++
	file := l.machine.path(folder, "new", fmt.Sprintf("%d.%d.host", l.now().Unix(), l.mails))
	mail := fmt.Sprintf("Message-ID: <%s@mail.example>\nDate: %s\nFrom: %s\nTo: %s\nSubject: %s\n%s\n",
		tag, l.now().Format(time.RFC1123Z), from, to, subject, rest)
	l.machine.check(os.WriteFile(file, []byte(mail), 0o600))
	l.touch(file, filepath.Dir(file))
	return filepath.Base(file)
}

// tick gives each message a second of its own.
func (l *life) tick() { l.machine.clock.sleepUntil(l.now().Add(time.Second)) }

// touch gives files the virtual time in place of the real one.
func (l *life) touch(paths ...string) {
	for _, path := range paths {
		l.machine.check(os.Chtimes(path, time.Time{}, time.Now().Add(time.Duration(l.mails))))
	}
}

// moveInbox takes the folder out of judge's sight, as an unmounted disk does, or back.
func (l *life) moveInbox(to string) {
	if to != l.inbox {
		l.machine.check(os.Rename(l.machine.path(l.inbox), l.machine.path(to)))
		l.inbox = to
	}
}

func (l *life) newsletter() {
	tag := l.model.add("newsletter", &matter{closed: true}, false)
	l.deliver(l.inbox, tag, "news@shop.example", me, "Newsletter", "\nIssue "+tag+" has our spring colours.")
}

func (l *life) ask() {
	q := &question{asker: pick(l.world, people), askedAt: l.now()}
	tag := l.model.add("question", &q.matter, true)
	q.files = []string{l.deliver(l.inbox, tag, q.asker, me, "Question", "\nCould you look at "+tag+" for me?")}
	l.questions = append(l.questions, q)
}

// askIntoSpam is ask, but the mail reaches the inbox only when unspam is called.
func (l *life) askIntoSpam() (unspam func()) {
	l.ask()
	name := l.questions[len(l.questions)-1].files[0]
	inInbox := l.machine.path(l.inbox, "new", name)
	inSpam := l.machine.path("spam-" + name)
	l.machine.check(os.Rename(inInbox, inSpam))
	return func() {
		l.machine.check(os.Rename(inSpam, inInbox))
		l.touch(filepath.Dir(inInbox))
	}
}

func (q *question) inReply() string {
	return "In-Reply-To: <" + q.messages[0].tag + "@mail.example>\n\n"
}

func (l *life) chaseLatest() {
	if len(l.questions) == 0 {
		return
	}
	q := l.questions[len(l.questions)-1]
	if l.now().Sub(q.askedAt) < day && !slices.Contains(l.pressed, q) {
		l.chase(q)
	}
}

// chase must come so soon after the question that it is no news.
func (l *life) chase(q *question) {
	tag := l.model.add("chase", &q.matter, false)
	q.files = append(q.files, l.deliver(l.inbox, tag, q.asker, me, "Re: Question", q.inReply()+"Any update?\n\n-- \n"+tag))
}

func (l *life) dealWithAny() {
	if len(l.questions) > 0 {
		l.dealWith(pick(l.world, l.questions))
	}
}

// dealWith closes a question in one of the ways that a mail program shows.
func (l *life) dealWith(q *question) {
	l.questions = slices.DeleteFunc(l.questions, func(open *question) bool { return open == q })
	l.pressed = slices.DeleteFunc(slices.Clone(l.pressed), func(other *question) bool { return other == q })
	q.closed = true
	pick(l.world, []func(*question){l.reply, l.reply, l.flagAnswered, l.archive})(q)
}

func (l *life) reply(q *question) {
	tag := l.model.add("reply", &q.matter, false)
	l.deliver("Sent", tag, me, q.asker, "Re: Question", q.inReply()+"Here it is, as "+tag+".")
}

func (l *life) flagAnswered(q *question) {
	l.diary.count("mail flagged as answered", q.messages[0].tag)
	for _, file := range q.files {
		l.machine.check(os.Rename(l.machine.path(l.inbox, "new", file), l.machine.path(l.inbox, "cur", file+":2,RS")))
	}
	l.touch(l.machine.path(l.inbox, "new"), l.machine.path(l.inbox, "cur"))
}

func (l *life) archive(q *question) {
	l.diary.count("mail archived", q.messages[0].tag)
	for _, file := range q.files {
		l.machine.check(os.Remove(l.machine.path(l.inbox, "new", file)))
	}
	l.touch(l.machine.path(l.inbox, "new"))
}

// monitor starts an episode of a host's alert, repeats it or ends it.
func (l *life) monitor() {
	host := pick(l.world, hosts)
	e := l.episodes[host]
	switch {
	case e == nil:
		l.tick()
		e = &episode{since: l.now()}
		l.episodes[host] = e
		l.model.add("alert", &e.matter, true)
		l.logAlert(host, "firing")
	case l.oneIn(2):
		l.diary.count("alert repeated", e.messages[0].tag)
		l.logAlert(host, "firing")
	default:
		l.resolve(host)
	}
}

func (l *life) resolve(host string) {
	e := l.episodes[host]
	l.diary.count("alert resolved", e.messages[0].tag)
	e.closed = true
	l.logAlert(host, "resolved")
	delete(l.episodes, host)
}

// logAlert writes what Alertmanager posts.
func (l *life) logAlert(host, status string) {
	const line = `{"receiver":"judge","alerts":[{"status":%q,"fingerprint":%q,"labels":{"alertname":"Disk","instance":%[2]q},` +
		`"annotations":{"summary":"Volume %s is %d%% full"},"startsAt":%q,"endsAt":%q}]}` + "\n"
	l.tick()
	e := l.episodes[host]
	var ended time.Time
	if e.closed {
		ended = l.now()
	}
	percent := 90 + l.random.IntN(10)
	l.appendToLog(fmt.Sprintf(line, status, host, e.messages[0].tag, percent,
		e.since.Format(time.RFC3339), ended.Format(time.RFC3339)))
}

func (l *life) appendToLog(text string) {
	log, err := os.OpenFile(l.machine.path("alerts.jsonl"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	l.machine.check(err)
	_, err = log.WriteString(text)
	l.machine.check(errors.Join(err, log.Close()))
	l.touch(log.Name())
}

func (l *life) rotateLog() {
	log := l.machine.path("alerts.jsonl")
	l.machine.check(os.Rename(log, log+l.now().Format("-20060102T1504")))
	l.appendToLog("")
}

func (l *life) invite() {
	e := &event{organizer: pick(l.world, people), invitedAt: l.now()}
	e.uid = fmt.Sprintf("%d@calendar.example", l.mails)
	e.start = l.now().Add(eventsAhead).Truncate(time.Hour)
	l.events = append(l.events, e)
	l.sendInvitation(e, "invitation", "REQUEST")
}

func (l *life) changeEvent() {
	if len(l.events) == 0 {
		return
	}
	e := pick(l.world, l.events)
	if !l.oneIn(3) {
		e.start = e.start.Add(day + time.Hour)
		l.sendInvitation(e, "move", "REQUEST")
		return
	}
	l.events = slices.DeleteFunc(l.events, func(other *event) bool { return other == e })
	e.closed = true
	l.sendInvitation(e, "cancellation", "CANCEL")
}

func (l *life) sendInvitation(e *event, kind, method string) {
	const stamp = "20060102T150405Z"
	const body = `MIME-Version: 1.0
Content-Type: multipart/alternative; boundary=part

--part
Content-Type: text/plain

Project review %[1]s
--part
Content-Type: text/calendar; method=%[2]s

BEGIN:VCALENDAR
VERSION:2.0
METHOD:%[2]s
BEGIN:VEVENT
UID:%[3]s
SEQUENCE:%[4]d
DTSTAMP:%[5]s
DTSTART:%[6]s
DURATION:PT1H
SUMMARY:Project review %[1]s
ORGANIZER:mailto:%[7]s
ATTENDEE:mailto:` + me + `
END:VEVENT
END:VCALENDAR
--part--`
	sequence := len(e.messages)
	tag := l.model.add(kind, &e.matter, true)
	l.deliver(l.inbox, tag, e.organizer, me, "Project review "+tag,
		fmt.Sprintf(body, tag, method, e.uid, sequence, l.now().Format(stamp), e.start.Format(stamp), e.organizer))
}
