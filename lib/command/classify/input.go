package classify

import (
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/record"
	"github.com/judge/judge/lib/internal/source"
	"github.com/judge/judge/lib/internal/store"
)

func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "text-path", Usage: "find a record's text at this gjson `PATH`"},
		&cli.StringFlag{Name: "id-path", Usage: "find a record's id at this gjson `PATH`"},
		&cli.StringFlag{Name: "from-path", Usage: "find a record's sender at this gjson `PATH`"},
		&cli.StringFlag{Name: "time-path", Usage: "find a record's time at this gjson `PATH`"},
		&cli.StringFlag{Name: "records-path", Usage: "find the array of records at this gjson `PATH` in a document"},
	}
}

// openInput returns the messages of the arguments. state is nil under --no-db.
func openInput(s *shell.Session, state *store.Store) (*source.Set, error) {
	args, err := s.Inputs(s.Args)
	if err != nil {
		return nil, err
	}
	flag := s.Flags.String
	set, err := source.Open(args, source.Options{
		Stdin:       s.Stdio.In,
		Layout:      record.Layout{Text: flag("text-path"), ID: flag("id-path"), From: flag("from-path"), Time: flag("time-path"), Zone: s.Zone},
		RecordsPath: flag("records-path"),
	})
	return set, shell.Usage(err)
}
