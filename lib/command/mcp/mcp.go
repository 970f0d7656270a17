// Package mcp is the program judge-mcp.
package mcp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/judgeflags"
	"github.com/judge/judge/lib/command/internal/modelflags"
	"github.com/judge/judge/lib/command/internal/serving"
	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/command/internal/stageflags"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/internal/serve/mcpserver"
	"github.com/judge/judge/lib/internal/serve/mcpserver/questiontools"
	"github.com/judge/judge/lib/internal/serve/mcpserver/scoretools"
	"github.com/judge/judge/lib/internal/service"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/internal/verdict/decider"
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
Its tools are in three groups:

  triage     judge_ingest, judge_pending, judge_get, judge_resolve,
             judge_correct, judge_health, judge_list, judge_waiting,
             judge_explain, judge_snooze, judge_mute, judge_reopen,
             judge_unregister, judge_corrections
  score      get_message_rubric, evaluate_message; under a policy with caps or
             a holdout, also record_send, release_send, record_outcome
  questions  judge_evaluate, judge_status; the same two are also called
             jev_evaluate and jev_status

` + serving.Help + `
--backend is for triage and questions alike; the config can set each apart.

Examples:
  claude mcp add judge -- judge-mcp
  judge-mcp --tools score --policy weekly.json
  judge-mcp --http 127.0.0.1:8019`

func program() shell.Program {
	return shell.Program{Command: shell.Command{
		Name: "judge-mcp", Summary: "offer triage, scoring and typed questions to agents, as MCP tools", Help: help,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "tools", Value: allGroups, Usage: "offer only these `GROUPS`"},
			&cli.StringFlag{
				Name: "policy", TakesFile: true,
				Usage: "score under the policy in `FILE`, as judge-score does",
			},
		}, serving.Flags(), judgeflags.Flags()),
		Run: serve,
	}}
}

// settings are the server's. A group that is not offered has none.
type settings struct {
	transport serving.Transport
	triage    *service.Settings
	questions *modelclient.Options
	score     bool
	policy    string // the score group's file
}

func readSettings(s *shell.Session) (settings, error) {
	chosen, err := chosenGroups(s.Flags.String("tools"))
	if err != nil {
		return settings{}, err
	}
	transport, err := serving.Read(s.Flags)
	if err != nil {
		return settings{}, err
	}
	set := settings{
		transport: transport,
		score:     slices.Contains(chosen, scoreGroup),
		policy:    s.Flags.StringOr("policy", string(s.Config.Policy)),
	}
	if slices.Contains(chosen, triageGroup) {
		triage, err := stageflags.Read(s)
		if err != nil {
			return set, err
		}
		if err := judgeflags.Apply(s.Flags, &triage.Config); err != nil {
			return set, err
		}
		// A failed delivery stays owed, and is no failure of the server.
		triage.OnError = func(err error) { s.Warn(err.Error()) }
		set.triage = &triage
	}
	if slices.Contains(chosen, questionsGroup) {
		set.questions, err = readQuestions(s, set.triage != nil)
	}
	return set, err
}

func serve(s *shell.Session) error {
	set, err := readSettings(s)
	if err != nil {
		return err
	}
	var groups []mcpserver.Group
	if set.score {
		group, err := openScore(s, set.policy)
		if err != nil {
			return err
		}
		groups = append(groups, group)
	}
	var answerer *questions.Service
	if set.questions != nil {
		answerer = questions.New(*set.questions)
		defer answerer.Close()
		groups = append(groups, questiontools.New(answerer))
	}
	var triage *stages
	if set.triage != nil {
		triage = openStages(*set.triage)
		defer triage.close()
		groups = slices.Insert(groups, 0, triage.group())
	}
	calls, err := set.transport.Serve(s, "judge", groups...)
	summarize(s, calls, triage, answerer)
	return err
}

// stats are a run's. A group that was not offered has none.
type stats struct {
	mcpserver.Stats
	Triage    *triageStats     `json:"triage,omitempty"`
	Questions *questions.Stats `json:"questions,omitempty"`
}

func summarize(s *shell.Session, calls mcpserver.Stats, triage *stages, answerer *questions.Service) {
	all := stats{Stats: calls}
	if triage != nil {
		all.Triage = triage.stats()
	}
	if answerer != nil {
		all.Questions = new(answerer.Stats())
	}
	shell.Summary(s, fmt.Sprintf("%d calls, %d failed", calls.Calls, calls.Errors), all)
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

// openScore does not so much as look for the state file unless the policy has caps or a holdout.
func openScore(s *shell.Session, policyFile string) (mcpserver.Group, error) {
	policy, err := contact.LoadPolicy(policyFile)
	if err != nil {
		return mcpserver.Group{}, shell.Usage(err)
	}
	evaluator := contact.Evaluator{Policy: policy, Now: s.Now}
	if policy.CanReserve() {
		path, err := s.StatePath()
		if err != nil {
			return mcpserver.Group{}, err
		}
		evaluator.Store = store.New(path)
	}
	return scoretools.New(evaluator, s.Zone)
}

// readQuestions takes the model's flags too, unless they only adjust the backend
// that triage has. The cap on calls and the log hold for both.
func readQuestions(s *shell.Session, besideTriage bool) (*modelclient.Options, error) {
	backend, err := modelflags.Read(s.Flags, s.Config.Grok)
	if err != nil {
		return nil, err
	}
	namesModel := decider.Backend(s.Flags.String("backend")).SendsText
	if besideTriage && !namesModel {
		flagged := backend
		backend = s.Config.Grok
		backend.MaxCalls = flagged.MaxCalls
		backend.Log = flagged.Log
	}
	path, err := s.StatePath()
	return &modelclient.Options{
		Backend: backend, Store: store.New(path), Daily: budget.Questions, Now: s.Now, Zone: s.Zone,
	}, err
}
