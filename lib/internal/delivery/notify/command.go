package notify

import (
	"context"
	"strings"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

// What a command finds in its environment, where the system limits the size.
var (
	commandTitle = format{limit: 1000, size: inBytes, escape: verbatim}
	commandBody  = format{limit: 16000, size: inBytes, escape: verbatim}
)

// newCommand hands each record to a program on stdin. Title and body go in its
// environment, where a shell script can use them with no risk of running them.
func newCommand(c config.Exec) (Channel, error) {
	command, err := transport.NewCommand("channels.exec.command", c.Command)
	if err != nil {
		return Channel{}, err
	}
	command.Repeatable = true
	notify := func(ctx context.Context, n triage.Notification) (string, error) {
		return command.Run(ctx, n.Record,
			"JUDGE_NOTIFY_TITLE="+commandTitle.fit(oneLine(n.Title)),
			"JUDGE_NOTIFY_BODY="+commandBody.fit(printable(n.Body)),
			"JUDGE_NOTIFY_KEY="+idempotencyKey(n))
	}
	return Channel{
		Name:     "exec",
		Target:   strings.Join(c.Command, "\x00"),
		Where:    c.Command[0],
		Notifier: triage.NotifierFunc(notify),
		Probe:    command.Probe,
	}, nil
}
