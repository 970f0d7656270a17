package classify

import (
	"errors"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/command/internal/view"
	"github.com/judge/judge/lib/internal/inbox"
)

func correctCommand() shell.Command {
	return shell.Command{
		Name:    "correct",
		Summary: "say what a message really was; similar ones follow",
		Args:    "ITEM CATEGORY",
		Help: `ITEM is the id or handle of something that judge-route has stored. From the next
run on, that message and its near-duplicates get this category.

Example:
  judge-classify correct k3f9a noise`,
		Flags: stageflags.ItemFlags(),
		Run:   stageflags.WithItems(correct),
	}
}

func correct(s *shell.Session, items stageflags.Items) error {
	if len(s.Args) != 2 {
		return shell.Usagef("give an item and a category: judge-classify correct k3f9a noise")
	}
	r, err := items.Inbox().Correct(items.Ref(s.Args[0]), s.Args[1])
	if known, ok := errors.AsType[*inbox.Error](err); ok && known.Code == inbox.UnknownCategory {
		return shell.Usage(err)
	}
	if err != nil {
		return err
	}
	return view.New(s, items.Preset).Routed(&r)
}
