package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/calendar"
	"github.com/judge/judge/lib/internal/delivery/notify"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/verdict/lesson"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// Routing is the destinations that the config names.
type Routing struct {
	Stdout   bool
	Channels []notify.Channel
	Calendar calendar.Destination

	settings Settings
}

// OpenRouting sets up every destination and contacts none. Beside an error it
// returns those that could be set up.
func (s Settings) OpenRouting() (Routing, error) {
	c := s.Config.Channels
	r := Routing{Stdout: len(c.Notifier) == 0, settings: s}
	var faults []error
	for i, name := range c.Notifier {
		if name == item.Stdout.Channel {
			r.Stdout = true
			continue
		}
		channel, err := notify.New(name, c)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		if namedBefore := slices.Contains(c.Notifier[:i], name); !namedBefore {
			r.Channels = append(r.Channels, channel)
		}
	}
	var err error
	r.Calendar, err = calendar.New(c)
	if c.Burst != nil && *c.Burst < 0 {
		faults = append(faults, errors.New("channels.burst: give 0 or more"))
	}
	for _, name := range c.Urgent {
		if !s.Preset.Has(name) {
			hint := suggest.Hint(name, s.Preset.Names())
			faults = append(faults, fmt.Errorf("channels.urgent: %q is not a category; %s", name, hint))
		}
	}
	return r, errors.Join(append(faults, err)...)
}

// Options returns the route stage's options, all but its Output.
func (r Routing) Options() pipeline.RouteOptions {
	s := r.settings
	c := s.Config.Channels
	o := pipeline.RouteOptions{
		State: s.State.Path(), Preset: s.Preset, Zone: s.Zone, Now: s.Now,
		OutputNotifies: r.Stdout, Urgent: c.Urgent, OnError: s.OnError,
		Me: s.Config.Me, ResolveOn: s.Config.Closers(),
		ReviewLapse: time.Duration(s.Config.ReviewLapse), NotifiedLapse: time.Duration(s.Config.NotifiedLapse),
	}
	// None is 0 in the config, but negative in RouteOptions, where 0 is the default.
	if c.Burst != nil {
		o.Burst = cmp.Or(*c.Burst, -1)
	}
	if c.RetryFor != nil {
		o.RetryFor = cmp.Or(time.Duration(*c.RetryFor), -1)
	}
	if !c.QuietHours.IsZero() {
		o.QuietHours = c.QuietHours.String()
	}
	for _, ch := range r.Channels {
		o.Channels = append(o.Channels, pipeline.Channel{
			Name: ch.Name, Target: ch.Target, Notifier: ch.Notifier, Chat: ch.Chat,
		})
	}
	if d := r.Calendar; d.Calendar != nil {
		o.Calendar = &pipeline.Calendar{
			Name: d.Name, Target: d.Target, Calendar: d.Calendar, Remote: d.Remote, Idempotent: d.Idempotent,
		}
	}
	return o
}

// Destinations lists those that take notifications.
func (r Routing) Destinations() (all []item.Destination) {
	for _, ch := range r.Channels {
		all = append(all, item.NewDestination(ch.Name, ch.Target))
	}
	if r.Stdout {
		all = append(all, item.Stdout)
	}
	return all
}

// Health reports how things stand, for one source or, given "", for all.
func (r Routing) Health(source string) (inbox.Health, error) {
	s := r.settings
	c := s.Config
	backend := s.Backend()
	about := inbox.Setup{
		Backend: backend.Name, Preset: s.Preset.Name, Calendar: r.Calendar.Name,
		Channels: []string{}, TextSentTo: []string{}, Destinations: r.Destinations(),
		Model: c.Backend, Quiet: c.Channels.QuietHours, Zone: s.Zone,
	}
	for _, to := range about.Destinations {
		about.Channels = append(about.Channels, to.Channel)
	}
	if backend.SendsText {
		about.TextSentTo = append(about.TextSentTo, backend.Name+": "+config.Destination(c.Backend))
	}
	for _, ch := range r.Channels {
		about.TextSentTo = append(about.TextSentTo, ch.Name+": "+ch.Where)
		if ch.HasButtons() {
			about.WithButtons = append(about.WithButtons, item.NewDestination(ch.Name, ch.Target))
		}
	}
	if d := r.Calendar; d.Calendar != nil {
		about.Destinations = append(about.Destinations, item.NewDestination(d.Name, d.Target))
		about.TextSentTo = append(about.TextSentTo, d.Name+": "+d.Where)
	}
	return s.Inbox().Health(about, source)
}

// SyncCalendar makes the changes that the calendar is owed, and sends nothing else. One
// that fails stays owed, and its item says why.
func (s Settings) SyncCalendar(ctx context.Context) error {
	d, err := calendar.New(s.Config.Channels)
	if err != nil || d.Calendar == nil {
		return err
	}
	opts := Routing{Calendar: d, settings: s}.Options()
	opts.OnError = func(error) {}
	router, err := pipeline.NewRouter(opts)
	if err != nil {
		return err
	}
	defer router.Close()
	return router.Deliver(ctx)
}

// Unregister removes an item's entries from the calendar.
func (s Settings) Unregister(ctx context.Context, ref inbox.Ref) (triage.Record, error) {
	if r, err := s.Inbox().Unregister(ref); err != nil {
		return r, err
	}
	if err := s.SyncCalendar(ctx); err != nil {
		return triage.Record{}, err
	}
	return s.Inbox().Unregistered(ref)
}

// Correct records a correction, and has the calendar follow it at once.
func (s Settings) Correct(ctx context.Context, ref inbox.Ref, category string, scope lesson.Scope) (triage.Record, error) {
	r, err := s.Inbox().Correct(ref, category, scope)
	isOwed := func(d triage.Delivery) bool {
		return d.Status == triage.Owed && d.Channel == s.Config.Channels.Calendar
	}
	if err != nil || !slices.ContainsFunc(r.Route.Deliveries, isOwed) {
		return r, err
	}
	if err := s.SyncCalendar(ctx); err != nil {
		return r, err
	}
	if r.Verdict.Action {
		return s.Inbox().Get(ref)
	}
	if r, err = s.Inbox().Unregistered(ref); err != nil {
		return r, fmt.Errorf("%w (the correction is recorded)", err)
	}
	return r, nil
}
