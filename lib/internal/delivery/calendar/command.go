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
func newCommand(c config.Exec) (Destination, error) {
	command, err := transport.NewCommand("channels.calendar_exec.command", c.Command)
	if err != nil {
		return Destination{}, err
	}
	create := func(ctx context.Context, e triage.Event) (string, error) {
		e, err := complete(e)
		if err != nil {
			return "", err
		}
		line, err := jsonl.Marshal(e)
		if err != nil {
			return "", &triage.DeliveryError{Err: err, Permanent: true}
		}
		id, err := command.Run(ctx, line)
		if err != nil {
			return "", err
		}
		return cmp.Or(id, uid(e)), nil
	}
	return Destination{
		Name:     "exec",
		Target:   strings.Join(c.Command, "\x00"),
		Where:    c.Command[0],
		Remote:   true,
		Calendar: triage.CalendarFunc(create),
		Probe:    command.Probe,
	}, nil
}
