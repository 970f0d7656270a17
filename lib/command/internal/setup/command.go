// Package setup is the command judge-route init. It has a file for each step, and
// lib/internal/setup does the work that asks no question.
package setup

import (
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/setup/discover"
)

// Command returns init. It looks for the server of a mail address with finder.
func Command(finder discover.Finder) shell.Command {
	return shell.Command{
		Name:    "init",
		Summary: "set up a mailbox, your phone and cron, by a few questions",
		Help: `Tries each answer, takes in what is already there as seen, writes the config,
and prints two lines for cron. A flag answers its question. If a step fails,
run it again: the config is written last.

With --yes it asks nothing, installs no job and downloads nothing, and stdout
has only the cron lines. The password is then read from --password-file or
$JUDGE_IMAP_PASSWORD, and kept in a file of mode 0600.

Examples:
  judge-route init
  judge-route init --mailbox ~/Maildir --me ann@example.org \
    --ntfy https://ntfy.example.org/a-name-nobody-can-guess --yes`,
		Flags:       flags(),
		MakesConfig: true,
		Run:         func(s *shell.Session) error { return run(s, finder) },
	}
}

func flags() []cli.Flag {
	file := func(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage, TakesFile: true} }
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "mailbox", TakesFile: true, KeepSpace: true,
			Usage: "read `INPUT`: a mail address, an imaps:// URL, a Maildir, an mbox or a feed's files",
		},
		shell.Switch("lines", "take each line of those files as a message"),
		&cli.StringFlag{Name: "server", Usage: "find that address's mail at `HOST`, or at imaps://HOST:PORT"},
		file("ca-file", "trust the mail server's certificate in `FILE`"),
		file("password-file", "copy the mailbox's password from `FILE`"),
		&cli.StringFlag{Name: "password-command", Usage: "get that password from `COMMAND` each time, such as \"pass show mail\""},
		&cli.StringFlag{Name: "oauth", Usage: "log in with OAuth at `PROVIDER`: google or microsoft"},
		&cli.StringFlag{Name: "client-id", Usage: "use your OAuth client with this `ID`"},
		file("client-secret-file", "copy that client's secret from `FILE`"),
		shell.Switch("device", "log in to Microsoft with a code, on a machine that has no browser"),
		&cli.StringFlag{Name: "sent", Usage: "find your sent mail in `FOLDER`, or none (default: it is looked for)"},
		&cli.StringSliceFlag{Name: "me", Usage: "know you by this `ADDRESS` or name, and by what Sent adds"},
		&cli.StringFlag{Name: "ntfy", Usage: "push to the topic at `URL`, to a new one if that is a server's, or none"},
		file("ntfy-token-file", "copy ntfy's access token from `FILE`"),
		shell.Switch("no-test", "send no test notification"),
		&cli.StringFlag{Name: "calendar", Usage: "add events to `WHERE`: a directory, a CalDAV URL, google or none"},
		&cli.StringFlag{Name: "calendar-user", Usage: "log in to CalDAV as `USER`"},
		file("calendar-password-file", "copy CalDAV's password from `FILE`"),
		shell.Switch("encoder", "download the encoder; --encoder=false declines"),
		shell.Switch("crontab", "add the lines to your crontab; --crontab=false declines"),
		shell.Switch("overwrite", "change a config that is there, and keep a copy of it"),
		shell.Switch("yes", "ask nothing"),
		stageflags.Preset(),
	}
}
