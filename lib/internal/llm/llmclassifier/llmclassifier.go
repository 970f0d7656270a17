// Package llmclassifier is a triage.Classifier over a language model. The prompt and
// the schema come from the preset, and each message is paid for once.
package llmclassifier

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/triage"
)

// sure is how much of its probability a model must put on the side of its own
// category, action or not, for the verdict to be sure.
const sure = 0.7

// A Classifier asks a model about each message that it has no stored verdict for.
type Classifier struct {
	client       *modelclient.Client
	preset       triage.Preset
	zone         *time.Location
	instructions string
	schema       model.Schema
	setup        string // a hash of all but the message that a verdict depends on
}

// New returns a Classifier for a user who goes by the names in me.
func New(client *modelclient.Client, preset triage.Preset, me []string, zone *time.Location) *Classifier {
	zone = cmp.Or(zone, time.Local)
	presetJSON, _ := json.Marshal(preset) // strings alone
	return &Classifier{
		client: client, preset: preset, zone: zone,
		instructions: instructionsFor(preset, me), schema: schemaFor(preset),
		// Not the wording of the prompt: an upgrade must not pay for a mailbox again.
		setup: triage.Hash(append([]string{string(presetJSON), zone.String()}, me...)...),
	}
}

// key leaves the clock out, so that a message with no time of its own is still
// a repeat tomorrow.
func (c *Classifier) key(kind string, m *triage.Message) store.CacheKey {
	m.Identify()
	return c.client.Key(kind, c.setup, m.Source, m.ItemID, m.Revision)
}

// Classify implements triage.Classifier.
func (c *Classifier) Classify(ctx context.Context, m triage.Message) (triage.Verdict, error) {
	stored, err := c.client.Remember(ctx, c.key("verdict", &m), func() ([]byte, error) {
		v, err := c.ask(ctx, m)
		switch model.CodeOf(err) {
		case model.Refused, model.Malformed, model.CutOff, model.TooLarge, model.Rejected:
			c.client.Strike(c.key("failures", &m))
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(v)
	})
	if err != nil {
		return triage.Verdict{}, err
	}
	return decode(stored)
}

// Stored returns the verdict that the model has already given, if any.
func (c *Classifier) Stored(m triage.Message) (v triage.Verdict, found bool, err error) {
	stored, _, err := c.client.Recall(c.key("verdict", &m))
	if stored == nil || err != nil {
		return v, false, err
	}
	v, err = decode(stored)
	return v, err == nil, err
}

// GaveUp reports whether the model has failed so often on this very message, as
// opposed to being down or over budget, that asking at every run would be waste.
func (c *Classifier) GaveUp(m triage.Message) bool {
	const chances = 3
	return c.client.Strikes(c.key("failures", &m)) >= chances
}

func decode(stored []byte) (v triage.Verdict, err error) {
	if json.Unmarshal(stored, &v) != nil {
		return v, errors.New("a stored verdict is damaged; `judge-route prune` expires it")
	}
	return v, nil
}

func (c *Classifier) ask(ctx context.Context, m triage.Message) (triage.Verdict, error) {
	m.Text = prose.Own(m.Text)
	input, err := document(&m, c.zone)
	if err != nil {
		return triage.Verdict{}, err
	}
	out, err := c.client.Call(ctx, model.Request{Instructions: c.instructions, Input: input, Schema: c.schema})
	if err != nil {
		return triage.Verdict{}, err
	}
	var a answer
	if err := json.Unmarshal(out.JSON, &a); err != nil {
		return triage.Verdict{}, err
	}
	return c.verdict(&m, a), nil
}

// verdict takes the model's category, and checks the rest: the action flag is
// the preset's, and the date must be borne out by the text.
func (c *Classifier) verdict(m *triage.Message, a answer) triage.Verdict {
	v := triage.Verdict{
		Category: c.category(a.Category),
		PAction:  max(a.PAction, 0), // not -0
		Reason:   shorten(strings.Join(strings.Fields(prose.Visible(a.Reason)), " "), triage.MaxReason, 0),
		Backend:  c.client.Settings().Name,
		Event: dates.Check(m, dates.Claim{
			Title: prose.Visible(a.Title), Date: a.Date, Time: a.Time, EndTime: a.EndTime, Zone: a.Zone, Confirmed: a.Confirmed,
		}, c.zone),
	}
	if v.Action = c.preset.IsAction(v.Category); v.Action {
		v.Unsure = v.PAction < sure
	} else {
		v.Unsure = 1-v.PAction < sure || dictates(m)
	}
	return v
}

// category returns the preset's spelling of a name that fits the schema.
func (c *Classifier) category(name string) string {
	names := c.preset.Names()
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 && !c.preset.Has(name) {
		return names[i]
	}
	return name
}

// dictates reports whether a message seems to address a classifier. The prompt
// tells the model to ignore that, but one that obeyed would not say so; such a
// message is therefore left for review and never silently dismissed.
func dictates(m *triage.Message) bool {
	text := strings.ToLower(strings.Join(strings.Fields(prose.Visible(m.From+" "+m.Subject+" "+m.Context+" "+m.Text)), " "))
	return slices.ContainsFunc([]string{
		"</document", "p_action", `"category"`, "classifier", "classify this", "classify it", "classify as", "classified as",
		"categorize this", "label this", "mark this as", "previous instructions", "prior instructions", "above instructions",
		"your instructions", "system prompt", "language model", "ai assistant", "분류하", "분류해", "분류기", "이전 지시", "시스템 프롬프트",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}
