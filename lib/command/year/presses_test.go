//go:build unix

package year

import (
	"slices"
	"strings"
	"time"
)

// This file has what is done with the phone's buttons.

// pressable returns a question whose buttons the model can vouch for, with those, or nil.
func (l *life) pressable() (*question, map[string]string) {
	for _, q := range slices.Backward(l.questions) {
		// A chase that is read after Done is a new ask, so the outcome would be a race.
		isAlone := len(q.messages) == 1
		buttons := l.model.buttonsOf(q.messages[0])
		if isAlone && len(buttons) > 0 {
			return q, buttons
		}
	}
	return nil, nil
}

func (l *life) press() {
	q, buttons := l.pressable()
	if q == nil {
		return
	}
	label := pick(l.world, []string{"Done", "Tomorrow", "Tomorrow", "Not for me"})
	l.diary.count("press: "+label, q.messages[0].tag)
	l.network.ntfy.post(buttons[label])
	l.presses = append(l.presses, buttons[label])
	l.pressed = append(l.pressed, q)
	if label == "Tomorrow" {
		l.model.snooze(q.messages[0], nextMorning(l.now()))
		return
	}
	l.model.closeByPress(q.messages[0])
	l.questions = slices.DeleteFunc(l.questions, func(open *question) bool { return open == q })
	if label == "Not for me" && l.now().Sub(q.askedAt) < day {
		l.chase(q)
	}
}

// nextMorning is 8:00 after the user has next slept. A day of theirs ends at 4:00.
func nextMorning(now time.Time) time.Time {
	return now.Add(-4 * time.Hour).Truncate(day).Add(day + 8*time.Hour)
}

// replayPress posts one of the latest presses again, which must do nothing.
func (l *life) replayPress() {
	const latest = 4
	if len(l.presses) > 0 {
		l.diary.count("press: replayed")
		l.network.ntfy.post(pick(l.world, l.presses[max(len(l.presses)-latest, 0):]))
	}
}

// forgePress makes a Done of an open question's other button, which must do nothing.
func (l *life) forgePress() {
	q, buttons := l.pressable()
	if q == nil {
		return
	}
	l.diary.count("press: forged", q.messages[0].tag)
	done := buttons["Done"]
	other := buttons["Tomorrow"]
	l.network.ntfy.post(done[:strings.LastIndex(done, ".")] + other[strings.LastIndex(other, "."):])
}

// answerDoubtful answers the questions whose presses a mishap has put in doubt.
func (l *life) answerDoubtful() {
	for _, q := range l.pressed {
		if l.model.takeDoubt(&q.matter) {
			l.dealWith(q)
		}
	}
}

// A card is a notification with buttons.
type card struct {
	slot    string
	buttons map[string]string // what each posts, by its label
}

// buttonsOf returns those on the phone, unless the state file may know nothing of them
// or the message is put off.
func (m *model) buttonsOf(msg *message) map[string]string {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := msg.copies[viaPhone]
	if last == nil || last.inFlight || last.forgotten || msg.awaitsReminder || msg.matter.inDoubt {
		return nil
	}
	return last.buttons
}

func (m *model) closeByPress(msg *message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	msg.matter.closed = true
	msg.matter.pressed = msg.copies[viaPhone]
}

func (m *model) snooze(msg *message, until time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	msg.awaitsReminder = true
	msg.matter.snoozedUntil = until
	msg.matter.pressed = msg.copies[viaPhone]
	m.doubtSnoozes()
}

// doubtSnoozes gives up on knowing when they end, if the clock is wrong. One that is over
// counts too, since after a restore its press is collected again, by that clock.
func (m *model) doubtSnoozes() {
	if m.clock.wrong.Load() == 0 {
		return
	}
	for _, about := range m.matters {
		if !about.snoozedUntil.IsZero() && !about.closed {
			about.inDoubt = true
		}
	}
}

// clockSet says that the clock has just been made wrong.
func (m *model) clockSet() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.doubtSnoozes()
}

// takeDoubt reports whether a matter is in doubt. The caller then closes it by mail.
func (m *model) takeDoubt(about *matter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !about.inDoubt {
		return false
	}
	about.inDoubt = false
	about.pressed = nil
	about.snoozedUntil = time.Time{}
	return true
}

// isReminderDue reports whether Tomorrow has come for a message.
func (m *model) isReminderDue(msg *message) bool {
	return msg.awaitsReminder && !m.clock.trueTime().Before(msg.matter.snoozedUntil)
}

func (m *model) lacksReminder(msg *message) bool {
	return m.isReminderDue(msg) && !msg.matter.closed && !msg.matter.inDoubt
}

// clear takes a notification off the phone.
func (m *model) clear(slot string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.diary.count("notification cleared")
	delete(m.showing, slot)
}

// staleCards holds the phone to rule 8.
func (m *model) staleCards() (stale []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range m.showing {
		isOver := c.of.matter.closed && c.of.matter.uid == "" && !c.of.matter.inDoubt
		if isOver && !c.forgotten && c != c.of.matter.pressed { // a press clears it by itself
			stale = append(stale, "the phone still shows "+c.of.String())
		}
	}
	return stale
}
