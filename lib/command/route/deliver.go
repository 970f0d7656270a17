package route

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/pipeline"
	"github.com/judge/judge/lib/triage"
)

// withRouting makes the Run function of a command that needs the stored items and
// the destinations.
func withRouting(run func(*shell.Session, stageflags.Items, service.Routing) error) func(*shell.Session) error {
	return stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
		routing, err := items.OpenRouting()
		if err != nil {
			return shell.Usage(err)
		}
		return run(s, items, routing)
	})
}

func retryCommand() shell.Command {
	return shell.Command{
		Name:    "retry",
		Summary: "deliver what is owed now",
		Help:    "Every run does this too. Quiet hours still hold.\n\nExample:\n  judge-route retry",
		Flags:   []cli.Flag{stageflags.Preset()},
		Run:     retry,
	}
}

func retry(s *shell.Session) error {
	settings, err := stageflags.Read(s)
	if err != nil {
		return err
	}
	routing, err := settings.OpenRouting()
	if err != nil {
		return shell.Usage(err)
	}
	return deliverOwed(s, routing)
}

func deliverOwed(s *shell.Session, routing service.Routing) error {
	router, err := pipeline.NewRouter(withOutput(s, routing.Options()))
	if err != nil {
		return shell.Usage(err)
	}
	defer router.Close()
	return router.Deliver(s.Ctx)
}

func resendCommand() shell.Command {
	return shell.Command{
		Name:    "resend",
		Summary: "deliver pending notifications again",
		Help:    "Sends to every channel of the config, as after you add one.\n\nExample:\n  judge-route resend --since 1d",
		Flags: stageflags.ItemFlags(&cli.StringFlag{
			Name: "since", Value: "1d",
			Usage: "resend what was notified within this `SPAN`",
		}),
		Run: withRouting(func(s *shell.Session, items stageflags.Items, routing service.Routing) error {
			since, err := s.Flags.Span("since")
			if err != nil {
				return err
			}
			filter := inbox.Filter{Source: items.Source, DecidedSince: s.Now().Add(-since)}
			n, err := items.Inbox().Resend(filter, routing.Destinations())
			if err != nil {
				return err
			}
			defer shell.Summary(s, fmt.Sprintf("%d to send again", n), listed{Items: n})
			return deliverOwed(s, routing)
		}),
	}
}

func digestCommand() shell.Command {
	return shell.Command{
		Name:    "digest",
		Summary: "send one notification that lists what is pending",
		Help: `Its sections are what is due soon, who waits for you, whom you wait for, and what
is doubtful. It also says how old each source's last message is, and is sent even
when nothing is pending, so a daily digest shows that all is running.

Example:
  judge-route digest`,
		Flags: stageflags.ItemFlags(),
		Run:   withRouting(digest),
	}
}

func digest(s *shell.Session, items stageflags.Items, routing service.Routing) error {
	d, err := items.Inbox().Digest(items.Source)
	if err != nil {
		return err
	}
	n := wording.For(items.Preset, s.Zone).Digest(d)
	var sends sync.WaitGroup
	var arrived atomic.Bool
	for _, channel := range routing.Channels {
		sends.Go(func() {
			send := func(ctx context.Context) (string, error) { return channel.Notifier.Notify(ctx, n) }
			if err := outbox.Try(s.Ctx, routing.Options().RetryFor, send); err != nil {
				s.Fail(fmt.Errorf("%s: %w (the digest was not sent there)", channel.Name, err))
				return
			}
			arrived.Store(true)
		})
	}
	if routing.Stdout {
		err = printDigest(s, n)
	}
	sends.Wait()
	if arrived.Load() || (routing.Stdout && err == nil) {
		return errors.Join(err, items.Inbox().MarkShown(d.Handles()))
	}
	return err
}

func printDigest(s *shell.Session, n triage.Notification) error {
	if !s.Text {
		return errors.Join(s.Line(n.Record), s.Out.Flush())
	}
	for line := range strings.Lines(n.Title + "\n" + n.Body) {
		fmt.Fprintln(s.Out, shell.Safe(line))
	}
	return s.Out.Flush()
}
