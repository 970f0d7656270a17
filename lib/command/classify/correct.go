package classify

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/routing/inbox"
	"github.com/judge/judge/lib/internal/verdict/lesson"
)

func correctCommand() shell.Command {
	return shell.Command{
		Name:    "correct",
		Summary: "say what a message really was; similar ones follow",
		Args:    "ITEM CATEGORY",
		Help: `ITEM is the id or handle of something that judge-route has stored. From the next
run on, that message and its near-duplicates get this category. A quiet category
never reaches a near-duplicate that has a new amount, due date or host. It also
takes a registered event off the calendar.

Examples:
  judge-classify correct k3f9a noise
  judge-classify correct k3f9a noise --list
  judge-classify correct k3f9a --wrong`,
		Flags: stageflags.ItemFlags(
			shell.Switch("wrong", "in place of a CATEGORY: make an action info, and anything else a request"),
			shell.Switch("sender", "give the category to all that its sender writes"),
			shell.Switch("domain", "give the category to all from its sender's domain"),
			shell.Switch("list", "give the category to all on its mailing list"),
		),
		Run: stageflags.WithItems(correct),
	}
}

func correct(s *shell.Session, items stageflags.Items) error {
	category, err := readCategory(s, items)
	if err != nil {
		return err
	}
	scope := lesson.Alike
	for _, named := range []lesson.Scope{lesson.Sender, lesson.Domain, lesson.List} {
		if !s.Flags.Bool(string(named)) {
			continue
		}
		if scope != lesson.Alike {
			return shell.Usagef("give only one of --sender, --domain and --list")
		}
		scope = named
	}
	r, err := items.Correct(s.Ctx, items.Ref(s.Args[0]), category, scope)
	if known, ok := errors.AsType[*inbox.Error](err); ok && known.Code == inbox.UnknownCategory {
		return shell.Usage(err)
	}
	if err != nil {
		return err
	}
	return view.New(s, items.Preset).Routed(&r)
}

// readCategory returns the category that is named or, with --wrong, the preset's first
// on the other side of needing action.
func readCategory(s *shell.Session, items stageflags.Items) (string, error) {
	isWrong := s.Flags.Bool("wrong")
	if !isWrong && len(s.Args) == 2 {
		return s.Args[1], nil
	}
	if !isWrong || len(s.Args) != 1 {
		return "", shell.Usagef("give an item and a category, or else --wrong: judge-classify correct k3f9a noise")
	}
	r, err := items.Inbox().Get(items.Ref(s.Args[0]))
	if err != nil {
		return "", err
	}
	wasAction := r.Verdict.Action || items.Preset.IsAction(r.Verdict.Category)
	for _, name := range items.Preset.Names() {
		if items.Preset.IsAction(name) != wasAction {
			return name, nil
		}
	}
	return "", shell.Usagef("--wrong: every category of the preset needs action; name the one that you mean")
}

func correctionsCommand() shell.Command {
	return shell.Command{
		Name:    "corrections",
		Summary: "list your corrections, or undo one",
		Help:    "Examples:\n  judge-classify corrections\n  judge-classify corrections --undo 3",
		Flags: stageflags.ItemFlags(&cli.StringFlag{
			Name: "undo", Usage: "forget the correction with this `NUMBER`, or that of this item",
		}),
		Run: stageflags.WithItems(corrections),
	}
}

func corrections(s *shell.Session, items stageflags.Items) error {
	if s.Flags.IsSet("undo") {
		undone, err := items.Inbox().Undo(items.Ref(s.Flags.String("undo")))
		if err != nil {
			return err
		}
		return printLesson(s, undone)
	}
	lessons, err := items.Inbox().Corrections(items.Source)
	for _, l := range lessons {
		if err := printLesson(s, l); err != nil {
			return err
		}
	}
	return err
}

func printLesson(s *shell.Session, l inbox.Lesson) error {
	if !s.Text {
		return shell.Print(s, l)
	}
	reach := "like " + strings.TrimPrefix(l.From+": "+cmp.Or(l.Subject, l.Text), ": ")
	if l.Covers != "" {
		reach = l.Scope + " " + l.Covers
	}
	lead := fmt.Sprintf("%3d %-5s %-12s ", l.Number, l.Handle, l.Category)
	return s.Line([]byte(shell.Cut(lead+reach, s.Style.Width-1)))
}
