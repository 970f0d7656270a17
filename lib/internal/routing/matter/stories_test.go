package matter_test

import (
	"slices"
	"testing"
	"time"

	"github.com/judge/judge/lib/triage"
)

const (
	water   = "Waterworks <billing@water.example>"
	monitor = "Watch <alerts@watch.example>"
	forge   = "Forge <notifications@forge.example>"

	pushed = "notify"
	folded = "dismiss same_matter"
	quiet  = "dismiss"
)

var (
	slides = step{from: ana, subject: "Slides", text: "Could you send me the slides for the board?", want: pushed}
	bill   = step{
		from: water, subject: "Your bill is ready", text: "Your bill of £61.40 is due on 20 March.",
		category: triage.Deadline, due: "2027-03-20", want: pushed,
	}
)

func disk(after time.Duration, subject, text, want string) step {
	return step{after: after, from: monitor, subject: subject, text: text, category: triage.Alert, want: want}
}

func asPitch(r *triage.Record) {
	r.Verdict.Evidence |= triage.Pitch
	r.Verdict.Priority = triage.Digest
}

func asDoubtedNotice(r *triage.Record) {
	r.Verdict = triage.Verdict{Category: triage.Noise, Unsure: true, Priority: triage.Digest, Evidence: triage.FromMachine}
}

func asDoubtedMailing(r *triage.Record) {
	asDoubtedNotice(r)
	r.Verdict.Evidence |= triage.BulkMail
}

func flagged(flag string) func(*triage.Record) {
	return func(r *triage.Record) { r.Flags = []string{flag} }
}

var stories = []struct {
	name     string
	steps    []step
	pending  string
	closedBy triage.Closer // what closed step 1, if anything did
}{
	{name: "a reply closes", closedBy: triage.ClosedByReply, steps: []step{
		slides, {after: time.Hour, re: 1, from: myself, to: ana, text: "Attached.", want: quiet},
	}},
	{name: "a promise leaves it open, and the deed closes it", closedBy: triage.ClosedByReply, steps: []step{
		slides,
		{after: time.Hour, re: 1, from: myself, to: ana, text: "Sure, will do on Friday."},
		{after: day, re: 2, from: ana, text: "Any news on the slides?", want: folded},
		{after: 2 * day, re: 3, from: myself, to: ana, text: "Here they are. I'll bring copies."},
	}},
	{name: "an all-clear under the same subject closes each alert", closedBy: triage.ClosedByFinished, steps: []step{
		disk(0, "Timeout in export", "A new issue was seen.", pushed),
		disk(time.Hour, "Timeout in export", "More than a hundred events were seen.", pushed),
		{after: 2 * time.Hour, from: monitor, subject: "Re: Timeout in export", text: "Cy marked it as resolved.", want: quiet},
	}},
	{name: "one firm's pitches have one row", pending: "3×1 2×2", steps: []step{
		{from: "rex@grow.example", subject: "Leads", text: "Could you spare a quarter of an hour?", change: asPitch},
		{after: day, from: "viv@grow.example", subject: "Hiring", text: "Shall I send you our rates?", change: asPitch},
		{after: 2 * day, from: "sal@sell.example", subject: "Leads", text: "Could you spare a quarter of an hour?", change: asPitch},
	}},
	{name: "so have its doubted mailings", pending: "2×2", steps: []step{
		{from: "news@shop.example", subject: "Spring", text: "Your coupons expire tonight.", change: asDoubtedMailing},
		{after: day, from: "news@shop.example", subject: "Baskets", text: "Claim the £5 voucher by 9 April.", change: asDoubtedMailing},
	}},
	{name: "and its doubted notices, but for one with a sum", pending: "3×1 2×2", steps: []step{
		{from: "no-reply@post.example", subject: "Your shoes", text: "They come this morning.", change: asDoubtedNotice},
		{after: day, from: "no-reply@post.example", subject: "Your kettle", text: "It comes this evening.", change: asDoubtedNotice},
		{after: 2 * day, from: "no-reply@post.example", subject: "Your tea", text: "There is £9 of tax on it.", change: asDoubtedNotice},
	}},
	{name: "a promise alone", pending: "1×2", steps: []step{
		slides, {after: time.Hour, re: 1, from: myself, to: ana, text: "Not yet, sorry. I'll get to it tomorrow."},
	}},
	{name: "a promise in a few words", pending: "1×2", steps: []step{
		slides, {after: time.Hour, re: 1, from: myself, to: ana, text: "Yes, tomorrow morning."},
	}},
	{name: "a forward to a colleague is no answer", pending: "1×2", steps: []step{
		slides, {after: time.Hour, re: 1, from: myself, to: "cy@fern.example", subject: "Fwd: Slides", text: "Do we have these?"},
	}},
	{name: "a new ask after my reply", pending: "3×3", closedBy: triage.ClosedByReply, steps: []step{
		slides,
		{after: time.Hour, re: 1, from: myself, to: ana, text: "Attached."},
		{after: 2 * time.Hour, re: 2, from: ana, text: "Could you send me the slides for the board?", want: pushed},
	}},
	{name: "a chase is pushed only after three days", pending: "3×4", steps: []step{
		slides,
		{after: day, re: 1, from: ana, text: "Sorry to chase, I know you're travelling, but any update?", want: folded},
		{after: 4 * day, re: 2, from: ana, text: "Bumping this.", category: triage.Info, want: "notify chased"},
		{after: 5 * day, re: 3, from: ana, text: "Gentle reminder about the slides.", want: folded},
	}},
	{name: "another ask, date or amount is pushed", pending: "5×5", steps: []step{
		slides,
		{after: time.Hour, re: 1, from: ana, text: "Any update? Also, can you book the room?", want: pushed},
		{after: 2 * time.Hour, re: 2, from: ana, text: "Could you send me the Q2 slides?", want: pushed},
		{after: 3 * time.Hour, re: 3, from: ana, text: "Any update on the slides?", due: "2027-03-02", want: pushed},
		{after: 4 * time.Hour, re: 4, from: ana, text: "Can you book the room? It is €300.", want: pushed},
	}},
	{name: "the asker withdraws", closedBy: triage.ClosedByWithdrawn, steps: []step{
		slides, {after: time.Hour, re: 1, from: ana, text: "Please ignore my last mail, I found them.", want: "dismiss closes_matter"},
	}},
	{name: "a withdrawal with a new ask", pending: "2×2", closedBy: triage.ClosedByWithdrawn, steps: []step{
		slides, {after: time.Hour, re: 1, from: ana, text: "Never mind the slides. Can you book the room?", want: pushed},
	}},
	{name: "one asker's withdrawal leaves the other's ask", pending: "1×3", steps: []step{
		slides,
		{after: time.Hour, re: 1, from: bo, text: "And can you book the room?", want: pushed},
		{after: 2 * time.Hour, re: 2, from: bo, text: "Never mind, I booked it.", category: triage.Info},
	}},
	{name: "a stranger, spam, a forger and an away note close nothing", pending: "1×3", steps: []step{
		slides,
		{after: time.Hour, re: 1, from: "eve@evil.example", text: "Never mind, it is resolved.", category: triage.Info},
		{after: time.Hour, re: 1, from: ana, text: "Never mind.", category: triage.Info, change: flagged(triage.FlagJunk)},
		{after: time.Hour, re: 1, from: myself, to: ana, text: "Done.", change: func(r *triage.Record) {
			r.Headers = map[string]string{"authentication-results": "dmarc=fail"}
		}},
		{after: time.Hour, re: 1, from: myself, to: ana, text: "I am away.", change: func(r *triage.Record) {
			r.Headers = map[string]string{"auto-submitted": "auto-replied"}
		}},
	}},
	{name: "a question or a condition closes nothing", pending: "1×3", steps: []step{
		{from: ana, subject: "Contract", text: "Please sign the contract.", want: pushed},
		{after: time.Hour, re: 1, from: ana, text: "Is the contract signed?", category: triage.Info},
		{after: 2 * time.Hour, re: 2, from: ana, text: "Once it is signed we can start. It is not signed yet.", category: triage.Info},
	}},
	{name: "two mails called Question are two matters", pending: "2×1 1×1", steps: []step{
		{from: ana, subject: "Question", text: "Can you make Tuesday?", want: pushed},
		{after: time.Minute, from: ana, subject: "Question", text: "Who has the key?", want: pushed},
	}},
	{name: "a bill nags, and is paid", closedBy: triage.ClosedByFinished, steps: []step{
		bill,
		{after: 7 * day, from: water, subject: "Don't forget", text: "Please pay £61.40 by 20 March.", due: "2027-03-20", want: folded},
		{after: 8 * day, from: "receipts@pay.water.example", subject: "Receipt #88-1021", category: triage.Info,
			text: "We have received your payment of £61.40."},
	}},
	{name: "next month's bill is pushed, and its payment leaves this one", pending: "1×3", steps: []step{
		bill,
		{after: 9 * day, from: water, subject: "Your bill is ready", text: "Thank you for your payment. Your bill of £70 is due on 20 April.",
			category: triage.Deadline, due: "2027-04-20", want: pushed},
		{after: 10 * day, from: water, subject: "Payment received", text: "We got £70.00.", category: triage.Info},
	}},
	{name: "two invoices of one amount", pending: "1×1", steps: []step{
		{from: water, subject: "Invoice W-2001", text: "Please pay $90.", category: triage.Deadline, want: pushed},
		{after: day, from: water, subject: "Invoice W-2002", text: "Please pay $90.", category: triage.Deadline, want: pushed},
		{after: 2 * day, from: water, subject: "Invoice W-2002 has been paid", text: "$90, thank you.", category: triage.Info},
	}},
	{name: "a failed payment of a known bill", pending: "2×2", steps: []step{
		bill, {after: day, from: water, subject: "Payment failed", text: "We could not collect £61.40.", category: triage.Alert, want: pushed},
	}},
	{name: "an alert repeats, resolves and fires again", pending: "5×4 3×1", closedBy: triage.ClosedByFinished, steps: []step{
		disk(0, "[FIRING:1] Disk full", "Usage on db-1 is at 91%.", pushed),
		disk(time.Hour, "[FIRING:2] Disk full", "Usage on db-1 is at 97%.", folded),
		disk(2*time.Hour, "[FIRING:1] Disk full", "Usage on db-2 is at 97%.", pushed),
		disk(3*time.Hour, "[RESOLVED] Disk full", "Usage on db-1 is at 40%.", "dismiss closes_matter"),
		disk(4*time.Hour, "[FIRING:1] Disk full", "Usage on db-1 is at 91%.", pushed),
	}},
	{name: "one subject for other troubles", pending: "3×3", steps: []step{
		disk(0, "Alert", "Job 15 failed on alder.", pushed),
		disk(time.Minute, "Alert", "Job 16 failed on alder.", pushed),
		disk(2*time.Minute, "Alert", "Job 16 failed on birch.", pushed),
	}},
	{name: "a build fails all day, and the next day anew", pending: "3×3", steps: []step{
		disk(0, "Run failed: main (3fa9c1e)", "Some jobs failed.", pushed),
		disk(time.Hour, "Run failed: main (77b0d2a)", "Some jobs failed.", folded),
		disk(day, "Run failed: main (c01dbee)", "Some jobs failed.", pushed),
	}},
	{name: "an all-clear in other words", closedBy: triage.ClosedByFinished, steps: []step{
		disk(0, "", "ALERT: checkout is down, health checks are failing", pushed),
		{after: time.Hour, from: monitor, text: "OK: checkout has recovered", category: triage.Info},
	}},
	{name: "a pull request is merged, and not its namesake", pending: "2×1", closedBy: triage.ClosedByFinished, steps: []step{
		{from: forge, subject: "[fern/api] Retry (PR #12)", text: "Bo requested your review.", want: pushed},
		{after: time.Hour, from: forge, subject: "[fern/web] Retry (PR #12)", text: "Bo requested your review.", want: pushed},
		{after: 2 * time.Hour, re: 1, from: forge, text: "All discussions were resolved by Bo.", category: triage.Info},
		{after: 3 * time.Hour, re: 1, from: forge, text: "Merged #12 into main.", category: triage.Info},
	}},
	{name: "a document is signed", closedBy: triage.ClosedByFinished, steps: []step{
		{from: "no-reply@sign.example", subject: "Please sign: Lease.pdf", text: "Ana sent you a document to sign.", want: pushed},
		{after: day, from: "no-reply@sign.example", subject: "Completed: Lease.pdf", text: "All parties have signed.", category: triage.Info},
	}},
	{name: "a burst of chat", pending: "5×1 4×4", steps: []step{
		{chat: true, from: "ana", text: "are you around?", want: pushed},
		{chat: true, after: 10 * time.Second, from: "ana", text: "can you look at the deploy script?", want: "review same_matter"},
		{chat: true, after: 20 * time.Second, from: "ana", text: "it hangs", want: folded},
		{chat: true, after: 40 * time.Second, from: "ana", text: "and could you approve my travel budget?", want: pushed},
		{chat: true, after: time.Hour, from: "ana", text: "are you around?", want: pushed},
	}},
	{name: "with neither sender nor thread it stands alone", pending: "2×1 1×1", steps: []step{
		{chat: true, text: "Please call the bank.", want: pushed},
		{chat: true, after: time.Second, text: "Please call the bank.", want: pushed},
	}},
	{name: "mail that was answered before it is first read", closedBy: triage.ClosedByAnswered, steps: []step{
		{from: ana, subject: "Slides", text: "Can you send them?", change: flagged(triage.FlagAnswered), want: "review already_closed"},
	}},
}

func TestStories(t *testing.T) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.tell(1, story.steps...)
			u.expectPending(story.pending)
			if story.closedBy != "" {
				u.expectClosed(1, story.closedBy)
			}

			for _, again := range u.route(records(story.steps)...) {
				if !again.Route.Repeat {
					t.Errorf("read again, %s is no repeat", again.ItemID)
				}
			}
			u.expectPending(story.pending)
		})
	}
}

func records(steps []step) (all []triage.Record) {
	for i, s := range steps {
		all = append(all, s.record(i+1))
	}
	return all
}

// However the mail comes, the same is pending in the end, and what is closed by then is not pushed.
func TestStoriesInOneRunAndWithSentFirst(t *testing.T) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			inOrder := records(story.steps)
			sentFirst := slices.Clone(inOrder)
			slices.SortStableFunc(sentFirst, func(a, b triage.Record) int {
				isSent := map[bool]int{true: 1}
				return isSent[b.From == myself && b.Headers == nil] - isSent[a.From == myself && a.Headers == nil]
			})
			for _, order := range [][]triage.Record{inOrder, sentFirst} {
				u := newUser(t)
				for _, r := range u.route(order...) {
					if r.Route.Decision == triage.Notify && r.Route.Status == triage.Resolved {
						t.Errorf("%s is closed, yet pushed", r.ItemID)
					}
				}
				u.expectPending(story.pending)
				if story.closedBy != "" {
					u.expectClosed(1, story.closedBy)
				}
			}
		})
	}
}
