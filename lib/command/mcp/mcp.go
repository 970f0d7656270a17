// Package mcp is the program judge-mcp.
package mcp

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/judging"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/serving"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/contact"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/serve/mcpserver/questiontools"
	"github.com/judge/judge/lib/internal/serve/mcpserver/scoretools"
	"github.com/judge/judge/lib/internal/store"
)

// Main runs the program and returns its exit code.
func Main() int { return program().Main() }

// The groups of tools.
const (
	triageGroup    = "triage"
	scoreGroup     = "score"
	questionsGroup = "questions"
	allGroups      = triageGroup + "," + scoreGroup + "," + questionsGroup
)

const help = `It needs no config, and shares the state file with judge-classify and judge-route.

  triage     judge_ingest, judge_pending, judge_get, judge_resolve, judge_correct,
             judge_health
  score      get_message_rubric, evaluate_message; record_send under a policy with caps
  questions  judge_evaluate, judge_status, and the same as jev_evaluate, jev_status

` + serving.Help + `
--backend is for triage and questions alike; the config can set each apart.

Examples:
  claude mcp add judge -- judge-mcp
  judge-mcp --tools score --policy weekly.json
  judge-mcp --http 127.0.0.1:8019`

func program() shell.Program {
	return shell.Program{Command: shell.Command{
		Name: "judge-mcp", Summary: "offer triage, scoring and typed questions to agents, as MCP tools", Help: help,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "tools", Value: allGroups, Usage: "offer only these `GROUPS`"},
			serving.Flag(),
			&cli.StringFlag{Name: "policy", Usage: "score under the policy in `FILE`, as judge-score does", TakesFile: true},
		}, judging.Flags()...),
		Run: serve,
	}}
}

func serve(s *shell.Session) error {
	chosen, err := chosenGroups(s.Flags.String("tools"))
	if err != nil {
		return err
	}
	var groups []mcpserver.Group
	if slices.Contains(chosen, scoreGroup) {
		group, err := openScore(s)
		if err != nil {
			return err
		}
		groups = append(groups, group)
	}
	if slices.Contains(chosen, questionsGroup) {
		service, err := openQuestions(s, slices.Contains(chosen, triageGroup))
		if err != nil {
			return err
		}
		defer service.Close()
		groups = append(groups, questiontools.New(service))
	}
	if slices.Contains(chosen, triageGroup) {
		stages, err := openStages(s)
		if err != nil {
			return err
		}
		defer stages.close()
		groups = slices.Insert(groups, 0, stages.group())
	}
	return serving.Serve(s, "judge", groups...)
}

func chosenGroups(list string) ([]string, error) {
	known := strings.Split(allGroups, ",")
	chosen := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return nil, shell.Usagef("--tools: %q is not a group; %s", name, suggest.Hint(name, known))
		}
	}
	if len(chosen) == 0 {
		return nil, shell.Usagef("--tools: name one or more of %s", allGroups)
	}
	return chosen, nil
}

// openScore does not so much as look for the state file unless the policy has caps.
func openScore(s *shell.Session) (mcpserver.Group, error) {
	policy, err := contact.LoadPolicy(s.String("policy", string(s.Config.Policy)))
	if err != nil {
		return mcpserver.Group{}, shell.Usage(err)
	}
	evaluator := contact.Evaluator{Policy: policy, Now: s.Now}
	if policy.HasCaps() {
		path, err := s.StatePath()
		if err != nil {
			return mcpserver.Group{}, err
		}
		evaluator.Store = store.New(path)
	}
	return scoretools.New(evaluator, s.Zone)
}

// openQuestions takes the model's flags too, unless they only adjust the backend
// that triage has.
func openQuestions(s *shell.Session, besideTriage bool) (*questions.Service, error) {
	opts, err := modelflags.Options(s, s.Config.Grok)
	if err != nil {
		return nil, err
	}
	if besideTriage && s.String("backend", judging.Local) == judging.Local {
		limit := opts.MaxCalls
		opts.Backend = s.Config.Grok
		opts.MaxCalls = limit
	}
	path, err := s.StatePath()
	opts.Store, opts.Daily = store.New(path), modelclient.Questions
	return questions.New(opts), err
}
