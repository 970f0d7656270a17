package route

import (
	"fmt"
	"strings"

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

func waitingCommand() shell.Command {
	return shell.Command{
		Name:    "waiting",
		Summary: "list your own questions that have had no answer",
		Help: `It needs "me" in the config, and your Sent folder among the inputs. A question
leaves the list when it is answered or resolved, or after another 30 days.

Example:
  judge-route waiting --older-than 5d`,
		Flags: stageflags.ItemFlags(&cli.StringFlag{
			Name: "older-than", Value: "3d",
			Usage: "list questions sent more than `SPAN` ago",
		}),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			age, err := s.Flags.Span("older-than")
			if err != nil {
				return err
			}
			questions, err := items.Inbox().Waiting(items.Source, age)
			if err != nil {
				return err
			}
			out := view.New(s, items.Preset)
			for i := range questions {
				if err := out.Awaited(&questions[i]); err != nil {
					return err
				}
			}
			shell.Summary(s, fmt.Sprintf("%d without an answer", len(questions)), listed{Items: len(questions)})
			return nil
		}),
	}
}

func listFlags() []cli.Flag {
	return stageflags.ItemFlags(
		&cli.StringFlag{Name: "status", Usage: "list items with this `STATUS`, or with any of several between commas"},
		&cli.StringFlag{Name: "category", Usage: "list items of this `CATEGORY`"},
		&cli.StringFlag{Name: "sender", Usage: "list items whose sender's name or address has this `TEXT`"},
		&cli.StringFlag{Name: "since", Usage: "list items received since `WHEN`: a date, or a span such as 2d"},
		limitFlag(),
		onelineFlag(),
	)
}

func listCommand() shell.Command {
	return shell.Command{
		Name:    "list",
		Summary: "list items of any status, the latest first",
		Help:    "Example:\n  judge-route list --status dismissed --since 2d",
		Flags:   listFlags(),
		Run:     stageflags.WithItems(list),
	}
}

func searchCommand() shell.Command {
	return shell.Command{
		Name:    "search",
		Summary: "find items by their words, dismissed ones too",
		Args:    "WORDS…",
		Help: `Lists the items that have all the words in their sender, subject or text, the
latest first. A pruned item has no text to find.

Example:
  judge-route search permission slip`,
		Flags: listFlags(),
		Run: stageflags.WithItems(func(s *shell.Session, items stageflags.Items) error {
			if strings.TrimSpace(strings.Join(s.Args, "")) == "" {
				return shell.Usagef("give the words to look for: judge-route search invoice")
			}
			return list(s, items)
		}),
	}
}

func list(s *shell.Session, items stageflags.Items) error {
	query := inbox.Query{
		Source: items.Source, Status: s.Flags.String("status"), Category: s.Flags.String("category"),
		Sender: s.Flags.String("sender"), Since: s.Flags.String("since"), Words: strings.Join(s.Args, " "),
	}
	filter, err := items.Inbox().Filter(query, s.Zone)
	if err != nil {
		return shell.Usagef("--%v", err)
	}
	isCut, err := readLimit(s, &filter)
	if err != nil {
		return err
	}
	write, err := readListForm(s, items.Preset)
	if err != nil {
		return err
	}
	shown := 0
	err = items.Inbox().List(filter, func(r triage.Record) error {
		shown++
		return write(&r)
	})
	if isCut && shown == filter.Limit {
		fmt.Fprintln(s.Out, "… --limit 0 lists them all")
	}
	shell.Summary(s, fmt.Sprintf("%d listed", shown), listed{Items: shown})
	return err
}
