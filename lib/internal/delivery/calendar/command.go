package calendar

import (
	"cmp"
	"context"
	"strings"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// newCommand hands each event to a program, as one line of JSON. Nothing is
// known of what it does with a repeat, so it is not idempotent.
func newCommand(c config.CalendarExec) (Destination, error) {
	command, err := transport.NewCommand("channels.calendar_exec.command", c.Command)
	if err != nil {
		return Destination{}, err
	}
	p := program{run: command.Run}
	d := Destination{
		Name:     "exec",
		Target:   strings.Join(c.Command, "\x00"),
		Where:    c.Command[0],
		Remote:   true,
		Calendar: p,
		Probe:    command.Probe,
	}
	if c.Changes {
		d.Calendar = editingProgram{program: p}
	}
	return d, nil
}

type program struct {
	run func(ctx context.Context, line []byte, env ...string) (firstLine string, err error)
}

// An order is the line that a program is given.
type order struct {
	Action  string `json:"action,omitempty"`
	EventID string `json:"event_id,omitempty"`
	triage.Event
}

// Create implements triage.Calendar.
func (p program) Create(ctx context.Context, e triage.Event) (string, error) {
	return p.give(ctx, order{Event: e})
}

func (p program) give(ctx context.Context, o order) (id string, err error) {
	if o.Event, err = complete(o.Event); err != nil {
		return "", err
	}
	line, err := jsonl.Marshal(o)
	if err != nil {
		return "", &triage.DeliveryError{Err: err, Permanent: true}
	}
	if id, err = p.run(ctx, line); err != nil {
		return "", err
	}
	return cmp.Or(id, o.EventID, uid(o.Event)), nil
}

// An editingProgram has asked for changes. It prints "edited" to leave an entry alone.
type editingProgram struct{ program }

// Change implements triage.CalendarEditor.
func (p editingProgram) Change(ctx context.Context, c triage.Change) (triage.Filed, error) {
	o := order{Action: "update", EventID: c.ID, Event: c.Event}
	if c.Remove {
		o.Action = "delete"
	} else if c.ID == "" {
		o.Action = "create"
	}
	id, err := p.give(ctx, o)
	if id == "edited" {
		return triage.Filed{}, triage.ErrEdited
	}
	return triage.Filed{ID: id}, err
}
