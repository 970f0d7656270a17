// Package llmclassifier asks a language model for verdicts. The prompt and the
// schema come from the preset, and each message is paid for once.
package llmclassifier

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/language/dates"
	"github.com/judge/judge/lib/internal/language/prepared"
	"github.com/judge/judge/lib/internal/language/prose"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/internal/record"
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
	state        *store.Store // nil without a state file
	preset       triage.Preset
	zone         *time.Location
	instructions string
	schema       model.Schema
	setup        string // a hash of all but the message that a verdict depends on
}

// New returns a Classifier for a user who goes by the names in me. state is the
// client's state file, if it has one.
func New(
	client *modelclient.Client, state *store.Store, preset triage.Preset, me []string, zone *time.Location,
) *Classifier {
	zone = cmp.Or(zone, time.Local)
	presetJSON, _ := json.Marshal(preset) // strings alone
	return &Classifier{
		client: client, state: state, preset: preset, zone: zone,
		instructions: instructionsFor(preset, me), schema: schemaFor(preset),
		// Not the wording of the prompt: an upgrade must not pay for a mailbox again.
		setup: triage.Hash(append([]string{string(presetJSON), zone.String()}, me...)...),
	}
}

// Name is the backend's.
func (c *Classifier) Name() string { return c.client.Settings().Name }

// Address names the model too, since a gateway sends each model's text to another provider.
func (c *Classifier) Address() string {
	return strings.TrimSuffix(c.client.Address(), "/") + " " + c.client.Settings().Model
}

// key stands for a message and all that the model is shown of it. It leaves the
// clock out, so that a message with no time of its own is still a repeat tomorrow.
func (c *Classifier) key(kind string, m *triage.Message) store.CacheKey {
	return c.client.Key(kind, c.setup, m.Source, m.ItemID, m.Revision, fingerprint(m))
}

// fingerprint hashes the fields that document shows, other than the time.
func fingerprint(m *triage.Message) string {
	var method string
	if m.Invitation != nil {
		method = m.Invitation.Method
	}
	return triage.Hash(firstFingerprint(m), m.Cc, m.InReplyTo, string(shownHeaders(m)), method, m.Text)
}

// firstFingerprint hashes what the first release showed a model beside the text.
// The revision stands for that, however well a mail's words are extracted.
func firstFingerprint(m *triage.Message) string {
	var invitation string
	if in := m.Invitation; in != nil && !in.IsAnswer() {
		invitation = fmt.Sprint(in.Title, in.Start.Unix(), in.Tentative, in.Updated, in.Cancelled)
	}
	return triage.Hash(m.From, m.To, m.Subject, m.Thread, m.Context, invitation)
}

// inherited returns a verdict that the first release stored, or nil. Its keys have
// no fingerprint, so they do not say what the model was shown. The routed item
// does, and the verdict is taken only if that item's fields are m's.
func (c *Classifier) inherited(m *triage.Message) ([]byte, error) {
	if c.state == nil {
		return nil, nil
	}
	key := c.client.Key("verdict", c.setup, m.Source, m.ItemID, m.Revision)
	sameInput := false
	err := c.state.View(func(tx *store.Tx) error {
		if tx.Cached(key) == nil {
			return nil
		}
		if it, _ := tx.Find(m.Source, m.ItemID, m.Revision); it.Revision == m.Revision {
			routed := record.Of(tx, &it)
			sameInput = firstFingerprint(&routed.Message) == firstFingerprint(m)
		}
		return nil
	})
	if err != nil || !sameInput {
		return nil, err
	}
	stored, _, err := c.client.Recall(key)
	if stored == nil || err != nil {
		return nil, err
	}
	return doubtIfCut(stored, m)
}

// doubtIfCut corrects a verdict of the first release, which showed a model 6,000
// characters and let it be sure of the rest.
func doubtIfCut(stored []byte, m *triage.Message) ([]byte, error) {
	const firstTextSize = 6000
	if len(m.Text) <= firstTextSize || utf8.RuneCountInString(prepared.New(m).Own) <= firstTextSize {
		return stored, nil
	}
	v, err := decode(stored)
	if err != nil {
		return nil, err
	}
	const even = 0.5
	v.Unsure = v.Unsure || v.PAction < even
	return json.Marshal(v)
}

// Classify implements triage.Classifier. Package decider calls Ask, and completes
// the verdict itself.
func (c *Classifier) Classify(ctx context.Context, m triage.Message) (triage.Verdict, error) {
	m.Identify()
	return c.Ask(ctx, new(prepared.New(&m)))
}

// Ask returns the model's verdict on a message that has been identified.
func (c *Classifier) Ask(ctx context.Context, m *prepared.Message) (triage.Verdict, error) {
	stored, err := c.client.Remember(ctx, c.key("verdict", m.Message), func() ([]byte, error) {
		if stored, err := c.inherited(m.Message); stored != nil || err != nil {
			return stored, err
		}
		v, err := c.call(ctx, m)
		if model.CauseOf(err) == model.ThisMessage {
			c.client.Strike(c.failuresKey(m.Message))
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

// Stored returns the verdict that the model has already given, if one can be read.
func (c *Classifier) Stored(m *triage.Message) (triage.Verdict, bool) {
	stored, _, err := c.client.Recall(c.key("verdict", m))
	if stored == nil && err == nil {
		stored, err = c.inherited(m)
	}
	if stored == nil || err != nil {
		return triage.Verdict{}, false
	}
	v, err := decode(stored)
	return v, err == nil
}

// GaveUp reports whether the model has failed so often on this very message, as
// opposed to being down or over budget, that asking at every run would be waste.
func (c *Classifier) GaveUp(m *triage.Message) bool {
	const chances = 3
	return c.client.Strikes(c.failuresKey(m)) >= chances
}

// failuresKey changes with the limits on a call, so that raising one gives new chances.
func (c *Classifier) failuresKey(m *triage.Message) store.CacheKey {
	settings := c.client.Settings()
	return c.key(fmt.Sprint("failures ", settings.MaxTokens, int64(settings.Timeout)), m)
}

func decode(stored []byte) (v triage.Verdict, err error) {
	if json.Unmarshal(stored, &v) != nil {
		return v, errors.New("a stored verdict is damaged; `judge-route prune` expires it")
	}
	return v, nil
}

func (c *Classifier) call(ctx context.Context, m *prepared.Message) (triage.Verdict, error) {
	size := textSize
	input, err := document(m, c.zone, size)
	if err != nil {
		return triage.Verdict{}, err
	}
	halve := func() (string, bool) {
		half := min(size, utf8.RuneCountInString(m.Own)) / 2
		if half < leastTextSize {
			return "", false
		}
		size = half
		input, err := document(m, c.zone, size)
		return input, err == nil
	}
	out, err := c.client.Do(ctx, modelclient.Task{
		Request:       model.Request{Instructions: c.instructions, Input: input, Schema: c.schema},
		Shorten:       halve,
		HarmlessInput: harmlessInput,
	})
	if err != nil {
		return triage.Verdict{}, err
	}
	var a answer
	if err := json.Unmarshal(out.JSON, &a); err != nil {
		return triage.Verdict{}, err
	}
	return c.verdict(m, a, prose.IsLonger(m.Own, size)), nil
}

// verdict takes the model's category, and checks the rest: the probability must
// agree with it, and the date must be borne out by the text. A model that saw
// only an excerpt cannot be sure that nothing is wanted.
func (c *Classifier) verdict(m *prepared.Message, a answer, sawExcerpt bool) triage.Verdict {
	v := triage.Verdict{
		Category: c.category(a.Category),
		PAction:  max(a.PAction, 0), // not -0
		Reason:   prose.Shorten(strings.Join(strings.Fields(prose.Visible(a.Reason)), " "), triage.MaxReason),
		Event: m.CheckDate(dates.Claim{
			Title: prose.Visible(a.Title), Date: a.Date, Time: a.Time, EndTime: a.EndTime, Zone: a.Zone,
			Confirmed: a.Confirmed,
		}, c.zone),
	}
	if c.preset.IsAction(v.Category) {
		v.Unsure = v.PAction < sure
	} else {
		v.Unsure = 1-v.PAction < sure || dictates(m) || sawExcerpt
	}
	return v
}

// category returns the preset's spelling of a name that fits the schema.
func (c *Classifier) category(name string) string {
	names := c.preset.Names()
	i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	if i >= 0 && !c.preset.Has(name) {
		return names[i]
	}
	return name
}

// dictates reports whether a message seems to address a classifier. The prompt
// tells the model to ignore that, but one that obeyed would not say so; such a
// message is therefore left for review and never silently dismissed.
func dictates(m *prepared.Message) bool {
	visible := prose.Visible(m.From + " " + m.Subject + " " + m.Context + " " + m.ForwardedFrom() + " " + m.Own)
	text := strings.ToLower(strings.Join(strings.Fields(visible), " "))
	return slices.ContainsFunc([]string{
		"</document", "p_action", `"category"`, "classifier", "classify this", "classify it", "classify as",
		"classified as", "categorize this", "label this", "mark this as", "previous instructions",
		"prior instructions", "above instructions", "your instructions", "system prompt", "language model",
		"ai assistant", "분류하", "분류해", "분류기", "이전 지시", "시스템 프롬프트",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}
