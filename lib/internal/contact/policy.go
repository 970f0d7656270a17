package contact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/rubric"
)

// A Policy is a valid policy file: how to score, and how often to make contact.
type Policy struct {
	scorer *rubric.Scorer
	id     rubric.PolicyID
	caps   []Cap
	quiet  clock.Window
}

// A Cap allows Max sends in any span of Per, among those that agree in the
// fields By.
type Cap struct {
	Max *int     `json:"max"`
	Per string   `json:"per"`
	By  []string `json:"by"`

	span time.Duration
}

var capFields = []string{"recipient", "channel", "topic"}

// LoadPolicy reads a policy file; the path "" gives the default policy. What a
// file leaves out keeps its default.
func LoadPolicy(path string) (*Policy, error) {
	if path == "" {
		return parsePolicy([]byte("{}"), "default")
	}
	path = config.ExpandHome(path)
	doc, err := config.ReadJSON(path)
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	policy, err := parsePolicy(doc, path)
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	return policy, nil
}

func parsePolicy(doc []byte, path string) (*Policy, error) {
	file := struct {
		rubric.Policy
		Caps       []Cap        `json:"caps"`
		QuietHours clock.Window `json:"quiet_hours"`
	}{Policy: rubric.DefaultPolicy()}
	file.Name = ""
	if err := config.Decode(doc, path, &file); err != nil {
		return nil, err
	}
	file.Name = cmp.Or(strings.TrimSpace(file.Name), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	scorer, err := rubric.NewScorer(file.Policy)
	for i := range file.Caps {
		err = errors.Join(err, file.Caps[i].complete(fmt.Sprintf("caps[%d]", i)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	p := &Policy{scorer: scorer, id: scorer.Rubric().Policy, caps: file.Caps, quiet: file.QuietHours}
	for _, c := range p.caps {
		p.hash(fmt.Sprint(*c.Max, c.span, c.By))
	}
	if !p.quiet.IsZero() {
		p.hash(p.quiet.String())
	}
	return p, nil
}

// hash makes the policy's id cover one more rule.
func (p *Policy) hash(rule string) {
	sum := sha256.Sum256([]byte(p.id.Hash + rule))
	p.id.Hash = hex.EncodeToString(sum[:len(p.id.Hash)/2])
}

// HasCaps reports whether the policy needs the state file.
func (p *Policy) HasCaps() bool { return len(p.caps) > 0 }

// A Rubric is the rubric with the policy's contact rules.
type Rubric struct {
	rubric.Rubric
	Caps       []Cap  `json:"caps,omitempty"`
	QuietHours string `json:"quiet_hours,omitempty"`
	// DeliveryNeeds lists the fields of delivery that those rules read.
	DeliveryNeeds []string `json:"delivery_needs,omitempty"`
}

// Rubric returns what an assessor needs to know under this policy.
func (p *Policy) Rubric() Rubric {
	r := Rubric{Rubric: p.scorer.Rubric(), Caps: p.caps, DeliveryNeeds: p.missingFields(rubric.Delivery{})}
	r.Policy = p.id
	if !p.quiet.IsZero() {
		r.QuietHours = p.quiet.String()
	}
	return r
}

// complete validates a cap as it was read, and fills in the rest.
func (c *Cap) complete(key string) error {
	var faults []error
	if c.Max == nil || *c.Max < 0 {
		faults = append(faults, fmt.Errorf("%s.max: give the most sends to allow, 0 or more", key))
	}
	var err error
	c.span, err = clock.ParseSpan(c.Per)
	if err != nil || c.span < time.Second {
		faults = append(faults, fmt.Errorf(`%s.per: give a length of time such as "12h", "7d" or "4w"`, key))
	}
	if c.By == nil {
		c.By = []string{"recipient"}
	}
	for i, field := range c.By {
		if !slices.Contains(capFields, field) {
			faults = append(faults, fmt.Errorf(
				"%s.by[%d]: unknown field %q; %s", key, i, field, suggest.Hint(field, capFields)))
		}
	}
	return errors.Join(faults...)
}

func (c *Cap) String() string {
	if len(c.By) == 0 {
		return fmt.Sprintf("%d per %s in all", *c.Max, c.Per)
	}
	return fmt.Sprintf("%d per %s by %s", *c.Max, c.Per, strings.Join(c.By, " and "))
}
