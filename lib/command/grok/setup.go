package grok

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/model"
)

func configureCommand() shell.Command {
	return shell.Command{
		Name: "configure", Summary: "say which Grok Bot to ask, and through which MCP server",
		Help: `Writes ~/.grok-judge-bridge/config.json, or $GROK_JUDGE_CONFIG, and keeps the
settings that you do not give. The login stays with the MCP server.

Example:
  judge-grok configure --bot-id ID \
    --mcp-command-json '["node","/path/to/grok-bot-mcp.mjs"]'`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "bot-id", Usage: "the Bot's `ID`"},
			&cli.StringFlag{
				Name:  "mcp-command-json",
				Usage: "the command that starts the MCP server, as a JSON `ARRAY`",
			},
			&cli.Float64Flag{
				Name: "timeout-seconds", DefaultText: "180",
				Usage: "give a task `N` seconds in all, from 5 to 600",
			},
			&cli.Float64Flag{
				Name: "poll-seconds", DefaultText: "1",
				Usage: "look for the reply every `N` seconds, from 0.1 to 10",
			},
			&cli.StringFlag{
				Name: "state-dir", TakesFile: true,
				Usage: "keep the lock and the receipt in `DIR` (default: ~/.grok-judge-bridge/state)",
			},
		},
		Run: configure,
	}
}

func configure(s *shell.Session) error {
	b, err := modelclient.ReadBridge()
	if err != nil && (!s.Flags.IsSet("bot-id") || !s.Flags.IsSet("mcp-command-json")) {
		return shell.Usage(err) // with both, a faulty file is replaced
	}
	if err := applyFlags(s.Flags, &b); err != nil {
		return shell.Usage(err)
	}
	if _, err := b.Bot(); err != nil {
		return shell.Usage(err)
	}
	if err := b.Write(); err != nil {
		return fail(s, fmt.Errorf("cannot write %s: %w", modelclient.BridgePath(), err))
	}
	if other := s.Config.Grok.Name; other != "" && other != modelclient.GrokBot {
		s.Warn(fmt.Sprintf("questions still go to %s, as grok.backend in %s says", other, s.Config.File))
	}
	return show(s, struct {
		ConfigPath string `json:"config_path"`
		Configured bool   `json:"configured"`
	}{ConfigPath: modelclient.BridgePath(), Configured: true})
}

func applyFlags(flags shell.Flags, b *modelclient.Bridge) (err error) {
	b.BotID = flags.StringOr("bot-id", b.BotID)
	if flags.IsSet("mcp-command-json") {
		if json.Unmarshal([]byte(flags.String("mcp-command-json")), &b.Command) != nil {
			return errors.New(`--mcp-command-json must be a JSON array of strings, ` +
				`like '["node","/path/to/grok-bot-mcp.mjs"]'`)
		}
		for i, arg := range b.Command {
			b.Command[i] = anchored(arg)
		}
	}
	if flags.IsSet("timeout-seconds") {
		b.TimeoutSeconds = flags.Float64("timeout-seconds")
	}
	if flags.IsSet("poll-seconds") {
		b.PollSeconds = flags.Float64("poll-seconds")
	}
	if flags.IsSet("state-dir") {
		b.StateDir, err = filepath.Abs(config.ExpandHome(flags.String("state-dir")))
	}
	return err
}

// anchored makes an argument absolute if it is the path of a file, since the
// server is started with no shell, from any directory.
func anchored(arg string) string {
	path, err := filepath.Abs(config.ExpandHome(arg))
	if err != nil || !strings.ContainsAny(arg, `./\`) {
		return arg
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return path
	}
	return arg
}

func statusCommand() shell.Command {
	return shell.Command{
		Name: "status", Summary: "show what is set up, without contacting it",
		Help:  "Exits 0 even when nothing is set up: see \"configured\".\n\nExample:\n  judge-grok status",
		Flags: backendFlags(),
		Run: func(s *shell.Session) error {
			if _, err := backendOptions(s); err != nil {
				return err
			}
			service, _ := dailyService(s) // with no place for a state file, there is only no budget to show
			defer service.Close()
			return show(s, service.Status())
		},
	}
}

func doctorCommand() shell.Command {
	return shell.Command{
		Name: "doctor", Summary: "try the backend, and say what to mend",
		Help: `For a Grok Bot it starts the MCP server and reads the thread, sending nothing.
Any other backend is asked one tiny question.

Example:
  judge-grok doctor --backend xai`,
		Flags: backendFlags(),
		Run:   doctor,
	}
}

func doctor(s *shell.Session) error {
	opts, err := backendOptions(s)
	if err != nil {
		return err
	}
	service := questions.New(opts)
	defer service.Close()
	err = tryBackend(s.Ctx, service)
	status := service.Status()
	status.AuthenticationChecked = err == nil
	if err == nil && status.BotStatus != nil && status.Pending != nil {
		err = errors.New("a pending task blocks the Bot; run `judge-grok reconcile` or `judge-grok abandon`")
	}
	if err != nil {
		status.Problem = err.Error()
	}
	if failure, ok := errors.AsType[*model.Error](err); ok {
		status.ServerSaid = cmp.Or(gjson.Get(failure.Said, "error.message").Str, failure.Said)
	}
	return errors.Join(err, show(s, status))
}

func tryBackend(ctx context.Context, service *questions.Service) error {
	const probe = `{"state":"The light is green.",` +
		`"questions":{"green":{"type":"noul","instructions":"Is the light green?"}}}`
	client, err := service.Client()
	if err != nil {
		return err
	}
	if bot := client.Bot(); bot != nil {
		return bot.Check(ctx)
	}
	_, err = service.Evaluate(ctx, []byte(probe))
	return err
}
