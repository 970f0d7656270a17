//go:build unix

package year

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// The model knows what was written to the user and what has reached them. Its rules are:
//
//  1. Nothing is lost. Some time after all is well, each piece of news has reached each
//     channel, unless later events have made it stale.
//  2. Nothing else is pushed: no newsletter, chase, reply or all-clear. judge tells of
//     a failing input or buttons only if something has kept it from reading them.
//  3. A push comes again only if its last copy was in flight, and then it says so. In
//     flight means that the answer was lost, or that a kill or a full disk came before
//     the answer could be recorded.
//  4. After a restore, a push may come once more, unmarked, if its last copy was answered
//     after the backup was made. That includes the send that was under way at the restore,
//     and each reminder since the backup.
//  5. The calendar has one entry for each event, at its latest time, and none for one
//     that is cancelled.
//  6. judge-route pending has one row for each open matter, and none for a closed one.
//  7. A press counts once, and a forged one never. Tomorrow takes the row away until the
//     next morning, and then brings one reminder. A press is in doubt only after a restore
//     that forgot its notification, or if it is Tomorrow and the clock is wrong.
//  8. When a matter closes, its notification leaves the phone, unless a restore forgot it,
//     or it was in flight and has been repeated in a digest.
type model struct {
	diary *diary
	clock *clock

	mu       sync.Mutex
	messages map[string]*message // by tag
	fresh    []*message          // those since the last reckoning
	matters  []*matter
	// unnamed counts the messages that digests have only counted, since the last reckoning.
	unnamed int
	copies  []*lastCopy
	showing map[string]*lastCopy // on the phone, by slot
	// restoredAt has the time of a restore for each channel, until its next push.
	restoredAt map[channel]time.Time
	recording  bool // the programs can write to the state file
	// hindered says that reading or storing may have failed since the last reckoning.
	hindered bool
	wrong    []string
}

type channel string

const (
	viaWebhook channel = "the webhook"
	viaPhone   channel = "the phone"
)

// A matter is a question, an episode of an alert, or an event.
type matter struct {
	messages []*message
	closed   bool
	// uid and start are those of an event.
	uid   string
	start time.Time

	pressed      *lastCopy // whose button was pressed
	snoozedUntil time.Time
	inDoubt      bool
}

// A message has a tag in its text, by which the model knows it in any push.
type message struct {
	tag            string
	kind           string
	matter         *matter
	isNews         bool
	copies         map[channel]*lastCopy
	awaitsReminder bool
	// forgottenReminders were sent since the backup that was last restored.
	forgottenReminders int
}

var (
	tagPattern = regexp.MustCompile(`\bzq\d+x\b`)
	ownNotice  = regexp.MustCompile(`(Inbox|Sent|alerts.jsonl) (has been failing|is being read again)|` +
		`The buttons on ntfy have not worked|Messages have been read but not routed`)
)

// A lastCopy is the latest push of a message to one channel.
type lastCopy struct {
	card
	of         *message
	answeredAt time.Time // by the timers' clock
	inFlight   bool
	forgotten  bool // by a restore
	isReminder bool
}

func newModel(d *diary, c *clock) *model {
	return &model{diary: d, clock: c, messages: map[string]*message{}, showing: map[string]*lastCopy{}, recording: true}
}

// add notes a message that is about to be written, and returns its tag.
func (m *model) add(kind string, about *matter, isNews bool) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	tag := fmt.Sprintf("zq%dx", len(m.messages)+1)
	added := &message{tag: tag, kind: kind, matter: about, isNews: isNews, copies: map[channel]*lastCopy{}}
	if len(about.messages) == 0 {
		m.matters = append(m.matters, about)
	}
	about.messages = append(about.messages, added)
	m.messages[tag] = added
	m.fresh = append(m.fresh, added)
	m.diary.count("message: "+kind, tag, "in the matter of", about.messages[0].tag)
	return tag
}

// A push is a notification, or a digest of several, as it arrives.
type push struct {
	channel  channel
	text     string
	marked   bool // as a possible repeat
	answered bool
	card     card
	isDigest bool
	unnamed  int // the messages that a digest only counts
}

// receive holds a push to rules 2, 3 and 4, and notes it.
func (m *model) receive(p push) {
	m.mu.Lock()
	defer m.mu.Unlock()
	tags := slices.Compact(slices.Sorted(slices.Values(tagPattern.FindAllString(p.text, -1))))
	m.diary.count("push to "+string(p.channel), fmt.Sprint(tags, " marked: ", p.marked))
	isExpectedNotice := m.hindered && ownNotice.MatchString(p.text)
	if len(tags) == 0 && !isExpectedNotice {
		m.complain("%s was told what nobody wrote: %q", p.channel, p.text)
	}
	if p.isDigest {
		m.unnamed += p.unnamed
		maps.DeleteFunc(m.showing, func(_ string, c *lastCopy) bool { return c.inFlight })
	}
	const longestSend = 30 * time.Second // with its retries
	spansRestore := time.Since(m.restoredAt[p.channel]) < longestSend
	delete(m.restoredAt, p.channel)
	for _, tag := range tags {
		isReminder := m.judge(p, m.messages[tag])
		m.addCopy(p.channel, &lastCopy{
			of: m.messages[tag], card: p.card, inFlight: !p.answered || !m.recording, forgotten: spansRestore,
			isReminder: isReminder,
		})
	}
}

// judge complains unless a message may be in this push.
func (m *model) judge(p push, pushed *message) (isReminder bool) {
	last := pushed.copies[p.channel]
	mayRemind := m.isReminderDue(pushed) || (pushed.awaitsReminder && pushed.matter.inDoubt)
	switch {
	case !pushed.isNews:
		m.complain("%s was told of %v, which is no news: %q", p.channel, pushed, p.text)
	case last == nil:
	case last.forgotten:
		m.diary.count("repeat after a restore")
	case last.inFlight && p.marked:
		m.diary.count("repeat of a send in flight")
	case p.channel == viaPhone && mayRemind:
		m.diary.count("reminder")
		pushed.awaitsReminder = false
		return true
	case p.channel == viaPhone && pushed.forgottenReminders > 0:
		m.diary.count("repeat after a restore")
		pushed.forgottenReminders--
	case last.inFlight:
		m.complain("%s was told again of %v, with no mark", p.channel, pushed)
	default:
		m.complain("%s was told again of %v, which was not in flight", p.channel, pushed)
	}
	return false
}

func (m *model) addCopy(via channel, c *lastCopy) {
	c.answeredAt = time.Now().Add(latency)
	c.of.copies[via] = c
	m.copies = append(m.copies, c)
	if c.slot != "" {
		m.showing[c.slot] = c
	}
}

func (msg *message) String() string { return fmt.Sprintf("%s (%s)", msg.tag, msg.kind) }

func (m *model) complain(format string, args ...any) {
	m.wrong = append(m.wrong, fmt.Sprintf(format, args...))
}

// noteFailure takes a command that failed.
func (m *model) noteFailure(command string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recording {
		m.complain("%s failed, though the disk has room", command)
	}
}

// wrongs returns what has broken a rule.
func (m *model) wrongs() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.wrong)
}

// answeredSince returns the copies that the sender cannot have recorded before t. Work
// takes no virtual time, so it has recorded all others.
func (m *model) answeredSince(t time.Time) []*lastCopy {
	i, _ := slices.BinarySearchFunc(m.copies, t, func(c *lastCopy, t time.Time) int { return c.answeredAt.Compare(t) })
	return m.copies[i:]
}

// setRecording says whether the programs can write to the state file.
func (m *model) setRecording(recording bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recording = recording
	if recording {
		return
	}
	m.hindered = true
	for _, c := range m.answeredSince(time.Now()) {
		c.inFlight = true
	}
}

// hinder says that an input cannot be read.
func (m *model) hinder() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hindered = true
}

// restore says that the state file is again as it was at that time.
func (m *model) restore(backedUp time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.restoredAt = map[channel]time.Time{viaWebhook: time.Now(), viaPhone: time.Now()}
	m.hindered = true // the backup may be from a time when it was
	for _, msg := range m.messages {
		msg.forgottenReminders = 0
	}
	for _, c := range m.answeredSince(backedUp) {
		c.forgotten = true
		if c.isReminder {
			c.of.forgottenReminders++
		}
		if c.of.matter.pressed == c {
			c.of.matter.inDoubt = true
		}
	}
	m.doubtSnoozes()
}

// untold holds the pushes to rule 1.
func (m *model) untold() (lost []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	unnamed := m.unnamed
	for _, msg := range m.fresh {
		for _, via := range []channel{viaWebhook, viaPhone} {
			if msg.copies[via] != nil || !msg.isDue(via) {
				continue
			}
			if via == viaPhone && unnamed > 0 {
				unnamed--
				continue
			}
			lost = append(lost, fmt.Sprintf("%s was never told of %v", via, msg))
		}
	}
	for _, msg := range m.messages {
		if !m.lacksReminder(msg) {
			continue
		}
		unnamed--
		if unnamed < 0 {
			lost = append(lost, fmt.Sprintf("the phone was never reminded of %v", msg))
		}
	}
	return lost
}

// isDue reports whether a message is news that has not gone stale.
func (msg *message) isDue(via channel) bool {
	about := msg.matter
	if about.uid == "" {
		return msg.isNews && !about.closed && about.pressed == nil // whoever presses has seen it
	}
	isLatest := msg == about.messages[len(about.messages)-1]
	if !about.closed {
		return isLatest
	}
	// A cancellation is news only to somebody who has heard of the event.
	return isLatest && slices.ContainsFunc(about.messages, func(earlier *message) bool { return earlier.copies[via] != nil })
}

// compareCalendar holds the calendar's entries to rule 5.
func (m *model) compareCalendar(starts map[string][]time.Time) (wrong []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, event := range m.matters {
		if event.uid == "" {
			continue
		}
		var want []time.Time
		if !event.closed {
			want = []time.Time{event.start}
		}
		if got := starts[event.uid]; !slices.EqualFunc(got, want, time.Time.Equal) {
			wrong = append(wrong, fmt.Sprintf("after %v the calendar has %v, not %v", event.messages, got, want))
		}
		delete(starts, event.uid)
	}
	for uid := range starts {
		wrong = append(wrong, "the calendar has an event that nobody sent: "+uid)
	}
	return wrong
}

// comparePending holds the output of judge-route pending to rule 6.
func (m *model) comparePending(output string) (wrong []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	rows := map[*matter]int{}
	for line := range strings.Lines(output) {
		listed := m.messages[tagPattern.FindString(gjson.Get(line, "[subject,text]").Raw)]
		if listed == nil {
			wrong = append(wrong, "pending has a row that nobody wrote: "+line)
			continue
		}
		rows[listed.matter]++
	}
	for _, about := range m.matters {
		want := 1
		if about.closed || m.clock.trueTime().Before(about.snoozedUntil) {
			want = 0
		}
		if about.uid == "" && !about.inDoubt && rows[about] != want {
			wrong = append(wrong, fmt.Sprintf("pending has %d rows for %v, not %d", rows[about], about.messages, want))
		}
	}
	return wrong
}

// confirm ends a reckoning that found all in order.
func (m *model) confirm() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diary.count("reckoning")
	m.fresh = nil
	m.unnamed = 0
	for _, msg := range m.messages {
		if m.lacksReminder(msg) { // so a digest has counted it
			msg.awaitsReminder = false
			m.addCopy(viaPhone, &lastCopy{of: msg, isReminder: true})
		}
	}
	m.hindered = false
}
