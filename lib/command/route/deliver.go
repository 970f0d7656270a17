package route

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/routing"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/delivery/outbox"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/pipeline"
)

// withSetup makes the Run function of a command that needs the destinations.
func withSetup(run func(*shell.Session, inbox.Inbox, routing.Setup) error) func(*shell.Session) error {
	return items.Command(func(s *shell.Session, in inbox.Inbox) error {
		setup, err := routing.Open(s, in)
		if err != nil {
			return err
		}
		return run(s, in, setup)
	})
}

func retryCommand() shell.Command {
	return shell.Command{
		Name:    "retry",
		Summary: "deliver what is owed now",
		Help:    "Every run does this too. Quiet hours still hold.\n\nExample:\n  judge-route retry",
		Flags:   []cli.Flag{items.PresetFlag()},
		Run:     withSetup(retry),
	}
}

func retry(s *shell.Session, _ inbox.Inbox, setup routing.Setup) error {
	router, err := pipeline.NewRouter(withOutput(s, setup.Options()))
	if err != nil {
		return shell.Usage(err)
	}
	defer router.Close()
	return router.Deliver(s.Ctx)
}

func resendCommand() shell.Command {
	return shell.Command{
		Name:    "resend",
		Summary: "deliver pending notifications again, as after adding a channel",
		Help:    "Sends to every channel of the config.\n\nExample:\n  judge-route resend --since 1d",
		Flags:   itemFlags(&cli.StringFlag{Name: "since", Value: "1d", Usage: "resend what was notified within this `SPAN`"}),
		Run: withSetup(func(s *shell.Session, in inbox.Inbox, setup routing.Setup) error {
			since, err := s.Span("since")
			if err != nil {
				return err
			}
			filter := inbox.Filter{Source: s.Flags.String("source"), DecidedSince: s.Now().Add(-since)}
			n, err := in.Resend(filter, setup.Destinations())
			if err != nil {
				return err
			}
			defer shell.Summary(s, fmt.Sprintf("%d to send again", n), listed{n})
			return retry(s, in, setup)
		}),
	}
}

func digestCommand() shell.Command {
	return shell.Command{
		Name:    "digest",
		Summary: "send one notification that lists what is pending",
		Help: `It also says how long ago each source last spoke, and is sent even when nothing
is pending, so a daily digest shows that all is running.

Example:
  judge-route digest`,
		Flags: itemFlags(),
		Run:   withSetup(digest),
	}
}

func digest(s *shell.Session, in inbox.Inbox, setup routing.Setup) error {
	d, err := in.Digest(s.Flags.String("source"))
	if err != nil {
		return err
	}
	n := wording.For(in.Preset, s.Zone).Digest(d)
	var sends sync.WaitGroup
	for _, channel := range setup.Channels {
		sends.Go(func() {
			send := func(ctx context.Context) (string, error) { return channel.Notifier.Notify(ctx, n) }
			if err := outbox.Try(s.Ctx, setup.Options().RetryFor, send); err != nil {
				s.Fail(fmt.Errorf("%s: %w (the digest was not sent there)", channel.Name, err))
			}
		})
	}
	defer sends.Wait()
	switch {
	case !setup.Stdout:
		return nil
	case s.Text:
		for line := range strings.Lines(n.Title + "\n" + n.Body) {
			fmt.Fprintln(s.Out, shell.Safe(line))
		}
		return nil
	}
	return s.Line(n.Record)
}
