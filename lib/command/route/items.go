package route

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/routing/item"
	"github.com/judge/judge/lib/triage"
)

// onlyText refuses another --format beside a flag that asks for text.
func onlyText(s *shell.Session, flag string) error {
	if s.Format != "" && !s.Text {
		return shell.Usagef("--%s writes text, so it does not go with --format %s; leave out one or the other", flag, s.Format)
	}
	return nil
}

func getCommand() shell.Command {
	return shell.Command{
		Name:    "get",
		Summary: "show an item's newest revision, with its receipts",
		Args:    "ITEM",
		Help:    "ITEM is an item id or a handle.\n\nExample:\n  judge-route get k3f9a",
		Flags:   stageflags.ItemFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			return eachArg(s, items, items.Inbox().Get, view.New(s, items.Preset).Whole)
		}),
	}
}

// eachArg applies do to each item named, and goes on past one that is not there.
func eachArg(
	s *shell.Session, items stageflags.Items,
	do func(inbox.Ref) (triage.Record, error), show func(*triage.Record) error,
) error {
	if len(s.Args) == 0 {
		return shell.Usagef("give an item id or a handle, as judge-route pending lists them")
	}
	for _, arg := range s.Args {
		r, err := do(items.Ref(arg))
		if err == nil {
			err = show(&r)
		}
		known, isKnown := errors.AsType[*inbox.Error](err)
		switch {
		case isKnown && known.Code == inbox.Ambiguous:
			s.Fail(fmt.Errorf("%w (--source NAME)", err))
		case isKnown:
			s.Fail(err)
		case err != nil:
			return err
		}
	}
	return nil
}

func resolveCommand() shell.Command {
	return shell.Command{
		Name:    "resolve",
		Summary: "close items, and cancel what has not been sent",
		Args:    "[ITEM…]",
		Help: `Closes the items named, with the rest of their matters, or else every pending item
that the flags describe.

Examples:
  judge-route resolve k3f9a m-1042
  judge-route resolve --status review --older-than 2d`,
		Flags: stageflags.ItemFlags(
			&cli.StringFlag{
				Name:  "older-than",
				Usage: "close pending items received more than `SPAN` ago, such as 7d",
			},
			&cli.StringFlag{
				Name:  "status",
				Usage: "close pending items with this `STATUS`: queued, notified or review",
			},
		),
		Run: stageflags.WithItems(resolve),
	}
}

func resolve(s *shell.Session, items stageflags.Items) error {
	out := view.New(s, items.Preset)
	described := s.Flags.IsSet("older-than") || s.Flags.IsSet("status")
	named := len(s.Args) > 0
	if described == named {
		return shell.Usagef("name the items, or else describe them with --older-than or --status")
	}
	if named {
		return eachArg(s, items, items.Inbox().Resolve, out.Routed)
	}
	filter := inbox.Filter{Source: items.Source}
	if s.Flags.IsSet("status") {
		status := triage.Status(s.Flags.String("status"))
		if !item.IsPending(status) {
			return shell.Usagef("--status %q: use queued, notified or review", status)
		}
		filter.Statuses = []triage.Status{status}
	}
	age, err := s.Flags.Span("older-than")
	if err != nil {
		return err
	}
	if age > 0 {
		filter.ReceivedBefore = s.Now().Add(-age)
	}
	closed := 0
	err = items.Inbox().ResolveAll(filter, func(r triage.Record) error {
		closed++
		_ = out.Routed(&r) // the work goes on if the reader leaves; Out keeps the error
		return nil
	})
	shell.Summary(s, fmt.Sprintf("%d resolved", closed), listed{Items: closed})
	return err
}
