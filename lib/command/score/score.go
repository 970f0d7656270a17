// Package score is the judge-score command.
package score

import (
	"bytes"
	"encoding/json"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/rubric"
)

// Main runs the program, and returns its exit code.
func Main() int { return program().Main() }

const help = `A packet is a draft, its context, dated evidence and your own judgments. Each gets
one result: send, revise or hold, and the least change that would reach send.
No fact is checked, and send is a recommendation, not a permission.

Examples:
  judge-score rubric                  # how to judge a draft
  judge-score template > packet.json  # a packet to fill in
  judge-score packet.json
  judge-score --annotate packets.jsonl |
    jq -c 'select(.result.decision == "send")'
  judge-score --policy weekly.json --reserve --exit-code packet.json && ./send
  judge-score --policy weekly.json --best --reserve --annotate drafts.jsonl`

func program() shell.Program {
	root := evaluateCommand("judge-score", "say whether a message is worth sending")
	return shell.Program{
		Command:   root,
		GCPercent: 400,
		ExitCodes: "\n  3  with --exit-code: some packet is revise\n  4  with --exit-code: some packet is hold",
		Commands: []shell.Command{
			evaluateCommand("evaluate", "score packets (the default command)"),
			{
				Name: "rubric", Summary: "print the anchors and the policy", Flags: []cli.Flag{policyFlag(policyUsage)},
				Run:  printRubric,
				Help: "Read this before you assess a draft.\n\nExample:\n  judge-score rubric --format text | less",
			},
			{
				Name: "template", Summary: "print a packet to fill in",
				Help: "Example:\n  judge-score template > packet.json",
				Run:  func(s *shell.Session) error { return printDocument(s, rubric.Template(s.Now().In(s.Zone))) },
			},
			{
				Name: "schema", Summary: "print the JSON Schema of a packet", Run: printSchema,
				Help:  "Example:\n  judge-score schema > packet.schema.json",
				Flags: []cli.Flag{shell.Switch("result", "print the schema of a result instead")},
			},
			sentCommand(),
			outcomeCommand(),
			reportCommand(),
			ledgerCommand(),
		},
	}
}

func evaluateCommand(name, summary string) shell.Command {
	return shell.Command{
		Name: name, Summary: summary, Args: "[FILE…]", Help: help, ReadsText: true, Run: evaluate,
		Flags: []cli.Flag{
			policyFlag(policyUsage),
			shell.Switch("annotate", "write each packet itself, with a result field"),
			shell.Switch("best", "read all packets first, and give each slot to the highest score"),
			shell.Switch("exit-code", "exit 3 if any packet is revise, and 4 if any is hold"),
			shell.Switch("reserve", "record each send in the ledger as it is decided, so that no rival takes its slot"),
		},
	}
}

const policyUsage = "read weights, minimums, thresholds and contact rules from `FILE`"

func policyFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "policy", TakesFile: true, Usage: usage}
}

func loadPolicy(s *shell.Session) (*contact.Policy, error) {
	policy, err := contact.LoadPolicy(s.Flags.StringOr("policy", string(s.Config.Policy)))
	return policy, shell.Usage(err)
}

func printRubric(s *shell.Session) error {
	policy, err := loadPolicy(s)
	if err != nil {
		return err
	}
	if s.Text {
		return s.Line(rubricText(s.Style, policy.Rubric()))
	}
	doc, err := jsonl.Marshal(policy.Rubric())
	if err != nil {
		return err
	}
	return printDocument(s, doc)
}

func printSchema(s *shell.Session) error {
	if s.Flags.Bool("result") {
		return printDocument(s, rubric.ResultSchema())
	}
	return printDocument(s, rubric.PacketSchema())
}

// printDocument indents JSON that is meant to be read or edited, unless one
// line was asked for.
func printDocument(s *shell.Session, doc []byte) error {
	if s.Format == "jsonl" {
		return s.Line(doc)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, doc, "", "  "); err != nil {
		return err
	}
	return s.Line(indented.Bytes())
}
