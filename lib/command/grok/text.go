package grok

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/question"
)

// Widths, in columns.
const (
	widestCell     = 32
	narrowestState = 40
	labelColumns   = 23
)

const reasonIndent = "      "

// responseText draws a line for each answer.
func responseText(style shell.Style, answers question.Answers) string {
	idWidth := 1
	valueWidth := 1
	for _, a := range answers {
		idWidth = max(idWidth, shell.Columns(a.ID))
		valueWidth = max(valueWidth, shell.Columns(value(a)))
	}
	var b strings.Builder
	for _, a := range answers {
		fmt.Fprintf(&b, "%s  %s  %s\n", shell.Fit(a.ID, min(idWidth, widestCell)),
			style.Paint(shell.Bold, shell.Fit(value(a), min(valueWidth, widestCell))), style.Paint(shell.Dim, detail(a)))
	}
	return b.String()
}

// recordText draws a record's answers and then its state, on one line, with any reasons below.
func recordText(style shell.Style, state json.RawMessage, answers question.Answers) string {
	parts := make([]string, len(answers))
	for i, a := range answers {
		parts[i] = value(a)
		if a.ID != askID || len(answers) > 1 {
			parts[i] = a.ID + "=" + parts[i]
		}
	}
	head := shell.Safe(strings.Join(parts, " "))
	room := max(style.Width-shell.Columns(head)-2, narrowestState)
	text := style.Paint(shell.Bold, head) + "  " + shell.Cut(gjson.ParseBytes(state).String(), room)
	for _, a := range answers {
		for _, line := range shell.Wrap(a.Reason, style.Width-len(reasonIndent)-1) {
			text += "\n" + reasonIndent + style.Paint(shell.Dim, line)
		}
	}
	return text
}

func value(a question.Answer) string {
	switch a.Type {
	case question.Choice:
		return a.Choice
	case question.Score:
		return fmt.Sprintf("%.2f", a.Score)
	}
	return fmt.Sprintf("%.2f", a.Noul)
}

func detail(a question.Answer) string {
	switch a.Type {
	case question.Choice:
		return fmt.Sprintf("confidence %.2f", a.Confidence)
	case question.Score:
		return fmt.Sprintf("on a scale of 0 to %d, confidence %.2f", len(a.Options)-1, a.Confidence)
	}
	return "chance of yes"
}

// show writes a small result as JSON, or for a person as a line for each field.
func show[T any](s *shell.Session, result T) error {
	if !s.Text {
		return shell.Print(s, result)
	}
	object, err := jsonl.Marshal(result)
	for key, value := range gjson.ParseBytes(object).ForEach {
		text := value.String()
		if value.Type == gjson.Null {
			text = "none"
		}
		label := strings.ReplaceAll(key.Str, "_", " ")
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(s.Out, "%s %s\n", s.Style.Paint(shell.Dim, shell.Fit(label, labelColumns)), shell.Safe(line))
			label = ""
		}
	}
	return err
}
