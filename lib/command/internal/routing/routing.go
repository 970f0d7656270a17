// Package routing sets up the route stage from the config, the same way for
// every program that has it.
package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/delivery/calendar"
	"github.com/judge/judge/lib/internal/delivery/notify"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/pipeline"
)

// A Setup is the destinations that the config names.
type Setup struct {
	Stdout   bool
	Channels []notify.Channel
	Calendar calendar.Destination

	s  *shell.Session
	in inbox.Inbox
}

// Open sets up every destination and contacts none. Beside an error it returns
// those that could be set up.
func Open(s *shell.Session, in inbox.Inbox) (Setup, error) {
	c := s.Config.Channels
	set := Setup{Stdout: len(c.Notifier) == 0, s: s, in: in}
	var faults []error
	for i, name := range c.Notifier {
		if name == item.Stdout.Channel {
			set.Stdout = true
		} else if channel, err := notify.New(name, c); err != nil {
			faults = append(faults, err)
		} else if slices.Index(c.Notifier, name) == i {
			set.Channels = append(set.Channels, channel)
		}
	}
	var err error
	set.Calendar, err = calendar.New(c)
	if c.Burst != nil && *c.Burst < 0 {
		faults = append(faults, errors.New("channels.burst: give 0 or more"))
	}
	for _, name := range c.Urgent {
		if !in.Preset.Has(name) {
			faults = append(faults, fmt.Errorf("channels.urgent: %q is not a category; %s", name, suggest.Hint(name, in.Preset.Names())))
		}
	}
	return set, shell.Usage(errors.Join(append(faults, err)...))
}

// Options returns the route stage's options, all but its Output.
func (set Setup) Options() pipeline.RouteOptions {
	c := set.s.Config.Channels
	o := pipeline.RouteOptions{
		State: set.in.State.Path(), Preset: set.in.Preset, Zone: set.s.Zone, Now: set.s.Now,
		OutputNotifies: set.Stdout, Urgent: c.Urgent, OnError: set.s.Fail,
	}
	if c.Burst != nil {
		o.Burst = cmp.Or(*c.Burst, -1)
	}
	if c.RetryFor != nil {
		o.RetryFor = cmp.Or(time.Duration(*c.RetryFor), -1)
	}
	if !c.QuietHours.IsZero() {
		o.QuietHours = c.QuietHours.String()
	}
	for _, ch := range set.Channels {
		o.Channels = append(o.Channels, pipeline.Channel{Name: ch.Name, Target: ch.Target, Notifier: ch.Notifier, Chat: ch.Chat})
	}
	if d := set.Calendar; d.Calendar != nil {
		o.Calendar = &pipeline.Calendar{Name: d.Name, Target: d.Target, Calendar: d.Calendar, Remote: d.Remote, Idempotent: d.Idempotent}
	}
	return o
}

// Destinations lists those that take notifications.
func (set Setup) Destinations() (all []item.Destination) {
	for _, ch := range set.Channels {
		all = append(all, item.NewDestination(ch.Name, ch.Target))
	}
	if set.Stdout {
		all = append(all, item.Stdout)
	}
	return all
}

// Health reports how things stand.
func (set Setup) Health() (inbox.Health, error) {
	c := set.s.Config
	about := inbox.Setup{
		Backend: cmp.Or(set.s.String("backend", c.Name), "local"), Preset: set.in.Preset.Name, Calendar: set.Calendar.Name,
		Channels: []string{}, TextSentTo: []string{}, Destinations: set.Destinations(), Quiet: c.Channels.QuietHours, Zone: set.s.Zone,
	}
	for _, to := range about.Destinations {
		about.Channels = append(about.Channels, to.Channel)
	}
	if about.Backend != "local" {
		about.TextSentTo = append(about.TextSentTo, about.Backend+": "+c.Named(about.Backend).Destination())
	}
	for _, ch := range set.Channels {
		about.TextSentTo = append(about.TextSentTo, ch.Name+": "+ch.Where)
	}
	if d := set.Calendar; d.Calendar != nil {
		about.Destinations = append(about.Destinations, item.NewDestination(d.Name, d.Target))
		about.TextSentTo = append(about.TextSentTo, d.Name+": "+d.Where)
	}
	return set.in.Health(about, set.s.Flags.String("source"))
}
