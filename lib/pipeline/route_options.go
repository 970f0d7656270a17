package pipeline

import (
	"cmp"
	"time"

	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// RouteOptions set up a Router. Only State is required.
type RouteOptions struct {
	// State is the state file. It is made if it does not exist.
	State  string
	Preset triage.Preset
	Zone   *time.Location
	Now    func() time.Time
	// Live says that records come as they arrive, and are not read again weeks later. The
	// words of a message with no id and no time are then a new message once its item no
	// longer waits, and they have not been heard for three days.
	Live bool

	// Me lists the user's names, addresses and handles, by which their replies are known.
	Me []string
	// ResolveOn lists what closes an item by itself. Nil is all of triage.AutomaticClosers.
	ResolveOn []triage.Closer
	// ReviewLapse and NotifiedLapse are how long such items stay pending, and so how long
	// later messages are folded into them. The defaults are 7 and 30 days.
	ReviewLapse, NotifiedLapse time.Duration

	Channels []Channel
	Calendar *Calendar
	// Output is given the records that are newly notified or registered, in
	// order, once they are committed. With All it is given every record.
	Output func([]triage.Record) error
	All    bool
	// OutputNotifies makes Output the channel "stdout": a record stays owed
	// until Output has returned for it.
	OutputNotifies bool
	// Committed is given every record once it is committed and output, so that a
	// source can acknowledge it.
	Committed func([]triage.Record) error

	// Burst is how many single messages a chat gets in 10 minutes, before the
	// rest go as a digest. The default is 10, and a negative number means none.
	Burst int
	// QuietHours, such as "22:00-07:00", holds chat messages, except those of the
	// Urgent categories.
	QuietHours string
	Urgent     []string
	// RetryFor bounds the retries of one send. The default is 30 seconds, and a
	// negative time means none.
	RetryFor time.Duration

	// DryRun decides and outputs, but stores and sends nothing.
	DryRun bool
	// MarkSeen stores new records as seen: nothing is sent or left pending.
	MarkSeen bool

	// OnError is told of each bad input and failed delivery. Without it, Run and
	// Deliver return them at their end.
	OnError func(error)
}

// A Channel is somewhere to send notifications. Name and Target identify it in
// the state file, so what is owed to it goes to the next Router that has it.
type Channel struct {
	Name string
	// Target tells channels of one Name apart. Only its hash is stored.
	Target   string
	Notifier triage.Notifier
	// Chat says that a person reads it, so Burst and QuietHours apply.
	Chat bool
}

// A Calendar is where clear events go. Name and Target are as in Channel. Its entries are
// moved and removed if Calendar is a triage.CalendarEditor.
type Calendar struct {
	Name, Target string
	Calendar     triage.Calendar
	// Remote says that Output must not wait for it to create an event.
	Remote bool
	// Idempotent says that it creates one event however often it is given the
	// same Key. Without that, a try whose outcome is unknown is never repeated.
	Idempotent bool
}

const defaultBurst = 10

func (o RouteOptions) outbox(state *store.Store, quiet clock.Window, onError func(error)) outbox.Options {
	box := outbox.Options{
		State:    state,
		Burst:    cmp.Or(o.Burst, defaultBurst),
		Quiet:    quiet,
		Urgent:   o.Urgent,
		RetryFor: o.RetryFor,
		Voice:    wording.For(o.Preset, o.Zone),
		Now:      o.Now,
		OnError:  onError,
	}
	if o.DryRun || o.MarkSeen {
		return box // with no destination, nothing is owed or sent
	}
	box.Print = o.OutputNotifies && o.Output != nil
	for _, c := range o.Channels {
		box.Channels = append(box.Channels, outbox.Channel{
			To:       item.NewDestination(c.Name, c.Target),
			Notifier: c.Notifier,
			Chat:     c.Chat,
		})
	}
	if c := o.Calendar; c != nil {
		box.Calendar = &outbox.Calendar{
			To:         item.NewDestination(c.Name, c.Target),
			Calendar:   c.Calendar,
			Remote:     c.Remote,
			Idempotent: c.Idempotent,
		}
	}
	return box
}
