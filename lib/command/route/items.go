package route

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/items"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/inbox"
	"github.com/judge/judge/lib/internal/item"
	"github.com/judge/judge/lib/triage"
)

func pendingCommand() shell.Command {
	return shell.Command{
		Name:    "pending",
		Summary: "list what waits for you: actions first, newest first",
		Help: `Lists unresolved items that were notified or left for review. Review items lapse
after 7 days and notified ones after 30 (review_lapse and notified_lapse).

Example:
  judge-route pending --limit 5`,
		Flags: itemFlags(&cli.IntFlag{Name: "limit", Usage: "list at most `N` items; 0 is all", DefaultText: "20 as text, all as JSON Lines"}),
		Run:   items.Command(pending),
	}
}

type listed struct {
	Items int `json:"items"`
}

func pending(s *shell.Session, in inbox.Inbox) error {
	filter := inbox.Filter{Source: s.Flags.String("source"), Limit: s.Flags.Int("limit")}
	if filter.Limit < 0 {
		return shell.Usagef("--limit: give 0 or more")
	}
	if s.Text && !s.Flags.IsSet("limit") {
		filter.Limit = 20
	}
	out, shown := view.New(s, in.Preset), 0
	err := in.Pending(filter, func(r triage.Record) error {
		shown++
		return out.Routed(&r)
	})
	if err != nil {
		return err
	}
	if s.Text && !s.Flags.IsSet("limit") && shown == filter.Limit {
		total, err := in.Total(filter.Source)
		if err != nil || total > shown {
			fmt.Fprintf(s.Out, "… and %d more; --limit 0 lists them all\n", total-shown)
			return err
		}
	}
	shell.Summary(s, fmt.Sprintf("%d listed", shown), listed{shown})
	return nil
}

func getCommand() shell.Command {
	return shell.Command{
		Name:    "get",
		Summary: "show an item's newest revision, with its receipts",
		Args:    "ITEM",
		Help:    "ITEM is an item id or a handle.\n\nExample:\n  judge-route get k3f9a",
		Flags:   itemFlags(),
		Run: items.Command(func(s *shell.Session, in inbox.Inbox) error {
			if len(s.Args) == 0 {
				return shell.Usagef("give an item id or a handle, as judge-route pending lists them")
			}
			return eachArg(s, in.Get, view.New(s, in.Preset).Whole)
		}),
	}
}

// eachArg applies do to each item named, and goes on past one that is not there.
func eachArg(s *shell.Session, do func(inbox.Ref) (triage.Record, error), show func(*triage.Record) error) error {
	for _, arg := range s.Args {
		r, err := do(items.Ref(s, arg))
		if err == nil {
			err = show(&r)
		}
		if known, ok := errors.AsType[*inbox.Error](err); ok && known.Code == inbox.Ambiguous {
			s.Fail(fmt.Errorf("%w (--source NAME)", err))
		} else if ok {
			s.Fail(err)
		} else if err != nil {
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
		Help: `Closes every revision of the items named, or else every pending item that the
flags describe.

Examples:
  judge-route resolve k3f9a m-1042
  judge-route resolve --status review --older-than 2d`,
		Flags: itemFlags(
			&cli.StringFlag{Name: "older-than", Usage: "close pending items received more than `SPAN` ago, such as 7d"},
			&cli.StringFlag{Name: "status", Usage: "close pending items with this `STATUS`: queued, notified or review"},
		),
		Run: items.Command(resolve),
	}
}

func resolve(s *shell.Session, in inbox.Inbox) error {
	out := view.New(s, in.Preset)
	if described := s.Flags.IsSet("older-than") || s.Flags.IsSet("status"); described == (len(s.Args) > 0) {
		return shell.Usagef("name the items, or else describe them with --older-than or --status")
	} else if !described {
		return eachArg(s, in.Resolve, out.Routed)
	}
	filter := inbox.Filter{Source: s.Flags.String("source"), Status: triage.Status(s.Flags.String("status"))}
	if s.Flags.IsSet("status") && !item.IsPending(filter.Status) {
		return shell.Usagef("--status %q: use queued, notified or review", filter.Status)
	}
	age, err := s.Span("older-than")
	if err != nil {
		return err
	}
	if age > 0 {
		filter.ReceivedBefore = s.Now().Add(-age)
	}
	closed := 0
	err = in.ResolveAll(filter, func(r triage.Record) error {
		closed++
		_ = out.Routed(&r) // the work goes on if the reader leaves; Out keeps the error
		return nil
	})
	shell.Summary(s, fmt.Sprintf("%d resolved", closed), listed{closed})
	return err
}
