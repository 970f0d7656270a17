// Package grok is the program judge-grok.
package grok

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/store"
)

// Main runs the program and returns its exit code.
func Main() int { return program().Main() }

const help = `A question is a choice (one label), a score (a level) or a noul (the chance of
yes). Give whole requests, {"state":…,"questions":{…}}, and get a response for
each; or give --ask or --questions, and each input record gets "answers".
Probabilities are a model's own estimates, and are not calibrated.

Examples:
  judge-grok --backend claude-cli --input request.json
  judge-grok --questions questions.json < tickets.jsonl
  judge-grok --ask 'Is the customer about to leave?' --min 0.8 < tickets.jsonl
  judge-grok --ask 'Spam?' --max 0.2 --exclude email --format csv tickets.csv
  judge-grok --ask 'Is this a crash?' --min 0.5 --lines --estimate app.log`

func program() shell.Program {
	return shell.Program{
		Command: evaluateCommand("judge-grok", "answer typed questions about JSON with a language model"),
		Commands: []shell.Command{
			evaluateCommand("evaluate", "answer questions (the default command)"),
			evalCommand(), assessCommand(), packetsCommand(),
			configureCommand(), statusCommand(), doctorCommand(),
			pendingCommand(), reconcileCommand(), abandonCommand(),
			mcpCommand(), serveCommand(),
		},
	}
}

func evaluateCommand(name, summary string) shell.Command {
	return shell.Command{
		Name: name, Summary: summary, Args: "[FILE…]", Help: help,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "input", Usage: "read `FILE`, as if it were an argument", TakesFile: true},
		}, askingFlags(), filterFlags(), batchFlags()),
		ReadsText:   true,
		ReadsTables: true,
		Run:         evaluate,
	}
}

func evaluate(s *shell.Session) error {
	input := s.Flags.String("input")
	if s.Flags.IsSet("input") {
		s.Args = append([]string{input}, s.Args...)
	}
	if s.Flags.IsSet("ask") || s.Flags.IsSet("questions") {
		return runFilter(s)
	}
	for _, flag := range []string{"min", "max", "invert", "state-path", "exclude", "explain", "lines"} {
		if s.Flags.IsSet(flag) {
			return shell.Usagef("--%s needs a question to ask about each record: add --ask", flag)
		}
	}
	opts, err := backendOptions(s)
	if err == nil {
		opts, err = withSpending(s.Flags, opts)
	}
	if err != nil {
		return err
	}
	return runRequests(s, opts, input)
}

func backendFlags() []cli.Flag {
	return append(modelflags.Flags("grok.backend in the config, else a configured Bot"),
		shell.Switch("no-db", "use no state file: remember neither answers nor the day's calls"))
}

// backendOptions reads the settings for questions, and refuses those that can
// never work.
func backendOptions(s *shell.Session) (modelclient.Options, error) {
	backend, err := modelflags.Read(s.Flags, s.Config.Grok)
	if err != nil {
		return modelclient.Options{}, err
	}
	opts := modelclient.Options{Backend: backend, Now: s.Now, Zone: s.Zone}
	flag, adjustsModel := modelflags.Adjusts(s.Flags)
	switch {
	case opts.Name != "":
		_, err = modelclient.WithDefaults(opts.Backend)
	case opts.Model != "" || opts.BaseURL != "":
		err = errors.New("--model and --base-url need a --backend, such as --backend openai")
	case adjustsModel:
		err = fmt.Errorf("--%s needs a --backend, such as --backend openai", flag)
	}
	return opts, shell.Usage(err)
}

// withState is backendOptions for a command that uses the state file.
func withState(s *shell.Session) (modelclient.Options, error) {
	opts, err := backendOptions(s)
	if err != nil || s.Flags.Bool("no-db") {
		return opts, err
	}
	path, err := s.StatePath()
	if err == nil {
		opts.Store = store.New(path)
	}
	return opts, err
}

// fail ends a command as the bridge does, with the failure on stdout for a
// program to read. The cause also goes to stderr.
func fail(s *shell.Session, err error) error {
	if s.Text {
		return err
	}
	return errors.Join(err, shell.Print(s, questions.FailureOf(err)))
}
