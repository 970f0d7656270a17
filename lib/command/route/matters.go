package route

import (
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/triage"
)

func snoozeCommand() shell.Command {
	return shell.Command{
		Name:    "snooze",
		Summary: "take items off the pending list until a time",
		Args:    "ITEM… --until WHEN",
		Help: `WHEN is a date, a time, a weekday, tomorrow or a span. The item comes back to the
list by itself, without a push. A new ask in its matter is pushed meanwhile.

Examples:
  judge-route snooze k3f9a --until 3d
  judge-route snooze k3f9a --until 2027-01-15`,
		Flags: stageflags.ItemFlags(&cli.StringFlag{Name: "until", Usage: "list them again at `WHEN`"}),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			if !s.Flags.IsSet("until") {
				return shell.Usagef("say until when: judge-route snooze k3f9a --until tomorrow")
			}
			until, err := clock.ParseFuture(s.Flags.String("until"), s.Now().In(s.Zone))
			if err != nil {
				return shell.Usagef("--until: %v", err)
			}
			snooze := func(ref inbox.Ref) (triage.Record, error) { return items.Inbox().Snooze(ref, until) }
			return eachArg(s, items, snooze, view.New(s, items.Preset).Routed)
		}),
	}
}

func muteCommand() shell.Command {
	return shell.Command{
		Name:    "mute",
		Summary: "close items, and keep the rest of their matters quiet",
		Args:    "ITEM…",
		Help: `Later messages of the same thread, reference or repeated subject are dismissed,
until you reopen it. To quiet all of a sender, use judge-classify correct --sender.

Example:
  judge-route mute k3f9a`,
		Flags: stageflags.ItemFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			return eachArg(s, items, items.Inbox().Mute, view.New(s, items.Preset).Routed)
		}),
	}
}

func reopenCommand() shell.Command {
	return shell.Command{
		Name:    "reopen",
		Summary: "put items back on the pending list",
		Args:    "ITEM…",
		Help:    "They may be closed, muted, snoozed or dismissed. Nothing is pushed.\n\nExample:\n  judge-route reopen k3f9a",
		Flags:   stageflags.ItemFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			return eachArg(s, items, items.Inbox().Reopen, view.New(s, items.Preset).Routed)
		}),
	}
}

func unregisterCommand() shell.Command {
	return shell.Command{
		Name:    "unregister",
		Summary: "take the events of items off the calendar",
		Args:    "ITEM…",
		Help: `Later messages about such an event do not put it back. An entry that somebody has
edited is left as it is, and that is an error.

Example:
  judge-route unregister k3f9a`,
		Flags: stageflags.ItemFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			unregister := func(ref inbox.Ref) (triage.Record, error) { return items.Unregister(s.Ctx, ref) }
			return eachArg(s, items, unregister, view.New(s, items.Preset).Routed)
		}),
	}
}

func explainCommand() shell.Command {
	return shell.Command{
		Name:    "explain",
		Summary: "say why an item was pushed, listed, dismissed or closed",
		Args:    "ITEM…",
		Help:    "Example:\n  judge-route explain k3f9a",
		Flags:   stageflags.ItemFlags(shell.Switch("message", "show the message too, as text, as for a preview in fzf")),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			out := view.New(s, items.Preset)
			if !s.Flags.Bool("message") {
				return eachArg(s, items, items.Inbox().Get, out.Explained)
			}
			if err := onlyText(s, "message"); err != nil {
				return err
			}
			return eachArg(s, items, items.Inbox().Get, out.Preview)
		}),
	}
}
