package classify

import (
	"bytes"
	"encoding/json"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

func layoutsCommand() shell.Command {
	return shell.Command{
		Name:    "layouts",
		Summary: "print how other tools' JSON is read",
		Args:    "[NAME…]",
		Help: `Prints the layouts in the order in which they are tried: yours, then the built-in
ones. Each has the form that "layouts" takes in the config, so copy one to start
your own. Yours replaces the built-in ones of the same name.

Examples:
  judge-classify layouts | jq -r .name
  judge-classify layouts alertmanager`,
		Run: printLayouts,
	}
}

func printLayouts(s *shell.Session) error {
	all, err := config.LayoutSet(s.Config)
	if err != nil {
		return shell.Usage(err)
	}
	var layouts []layout.Layout
	for _, name := range s.Args {
		named, err := all.Force(name)
		if err != nil {
			return shell.Usage(err)
		}
		layouts = append(layouts, named.Layouts()...)
	}
	if len(s.Args) == 0 {
		layouts = all.Layouts()
	}
	for _, l := range layouts {
		if err := printLayout(s, l); err != nil {
			return err
		}
	}
	return nil
}

func printLayout(s *shell.Session, l layout.Layout) error {
	if !s.Text {
		return shell.Print(s, l)
	}
	compact, err := jsonl.Marshal(l)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	return s.Line(indented.Bytes())
}
