package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/triage"
)

// stuckAfter is how long a delivery may be owed with no error before it counts
// as stuck: by then something should have been run.
const stuckAfter = time.Hour

// unroutedAfter is how long what has been read may take to be routed.
const unroutedAfter = 5 * time.Minute

// A Setup is what the config says, as far as health reports it. It holds no secret.
type Setup struct {
	Backend  string   `json:"backend"`
	Preset   string   `json:"preset"`
	Channels []string `json:"channels"`
	Calendar string   `json:"calendar,omitempty"`
	// TextSentTo lists everywhere that messages' text goes.
	TextSentTo []string `json:"text_sent_to"`

	Destinations []item.Destination `json:"-"`
	WithButtons  []item.Destination `json:"-"`
	Model        config.Backend     `json:"-"`
	Quiet        clock.Window       `json:"-"`
	Zone         *time.Location     `json:"-"`
}

// Health is how things stand.
type Health struct {
	OK bool `json:"ok"`
	// Problems each name a cause and a remedy.
	Problems []string `json:"problems"`
	Setup
	StateFile string `json:"state_file"`
	// StateBytes is 0 while there is no file.
	StateBytes int64  `json:"state_bytes"`
	Counts     Counts `json:"counts"`
	Pending    int    `json:"pending"`
	Owed       []Owed `json:"owed"`
	// OldestOwedSeconds is null when nothing is owed.
	OldestOwedSeconds *int64        `json:"oldest_owed_seconds"`
	Sources           []store.Heard `json:"sources"`
	Feeds             []Feed        `json:"feeds"`
	// ModelBudget is left out when no cap applies.
	ModelBudget *budget.Budget `json:"model_budget,omitempty"`
}

// Counts are the items by status.
type Counts struct {
	Queued     int `json:"queued"`
	Notified   int `json:"notified"`
	Registered int `json:"registered"`
	Review     int `json:"review"`
	Dismissed  int `json:"dismissed"`
	Seen       int `json:"seen"`
	Resolved   int `json:"resolved"`
}

// Owed is what one destination has yet to get.
type Owed struct {
	Channel    string    `json:"channel"`
	Count      int       `json:"count"`
	Since      time.Time `json:"since"`
	Configured bool      `json:"configured"`
	Error      string    `json:"error,omitempty"`
}

// A Feed is the state of an input that is resumed.
type Feed struct {
	Name         string    `json:"name"`
	LastSuccess  time.Time `json:"last_success,omitzero"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
	// UnroutedSince is when it gave messages of which none has been routed since.
	UnroutedSince time.Time `json:"unrouted_since,omitzero"`
}

// Health reads the state file's counters and queues. A source narrows only
// Pending and Sources.
func (in Inbox) Health(setup Setup, source string) (Health, error) {
	h := Health{
		Problems:   []string{},
		Setup:      setup,
		StateFile:  in.State.Path(),
		StateBytes: in.State.Size(),
		Owed:       []Owed{},
		Feeds:      []Feed{},
	}
	now := in.Now()
	err := in.State.View(func(tx *store.Tx) error {
		if stall, found := tx.Stall(); found {
			h.problem("judge-route has been failing for %s: %s", clock.Brief(now.Sub(stall.Since)), stall.Error)
		}
		h.ModelBudget = budget.Read(tx, budget.Triage, setup.Model, now.In(setup.Zone))
		h.Counts = counts(tx)
		h.Pending = in.total(tx, source)
		h.Sources = sources(tx, source)
		for _, to := range tx.Destinations() {
			h.Owed = append(h.Owed, owedTo(tx, to, slices.Contains(setup.Destinations, to)))
		}
		for _, to := range setup.WithButtons {
			if c := tx.Collection(to); c.LastError != "" {
				h.problem("the buttons on %s have not worked for %s: %s",
					to.Channel, clock.Brief(in.Now().Sub(c.FailingSince)), c.LastError)
			}
		}
		for _, f := range tx.Feeds() {
			h.Feeds = append(h.Feeds, Feed{
				Name:          f.Name,
				LastSuccess:   f.LastSuccess,
				FailingSince:  f.FailingSince,
				LastError:     f.LastError,
				UnroutedSince: f.Unrouted.Since,
			})
		}
		return nil
	})
	h.diagnose(now)
	return h, err
}

func counts(tx *store.Tx) Counts {
	return Counts{
		Queued:     tx.Count(triage.Queued),
		Notified:   tx.Count(triage.Notified),
		Registered: tx.Count(triage.Registered),
		Review:     tx.Count(triage.InReview),
		Dismissed:  tx.Count(triage.Dismissed),
		Seen:       tx.Count(triage.Seen),
		Resolved:   tx.Count(triage.Resolved),
	}
}

func sources(tx *store.Tx, only string) []store.Heard {
	all := []store.Heard{}
	for _, heard := range tx.Sources() {
		if only == "" || heard.Source == only {
			all = append(all, heard)
		}
	}
	slices.SortFunc(all, func(a, b store.Heard) int { return strings.Compare(a.Source, b.Source) })
	return all
}

func owedTo(tx *store.Tx, to item.Destination, configured bool) Owed {
	owed := Owed{Channel: to.Channel, Configured: configured}
	for it := range tx.Owed(to, 0) {
		if owed.Count == 0 || it.DecidedAt.Before(owed.Since) {
			owed.Since = it.DecidedAt
		}
		owed.Count++
		owed.Error = cmp.Or(it.Row(to).Error, owed.Error)
	}
	return owed
}

func (h *Health) diagnose(now time.Time) {
	for _, owed := range h.Owed {
		h.diagnoseOwed(owed, now)
	}
	for _, feed := range h.Feeds {
		if !feed.FailingSince.IsZero() {
			h.problem("%s has been failing for %s: %s (if you no longer use it, judge-route prune forgets it)",
				feed.Name, clock.Brief(now.Sub(feed.FailingSince)), feed.LastError)
		}
		if waited := now.Sub(feed.UnroutedSince).Abs(); !feed.UnroutedSince.IsZero() && waited >= unroutedAfter {
			h.problem("%s was read %s ago, and nothing of it has been routed since; run the pipeline by hand to see why "+
				"(if you no longer use it, judge-route prune forgets it)", feed.Name, clock.Brief(waited))
		}
	}
	h.OK = len(h.Problems) == 0
}

func (h *Health) diagnoseOwed(owed Owed, now time.Time) {
	age := now.Sub(owed.Since)
	seconds := int64(max(age, 0).Seconds())
	if h.OldestOwedSeconds == nil || seconds > *h.OldestOwedSeconds {
		h.OldestOwedSeconds = &seconds
	}
	overdue := age.Abs() >= stuckAfter && !h.wasQuiet(now)
	switch {
	case !owed.Configured && (overdue || owed.Error != ""):
		h.problem("%d owed to a %s destination that this config does not have; restore its settings, or resolve those items",
			owed.Count, owed.Channel)
	case owed.Error != "":
		h.problem("%d owed to %s: %s; once that is mended, run judge-route retry", owed.Count, owed.Channel, owed.Error)
	case overdue:
		h.problem("%d owed to %s for %s; run judge-route retry", owed.Count, owed.Channel, clock.Brief(age))
	}
}

func (h *Health) problem(format string, args ...any) {
	h.Problems = append(h.Problems, fmt.Sprintf(format, args...))
}

// wasQuiet reports whether quiet hours could explain a wait.
func (h *Health) wasQuiet(now time.Time) bool {
	return h.Quiet.Contains(now.In(h.Zone)) || h.Quiet.Contains(now.Add(-stuckAfter).In(h.Zone))
}
