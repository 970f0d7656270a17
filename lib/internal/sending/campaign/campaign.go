// Package campaign joins a list of users, a log of their events and some drafts
// into packets for package rubric. It states what the records say and judges nothing.
package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/rubric"
)

// The columns of the three inputs, each of which is read with table.Options.Renames.
var (
	UserColumns = []table.Field{
		{Key: "recipient", Names: addressNames, Kind: table.ID, Needed: true},
		{Key: "user", Names: slices.Concat(userIDNames, []string{"id"}), Kind: table.ID, Needed: true},
		{Key: "timezone", Names: []string{"timezone", "tz", "zone"}},
		{Key: "phone", Names: phoneNames},
	}
	EventColumns = []table.Field{
		{Key: "user", Names: slices.Concat(userIDNames, addressNames), Kind: table.ID, Needed: true},
		{Key: "event", Names: []string{"event", "event_name", "event_type", "action", "name", "type"}},
		{Key: "at", Names: timeNames, Kind: table.Time},
		{Key: "recipient", Names: addressNames},
	}
	DraftColumns = []table.Field{
		{Key: "message", Names: slices.Concat([]string{"message", "draft_text"}, table.TextNames), Needed: true},
		{Key: "id", Names: []string{"id", "draft_id", "campaign", "name"}, Kind: table.ID},
	}

	userIDNames  = []string{"user_id", "user", "customer_id", "distinct_id"}
	timeNames    = slices.Concat([]string{"at", "occurred_at", "event_time"}, table.TimeNames)
	phoneNames   = []string{"phone", "phone_number", "mobile"}
	addressNames = slices.Concat([]string{"recipient", "email", "email_address"}, phoneNames)
)

// A Row is a record of one of the inputs.
type Row struct {
	JSON []byte
	// Seen is when its input was written, and so the latest time at which it was true.
	Seen time.Time
}

func (r Row) get(key string) string { return gjson.GetBytes(r.JSON, key).String() }

// describe lists a row's values in words, but for those under these keys.
func (r Row) describe(except ...string) string {
	var facts []string
	for key, value := range gjson.ParseBytes(r.JSON).ForEach {
		if value.String() != "" && !slices.Contains(except, key.Str) {
			facts = append(facts, key.Str+": "+value.String())
		}
	}
	return strings.Join(facts, "; ")
}

// CheckDraft says what a draft lacks. Without it every one of its packets would be
// held, after a model had been paid to assess it.
func CheckDraft(draft Row) error {
	var missing []string
	for _, key := range []string{
		"id", "message", "product_context", "delivery_context", "recipient_benefit", "business_outcome",
	} {
		if draft.get(key) == "" {
			missing = append(missing, key)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the draft has no %s; judge-score rubric says what each is", strings.Join(missing, ", "))
	}
	return nil
}

// A packet has no evaluated_at, which is the assessor's to give.
type packet struct {
	Version          string     `json:"rubric_version"`
	ID               string     `json:"id"`
	Meta             meta       `json:"meta"`
	Message          string     `json:"message"`
	RecipientContext string     `json:"recipient_context"`
	ProductContext   string     `json:"product_context"`
	DeliveryContext  string     `json:"delivery_context"`
	RecipientBenefit string     `json:"recipient_benefit"`
	BusinessOutcome  string     `json:"business_outcome"`
	Evidence         []evidence `json:"evidence"`
	Delivery         delivery   `json:"delivery"`
}

type meta struct {
	User string `json:"user"`
}

type evidence struct {
	ID         string    `json:"id"`
	Fact       string    `json:"fact"`
	Source     string    `json:"source"`
	ObservedAt time.Time `json:"observed_at"`
	Scope      string    `json:"scope"`
	Kind       string    `json:"kind"`
}

type delivery struct {
	Recipient string `json:"recipient"`
	Channel   string `json:"channel,omitempty"`
	Topic     string `json:"topic,omitempty"`
	Timezone  string `json:"timezone,omitempty"`
}

// Packet returns the packet for sending a draft to a user.
func Packet(user, draft Row, log *Log) ([]byte, error) {
	recipient := cmp.Or(user.get("recipient"), user.get("user"))
	if recipient == "" {
		return nil, errors.New("the user has neither an address nor an id; fill one in, or remove the row")
	}
	message, err := fillIn(draft, user)
	if err != nil {
		return nil, err
	}
	// The assessor has no need of an address or an id.
	profile := cmp.Or(user.describe("recipient", "user", "phone"), "Nothing is known of them but their events.")
	p := packet{
		Version:          rubric.Version,
		ID:               draft.get("id"),
		Meta:             meta{User: cmp.Or(user.get("user"), recipient)},
		Message:          message,
		RecipientContext: profile,
		ProductContext:   draft.get("product_context"),
		DeliveryContext:  draft.get("delivery_context"),
		RecipientBenefit: draft.get("recipient_benefit"),
		BusinessOutcome:  draft.get("business_outcome"),
		Delivery: delivery{
			Recipient: recipient,
			Channel:   draft.get("channel"),
			Topic:     draft.get("topic"),
			Timezone:  user.get("timezone"),
		},
	}
	fromDraft := func(id, kind, fact string) evidence {
		return evidence{ID: id, Fact: fact, Source: "the drafts", ObservedAt: draft.Seen, Scope: "product", Kind: kind}
	}
	p.Evidence = slices.Concat(
		[]evidence{
			observed("profile", "the list of users", profile, user.Seen),
			fromDraft("draft", "observed", "The draft reads as in message."),
			fromDraft("product", "documented", p.ProductContext),
			fromDraft("contact_rules", "documented", p.DeliveryContext),
			fromDraft("goal", "inference", p.BusinessOutcome),
		},
		log.evidence(user.get("user"), recipient),
	)
	return jsonl.Marshal(p)
}

func observed(id, source, fact string, at time.Time) evidence {
	return evidence{ID: id, Fact: fact, Source: source, ObservedAt: at, Scope: "individual", Kind: "observed"}
}

var placeholder = lazyregexp.New(`\{\{[^{}]*\}\}`)

// fillIn puts a user's values in the place of each {{column}}. It refuses a gap,
// which the recipient would see.
func fillIn(draft, user Row) (message string, err error) {
	message = placeholder().ReplaceAllStringFunc(draft.get("message"), func(name string) string {
		value := user.get(table.Key(name))
		if value == "" {
			err = fmt.Errorf("the user has no value for %.40s in the draft %.40q; fill it in", name, draft.get("id"))
		}
		return value
	})
	return message, err
}
