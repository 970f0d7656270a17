package classify

import (
	"context"
	_ "embed" // the built-in messages
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/local"
	"github.com/judge/judge/lib/triage"
)

// builtinRecords are model-written and model-labelled, and no part of any training. They
// are plain cases, and few, so that a slow model on a laptop is done in minutes.
//
//go:embed builtin.jsonl
var builtinRecords string

func builtinMessages() triage.Source {
	rest := builtinRecords
	return triage.SourceFunc(func(context.Context) (triage.Message, error) {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if line == "" {
			return triage.Message{}, io.EOF
		}
		record := gjson.Parse(line)
		return triage.Message{
			Source:     "builtin",
			ItemID:     record.Get("item_id").Str,
			From:       record.Get("from").Str,
			Subject:    record.Get("subject").Str,
			Text:       record.Get("text").Str,
			ReceivedAt: record.Get("received_at").Time(),
			Raw:        []byte(line),
		}, nil
	})
}

// forBuiltin leaves out all that is about the user's own messages, so that it is the
// backend that is measured.
func forBuiltin(s *shell.Session, set evalSettings) (evalSettings, error) {
	if len(s.Args) > 0 {
		return set, shell.Usagef("--builtin has its own messages; give either it or files")
	}
	if (local.Options{Preset: set.stage.Preset}).Check() != nil {
		return set, shell.Usagef("the built-in messages have the built-in categories; pass --preset schedule-en")
	}
	set.builtin = true
	set.stage.State = nil
	c := &set.stage.Config
	c.Rules = nil
	c.Me = nil
	c.Sources = nil
	c.OnlyUnsure = false
	return set, nil
}

// A comparison counts the messages on which a model, and the offline judges, were right
// about action.
type comparison struct {
	ModelRight   int    `json:"model_right"`
	OfflineRight int    `json:"offline_right"`
	BeatsOffline bool   `json:"beats_offline"`
	Conclusion   string `json:"conclusion"`
}

func compare(s *shell.Session, set evalSettings, model *evaluation) (*comparison, error) {
	set.stage.Config.Backend = config.Backend{}
	set.mistakes = false
	offline, err := evaluate(s, set)
	if err != nil {
		return nil, err
	}
	c := &comparison{ModelRight: model.right, OfflineRight: offline.right, BeatsOffline: model.right > offline.right}
	counts := fmt.Sprintf("it got %d of %d right, and they got %d", c.ModelRight, model.Records, c.OfflineRight)
	switch {
	case model.Fallbacks > 0:
		c.BeatsOffline = false
		c.Conclusion = fmt.Sprintf("The model gave no usable answer to %d messages, "+
			"so it does not beat the offline judges: %s.",
			model.Fallbacks, counts)
	case c.BeatsOffline:
		c.Conclusion = fmt.Sprintf("The model beats the offline judges: %s.", counts)
	case c.ModelRight == c.OfflineRight:
		c.Conclusion = fmt.Sprintf("The model does not beat the offline judges, but is as good on plain messages: %s. "+
			"Try harder ones of your own with eval FILE.", counts)
	default:
		c.Conclusion = fmt.Sprintf("The model is worse than the offline judges: %s. Use another model, or none.", counts)
	}
	return c, nil
}
