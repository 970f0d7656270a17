// Package calendar keeps events: as files in a directory, on a CalDAV server,
// or through a command. Each call is one attempt; the outbox does the retrying.
package calendar

import (
	"context"
	"errors"
	"fmt"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/triage"
)

// A Destination is a calendar that is set up.
type Destination struct {
	Name string
	// Target identifies the calendar. It outlasts a change of password, and may
	// hold a secret.
	Target string
	// Where is safe to print.
	Where string
	// Remote says that a call may be slow.
	Remote bool
	// Idempotent says that creating an event again adds nothing.
	Idempotent bool
	Calendar   triage.Calendar
	// Probe checks the calendar without creating an event.
	Probe func(context.Context) error
}

// New sets up the calendar that c names, and touches neither disk nor network.
// With none named, the Destination is zero and its Calendar nil.
func New(c config.Channels) (Destination, error) {
	switch c.Calendar {
	case "", "none":
		return Destination{}, nil
	case "ics":
		if c.ICS.Dir == "" {
			return Destination{}, errors.New("channels.ics.dir is missing; " +
				`name a directory for the event files, such as "~/calendars/judge"`)
		}
		return newDirectory(string(c.ICS.Dir))
	case "caldav":
		return newCalDAV(c.CalDAV)
	case "exec":
		return newCommand(c.CalendarExec)
	}
	hint := suggest.Hint(c.Calendar, []string{"ics", "caldav", "exec"})
	return Destination{}, fmt.Errorf("channels.calendar: unknown calendar %q; %s", c.Calendar, hint)
}
