package grok

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/serving"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/loopback"
	"github.com/judge/judge/lib/internal/serve/httpapi"
	"github.com/judge/judge/lib/internal/serve/mcpserver/questiontools"
)

const keyVariable = "GROK_JUDGE_HTTP_API_KEY"

func serveCommand() shell.Command {
	return shell.Command{
		Name: "serve", Summary: "answer questions over HTTP, as TypeSafe's System One API does",
		Help: `TypeSafe's own clients work with it once their base URL is changed. With
$` + keyVariable + ` set, requests need that bearer key; an address other than
loopback needs it. --max-calls is a cap for each day.

Example:
  judge-grok serve --backend anthropic &
  curl -H 'Content-Type: application/json' -d @request.json \
    http://127.0.0.1:8018/v1/systemone`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "host", Value: "127.0.0.1", Usage: "listen on `ADDRESS`"},
			&cli.IntFlag{Name: "port", Value: 8018, Usage: "listen on `PORT`; 0 picks a free one and prints it"},
		}, backendFlags()...),
		Run: serve,
	}
}

// dailyService is the service for a server, whose calls are capped by the day.
func dailyService(s *shell.Session) (*questions.Service, error) {
	opts, err := withState(s)
	opts.Daily = budget.Questions
	return questions.New(opts), err
}

func serve(s *shell.Session) error {
	host := strings.Trim(s.Flags.String("host"), "[]")
	port := s.Flags.Int("port")
	key, err := secret.Value(s.Ctx, secret.Overridden(s.Config.Server.GrokKey, keyVariable))
	switch {
	case err != nil:
		return shell.Usagef("server.grok_key: %v", err)
	case key == "" && !loopback.IsHost(host):
		return shell.Usagef("anybody who reaches --host %q could spend your model calls; set %s, or use 127.0.0.1",
			host, keyVariable)
	case port < 0 || port > math.MaxUint16:
		return shell.Usagef("--port must be from 0 to 65535")
	}
	service, err := dailyService(s)
	if err != nil {
		return err
	}
	defer service.Close()
	if _, err := service.Client(); err != nil {
		return shell.Usage(err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("%w; stop what is using it, or pass another --port", err)
	}
	if port == 0 || shell.IsTerminal(s.Stdio.Err) {
		s.Warn("listening on http://" + listener.Addr().String())
	}
	logFailure := func(requestID string, err error) {
		if !errors.Is(err, s.Ctx.Err()) {
			s.Warn(requestID + ": " + err.Error())
		}
	}
	defer summarize(s, service)
	return httpapi.Serve(s.Ctx, listener, httpapi.Options{Service: service, Key: key, Log: logFailure})
}

func summarize(s *shell.Session, service *questions.Service) {
	stats := service.Stats()
	shell.Summary(s, fmt.Sprintf("%d requests, %d failed; %v", stats.Requests, stats.Errors, stats.Model), stats)
}

func mcpCommand() shell.Command {
	return shell.Command{
		Name: "mcp", Summary: "offer questions to agents, as MCP tools",
		Help: `The tools are judge_evaluate and judge_status, and the same as jev_evaluate and
jev_status. It starts even when no model is set up, and the tools then say so.

` + serving.Help + `

Example:
  claude mcp add questions -- judge-grok mcp`,
		Flags: append(serving.Flags(), backendFlags()...),
		Run: func(s *shell.Session) error {
			transport, err := serving.Read(s.Flags)
			if err != nil {
				return err
			}
			service, err := dailyService(s)
			if err != nil {
				return err
			}
			defer service.Close()
			defer summarize(s, service)
			_, err = transport.Serve(s, "judge-grok", questiontools.New(service))
			return err
		},
	}
}
