// Package route is the program judge-route.
package route

import (
	"net"
	"net/http"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/busflags"
	"github.com/judge/judge/lib/command/internal/setup"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/setup/discover"
)

// Main runs judge-route as this process, and returns its exit code.
func Main() int { return Program().Main() }

// Program is judge-route, for running inside another process.
func Program() shell.Program {
	return shell.Program{
		Command: shell.Command{
			Name:    "judge-route",
			Summary: "notify once about each message that needs action",
			Args:    "[FILE…]",
			Help: `Reads the records that judge-classify writes, decides what each calls for, and
prints those that are new and need you. Channels and a calendar in the config get
them too. Run again on the same input, it prints nothing.

Examples:
  judge-route init
  judge-classify inbox.jsonl | judge-route
  judge-classify --no-encoder old-mail.mbox | judge-route --mark-seen
  judge-route --from nats://localhost/judge.judged
  judge-route pending
  judge-route resolve k3f9a`,
			Flags: append([]cli.Flag{
				shell.Switch("all", "print every record, not only what is new and needs you"),
				shell.Switch("dry-run", "decide and print, but store and send nothing"),
				shell.Switch("mark-seen", "take in a backlog: nothing is sent, nothing is pending"),
				stageflags.Preset(),
			}, busflags.Flags()...),
			ReadsText: true,
			Run:       filter,
		},
		Elsewhere: map[string]string{"correct": "judge-classify", "corrections": "judge-classify", "login": "judge-classify"},
		Commands: []shell.Command{
			setup.Command(discover.Finder{Resolver: net.DefaultResolver, Web: http.DefaultTransport}),
			pendingCommand(), getCommand(), explainCommand(), listCommand(), searchCommand(), waitingCommand(),
			resolveCommand(), snoozeCommand(), muteCommand(), reopenCommand(), unregisterCommand(),
			digestCommand(), retryCommand(), resendCommand(),
			healthCommand(), doctorCommand(),
			exportCommand(), importCommand(), backupCommand(), restoreCommand(), salvageCommand(), pruneCommand(),
		},
	}
}
