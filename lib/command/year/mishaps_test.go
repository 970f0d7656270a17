//go:build unix

package year

import (
	"net/http"
	"os"
	"slices"
	"time"
)

// A mishap is something that goes wrong, or that the user does to the state file.
type mishap struct {
	name string
	// begin is called just before news comes. What lasts is ended by world.until.
	begin func(*world)
}

var mishaps = []mishap{
	{name: "the webhook fails", begin: func(w *world) { w.fail(webhookAddress) }},
	{name: "ntfy fails", begin: func(w *world) { w.fail(ntfyAddress) }},
	{name: "the calendar fails", begin: func(w *world) { w.fail(calendarAddress) }},
	{name: "every server fails", begin: func(w *world) { w.fail(webhookAddress, ntfyAddress, calendarAddress) }},

	{name: "a kill at any step", begin: func(w *world) { w.atAnyStep(w.machine.kill) }},
	{name: "a kill during a send", begin: func(w *world) { w.duringSend(w.machine.kill) }},
	{name: "a kill while presses are collected", begin: func(w *world) { w.whileCollecting(w.machine.kill) }},
	{name: "a stop", begin: func(w *world) { w.machine.stop() }},

	{name: "the disk is full", begin: fillDisk},
	{name: "the disk takes only part of a commit", begin: tearCommits},
	{name: "the disk is briefly full at any step", begin: func(w *world) { w.atAnyStep(w.fillDiskBriefly) }},
	{name: "the disk is briefly full during a send", begin: func(w *world) { w.duringSend(w.fillDiskBriefly) }},
	{name: "the disk is briefly full while presses are collected", begin: func(w *world) { w.whileCollecting(w.fillDiskBriefly) }},
	{name: "the disk is briefly full during a send that fails", begin: failAndFillDisk},

	{name: "the clock is ahead", begin: func(w *world) { w.setClock(time.Hour, day, furthestAhead) }},
	{name: "the clock is behind", begin: func(w *world) { w.setClock(-time.Hour, -day, -time.Since(time.Unix(0, 0))) }},

	{name: "a flood of mail", begin: flood},
	{name: "the inbox is away", begin: takeInboxAway},
	{name: "the log is rotated", begin: func(w *world) { w.machine.onOtherDisk(w.life.rotateLog) }},

	{name: "a prune", begin: (*world).prune},
	{name: "a prune during a send", begin: func(w *world) { w.duringSend(w.prune) }},
	{name: "a backup", begin: (*world).backUp},
	{name: "a backup during a send", begin: func(w *world) { w.duringSend(w.backUp) }},
	{name: "a restore", begin: (*world).restore},
	{name: "a restore during a send", begin: func(w *world) { w.duringSend(w.restore) }},

	{name: "alone: a gateway fails again and again", begin: alone(failAtGateway)},
	{name: "alone: the disk is briefly full during a send that fails", begin: alone(failAndFillDisk)},
	{name: "alone: a restore during a long send, and other mail first", begin: alone(restoreAndOvertake)},
}

// beginMishap deals the next from a shuffled deck, so that even a short run meets each.
func (w *world) beginMishap() {
	if len(w.deck) == 0 {
		w.deck = slices.Clone(mishaps)
		w.random.Shuffle(len(w.deck), func(i, j int) { w.deck[i], w.deck[j] = w.deck[j], w.deck[i] })
	}
	next := w.deck[0]
	w.deck = w.deck[1:]
	w.diary.count("mishap: " + next.name)
	next.begin(w)
}

// alone has a mishap strike a pipeline under --follow as it sends a question, with nothing
// else going wrong. A new process would make good what a living one has given up on, so
// none may start before the reckoning.
func alone(begin func(*world)) func(*world) {
	return func(w *world) {
		const daytime = 9 * time.Hour // quiet hours would outlast a reckoning
		w.machine.clock.sleepUntil(w.life.now().Truncate(day).Add(daytime))
		if !w.machine.following {
			w.machine.setFollowing(true)
			defer w.machine.setFollowing(false)
		}
		w.reckon()
		begin(w)
		w.machine.onOtherDisk(w.life.ask)
		w.machine.pass(2 * spell)
		w.reckon()
	}
}

// until has a trouble last until the next reckoning.
func (w *world) until(end func()) { w.troubles = append(w.troubles, end) }

func (w *world) fail(addresses ...string) {
	for _, address := range addresses {
		w.failWith(w.network.servers[address], pick(w, outages))
	}
}

func (w *world) failWith(s *server, o outage) {
	w.diary.write("%s %s", s.name, o.name)
	s.outage.Store(&o)
	if s.service == w.network.ntfy {
		w.model.hinder()
	}
	w.until(func() { s.outage.Store(new(outage)) })
}

func failAtGateway(w *world) {
	w.failWith(w.network.servers[webhookAddress], outage{name: "answers 502", status: http.StatusBadGateway})
}

func (w *world) atAnyStep(happen func()) {
	const stepsOfARun = 40
	w.light(&w.machine.fuse, 1+w.random.IntN(stepsOfARun), happen)
}

func (w *world) duringSend(happen func()) {
	address := pick(w, []string{webhookAddress, ntfyAddress, calendarAddress})
	w.light(&w.network.servers[address].fuse, 1, happen)
}

// whileCollecting has a button pressed, and strikes as that press is handed over.
func (w *world) whileCollecting(happen func()) {
	w.light(&w.network.ntfy.collecting, 1, happen)
	w.machine.onOtherDisk(w.life.press)
}

func (w *world) light(f *fuse, steps int, happen func()) {
	f.light(steps, happen)
	w.until(func() { f.light(0, nil) })
}

func fillDisk(w *world) { w.leaveRoom(0) }

// tearCommits lets only the pages in the first half of the state file be written.
func tearCommits(w *world) {
	if info, err := os.Stat(w.machine.path("judge.db")); err == nil {
		w.leaveRoom(uint64(info.Size()) / 2)
	}
}

func (w *world) leaveRoom(room uint64) {
	w.machine.setRoom(room)
	w.until(func() { w.machine.setRoom(plenty) })
}

// fillDiskBriefly is over so soon that a process may live through it.
func (w *world) fillDiskBriefly() {
	w.diary.write("the disk is full for 6 seconds")
	w.machine.setRoom(0)
	time.AfterFunc(6*time.Second, func() { w.machine.setRoom(plenty) })
}

func failAndFillDisk(w *world) {
	s := w.network.servers[pick(w, []string{webhookAddress, ntfyAddress})]
	w.failWith(s, outage{name: "answers 500", status: http.StatusInternalServerError})
	w.light(&s.fuse, 1, w.fillDiskBriefly)
}

// setClock makes it wrong by one of these amounts.
func (w *world) setClock(by ...time.Duration) {
	w.machine.clock.wrong.Store(int64(pick(w, by)))
	w.model.clockSet()
	w.diary.write("the clock shows %v", w.machine.clock.shown())
	w.until(func() { w.machine.clock.wrong.Store(0) })
}

// flood is more than the phone's burst, so some go as a digest.
func flood(w *world) {
	w.machine.onOtherDisk(func() {
		for range 7 {
			w.life.ask()
		}
	})
}

func takeInboxAway(w *world) {
	w.model.hinder()
	w.life.moveInbox("Elsewhere")
	w.until(func() { w.life.moveInbox("Inbox") })
}

// command runs judge-route, which may fail only on a full disk and must then have done no harm.
func (w *world) command(args ...string) (ok bool) {
	_, ok = w.machine.route(args...)
	if ok {
		w.diary.count(args[0])
	} else {
		w.model.noteFailure(args[0])
	}
	return ok
}

func (w *world) prune() { w.command("prune", "--older-than", "2d") }

func (w *world) backUp() {
	if w.command("backup", w.machine.path("backup.db")) {
		w.backedUp.Store(new(time.Now()))
	}
}

func (w *world) restore() {
	backedUp := w.backedUp.Load()
	if backedUp != nil && w.command("restore", w.machine.path("backup.db")) {
		w.model.restore(*backedUp)
	}
}

// restoreAndOvertake has an older mail come out of the spam folder as a backup is put back.
// It is read first, so it takes the place of the mail whose send is still under way.
func restoreAndOvertake(w *world) {
	w.backUp()
	var unspam func()
	w.machine.onOtherDisk(func() { unspam = w.life.askIntoSpam() })
	s := w.network.servers[webhookAddress]
	w.failWith(s, outage{name: "asks for a wait that outlasts a poll", status: http.StatusTooManyRequests, retryAfter: "25"})
	w.light(&s.fuse, 1, func() {
		w.restore()
		unspam()
		s.outage.Store(new(outage))
	})
}
