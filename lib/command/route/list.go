package route

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/triage"
)

func pendingCommand() shell.Command {
	return shell.Command{
		Name:    "pending",
		Summary: "list what waits for you: the most pressing first",
		Help: `Lists one item for each open matter, by priority and due date. Review items lapse
after 7 days and notified ones after 30 (review_lapse and notified_lapse), but
never before they are due or have been shown.

Example:
  judge-route pending --limit 5`,
		Flags: stageflags.ItemFlags(limitFlag(), onelineFlag()),
		Run:   stageflags.WithItems(pending),
	}
}

func pending(s *shell.Session, items stageflags.Items) error {
	filter := inbox.Filter{Source: items.Source}
	oneScreen, err := readLimit(s, &filter)
	if err != nil {
		return err
	}
	write, err := readListForm(s, items.Preset)
	if err != nil {
		return err
	}
	shown := 0
	err = items.Inbox().Pending(filter, func(r triage.Record) error {
		shown++
		return write(&r)
	})
	if err != nil {
		return err
	}
	if oneScreen && shown == filter.Limit {
		total, err := items.Inbox().Total(filter.Source)
		if err != nil || total > shown {
			fmt.Fprintf(s.Out, "… and %d more; --limit 0 lists them all\n", total-shown)
			return err
		}
	}
	shell.Summary(s, fmt.Sprintf("%d listed", shown), listed{Items: shown})
	return nil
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

func list(s *shell.Session, items stageflags.Items) error {
	query := inbox.Query{
		Source: items.Source, Status: s.Flags.String("status"), Category: s.Flags.String("category"),
		Sender: s.Flags.String("sender"), Since: s.Flags.String("since"), Words: strings.Join(s.Args, " "),
	}
	filter, err := items.Inbox().Filter(query, s.Zone)
	if err != nil {
		return shell.Usagef("--%v", err)
	}
	oneScreen, err := readLimit(s, &filter)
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
	if oneScreen && shown == filter.Limit {
		fmt.Fprintln(s.Out, "… --limit 0 lists them all")
	}
	shell.Summary(s, fmt.Sprintf("%d listed", shown), listed{Items: shown})
	return err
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

type listed struct {
	Items int `json:"items"`
}

func limitFlag() cli.Flag {
	return &cli.IntFlag{Name: "limit", DefaultText: "20 as text, all as JSON Lines", Usage: "list at most `N` items; 0 is all"}
}

func onelineFlag() cli.Flag {
	return shell.Switch("oneline", "write every item as one line of text that starts with its handle, as for fzf")
}

// readListForm returns what writes each item of a list.
func readListForm(s *shell.Session, preset triage.Preset) (write func(*triage.Record) error, err error) {
	out := view.New(s, preset)
	if !s.Flags.Bool("oneline") {
		return out.Routed, nil
	}
	return out.Row, onlyText(s, "oneline")
}

// readLimit sets a filter's limit, and reports whether that is one screen and not the user's.
func readLimit(s *shell.Session, filter *inbox.Filter) (oneScreen bool, err error) {
	const screenful = 20
	if s.Text && !s.Flags.IsSet("limit") && !s.Flags.Bool("oneline") {
		filter.Limit = screenful
		return true, nil
	}
	filter.Limit = s.Flags.Int("limit")
	if filter.Limit < 0 {
		return false, shell.Usagef("--limit: give 0 or more")
	}
	return false, nil
}
