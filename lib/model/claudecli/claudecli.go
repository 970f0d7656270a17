// Package claudecli reaches Claude through the user's logged-in `claude -p`.
//
// That program is an agent, and the input is a stranger's text. So it runs in
// an empty directory, with tools, hooks, MCP servers, slash commands and @file
// attachments turned off, and the input goes to stdin, not into its arguments.
package claudecli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/child"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// DefaultModel is the program's alias for its fastest model.
const DefaultModel = "haiku"

// loginVariable holds claude's login where there is no browser to log in with.
const loginVariable = "CLAUDE_CODE_OAUTH_TOKEN"

// The most that is kept of what the program prints.
const (
	maxStdout = 16 << 20
	maxStderr = 4 << 10
)

// Options say which program and model to use.
type Options struct {
	// Command is the program and any first arguments. The default is "claude".
	Command []string
	// Model defaults to DefaultModel.
	Model string
}

// New returns a model that runs the program once for each request.
func New(o Options) model.Model {
	if len(o.Command) == 0 {
		o.Command = []string{"claude"}
	}
	o.Model = cmp.Or(o.Model, DefaultModel)
	return client(o)
}

type client Options

func (c client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	scratch, err := os.MkdirTemp("", "judge-claude-")
	if err != nil {
		return model.Reply{}, model.Errorf(model.Unavailable, "cannot make a directory for claude: %w", err)
	}
	defer os.RemoveAll(scratch)
	cmd, err := c.command(ctx, r, scratch)
	if err != nil {
		return model.Reply{}, &model.Error{
			Code:   model.Denied,
			Err:    fmt.Errorf("cannot run claude: %w", err),
			Remedy: model.InstallClaude,
		}
	}
	stdout := &child.Tail{Limit: maxStdout}
	stderr := &child.Tail{Limit: maxStderr}
	cmd.Stdin = strings.NewReader(r.Input)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it succeeded, but left a helper holding its output open
	}
	res, ok := parse(stdout.Bytes())
	if !ok || ctx.Err() != nil {
		said := string(stderr.Bytes())
		return model.Reply{}, complaint.Quote(explain(ctx, err, said), said, os.Getenv(loginVariable))
	}
	reply, err := res.reply(r, c.Model, err == nil)
	return reply, complaint.Quote(err, cmp.Or(res.Text, string(stdout.Bytes())), os.Getenv(loginVariable))
}

func (c client) command(ctx context.Context, r model.Request, scratch string) (*exec.Cmd, error) {
	program, err := exec.LookPath(c.Command[0])
	if err != nil {
		return nil, err
	}
	program, err = filepath.Abs(program) // it runs in another directory
	if err != nil {
		return nil, err
	}
	schema, err := json.Marshal(r.Schema)
	if err != nil {
		return nil, err
	}
	prompt := filepath.Join(scratch, "prompt.txt")
	if err := os.WriteFile(prompt, []byte(r.Instructions), 0o600); err != nil {
		return nil, err
	}
	empty := filepath.Join(scratch, "empty")
	if err := os.Mkdir(empty, 0o700); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, c.Command[1:]...)
	cmd.Args = append(cmd.Args, "-p", "--output-format", "json", "--json-schema", string(schema),
		"--model", c.Model, "--system-prompt-file", prompt,
		"--safe-mode", "--tools", "", "--strict-mcp-config", "--disallowedTools", "mcp__*",
		"--disable-slash-commands", "--no-session-persistence")
	cmd.Dir = empty
	// Environ drops Anthropic's key and token, which would be billed in place of the
	// login. Retries are the caller's, who counts them.
	env := child.Environ(loginVariable, "ANTHROPIC_BASE_URL")
	// A `claude --bare` that runs judge hands this on, and it makes claude ignore the login.
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE_CODE_SIMPLE=") })
	env = append(env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=0", "PWD="+empty)
	cmd.Env = env
	cmd.WaitDelay = 2 * time.Second
	child.Detach(cmd)
	return cmd, nil
}

// explain says why a run gave no result, without repeating its output.
func explain(ctx context.Context, err error, stderr string) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return model.Errorf(model.Timeout, "claude did not answer in time")
	case errors.Is(err, syscall.E2BIG):
		return model.Errorf(model.TooLarge,
			"the answer's schema is too long for claude's command line; ask fewer questions at once")
	case strings.Contains(stderr, "unknown option"):
		return model.Errorf(model.Denied,
			"this claude lacks an option that keeps it safe; update it to 2.1.169 or later")
	case err != nil:
		return model.Errorf(model.Unavailable, "claude failed (%w); try `claude -p hello` to see why", err)
	}
	return model.Errorf(model.Malformed, "claude printed no result")
}
