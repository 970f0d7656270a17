package contact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/store"
	"github.com/judge/judge/lib/rubric"
)

// A Policy is a valid policy file: how to score, and whom to contact when.
type Policy struct {
	policyFile
	scorer      *rubric.Scorer
	id          rubric.PolicyID
	schedule    *schedule      // nil if any time will do
	defaultZone *time.Location // nil if there is none
	suppressed  *suppression   // nil if there is no list
}

type policyFile struct {
	rubric.Policy
	Caps            []Cap        `json:"caps"`
	QuietHours      clock.Window `json:"quiet_hours"`
	SendWindows     []SendWindow `json:"send_windows"`
	DefaultTimezone string       `json:"default_timezone"`
	Suppress        []string     `json:"suppress"`
	SuppressFile    config.Path  `json:"suppress_file"`
	MaxEvidenceAge  *clock.Span  `json:"max_evidence_age"`
	ReservationTTL  *clock.Span  `json:"reservation_ttl"`
	Holdout         float64      `json:"holdout"`
	HoldoutSeed     string       `json:"holdout_seed"`
}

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
	file := policyFile{Policy: rubric.DefaultPolicy()}
	file.Name = ""
	if err := config.Decode(doc, path, &file); err != nil {
		return nil, err
	}
	file.Name = cmp.Or(strings.TrimSpace(file.Name), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	p := &Policy{policyFile: file}
	if err := p.complete(); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	p.id = p.scorer.Rubric().Policy
	for _, rule := range p.hashedRules() {
		sum := sha256.Sum256([]byte(p.id.Hash + rule))
		p.id.Hash = hex.EncodeToString(sum[:len(p.id.Hash)/2])
	}
	return p, nil
}

// complete validates the file as it was read, and builds the rest from it. Its
// error has a line for each fault.
func (p *Policy) complete() error {
	var err error
	p.scorer, err = rubric.NewScorer(p.Policy)
	faults := []error{err}
	for i := range p.Caps {
		faults = append(faults, p.Caps[i].complete(fmt.Sprintf("caps[%d]", i)))
	}
	p.schedule, err = newSchedule(p.QuietHours, p.SendWindows)
	faults = append(faults, err)
	p.suppressed, err = newSuppression(p.Suppress, string(p.SuppressFile))
	faults = append(faults, err)
	if p.DefaultTimezone != "" {
		p.defaultZone, err = clock.Zone(p.DefaultTimezone)
		if err != nil {
			faults = append(faults, fmt.Errorf("default_timezone: %w", err))
		}
	}
	if p.Holdout < 0 || p.Holdout >= 1 {
		faults = append(faults, fmt.Errorf("holdout: is %v; give a share under 1, such as 0.1 for a tenth", p.Holdout))
	}
	faults = append(faults, notZero("max_evidence_age", p.MaxEvidenceAge), notZero("reservation_ttl", p.ReservationTTL))
	return errors.Join(faults...)
}

func notZero(key string, span *clock.Span) error {
	if span != nil && time.Duration(*span) < time.Second {
		return fmt.Errorf(`%s: give a length of time such as "12h" or "30d", or leave the key out`, key)
	}
	return nil
}

// hashedRules spells each contact rule in one way, however the file wrote it.
// Who is suppressed is left out: that changes daily, and the policy does not.
func (p *Policy) hashedRules() (rules []string) {
	for _, c := range p.Caps {
		rules = append(rules, fmt.Sprint(*c.Max, c.span, c.By))
		if len(c.Channel)+len(c.Topic) > 0 {
			rules = append(rules, fmt.Sprint(c.Channel, c.Topic))
		}
	}
	if !p.QuietHours.IsZero() {
		rules = append(rules, p.QuietHours.String())
	}
	return append(rules, p.otherRules()...)
}

// otherRules says the rules besides caps and quiet hours, a sentence each.
func (p *Policy) otherRules() (rules []string) {
	if len(p.SendWindows) > 0 {
		rules = append(rules, "Messages go only "+p.schedule.describeWindows()+" in the recipient's zone.")
	}
	if p.defaultZone != nil {
		rules = append(rules, "A recipient with no zone is in "+p.defaultZone.String()+".")
	}
	if p.suppressed != nil {
		rules = append(rules, "A suppression list overrules delivery_allowed.")
	}
	if p.MaxEvidenceAge != nil {
		rules = append(rules, "Each pass and rating must cite evidence from the last "+exact(*p.MaxEvidenceAge)+".")
	}
	if p.ReservationTTL != nil {
		rules = append(rules, "A reservation that is not confirmed ends after "+exact(*p.ReservationTTL)+".")
	}
	if p.Holdout > 0 {
		rule := fmt.Sprintf("%.6g%% of recipients are held out, to measure lift.", 100*p.Holdout)
		if p.HoldoutSeed != "" {
			rule += fmt.Sprintf(" The seed is %q.", p.HoldoutSeed)
		}
		rules = append(rules, rule)
	}
	return rules
}

// exact writes a span in its largest unit that loses nothing.
func exact(span clock.Span) string {
	d := time.Duration(span)
	switch {
	case d%clock.Day == 0:
		return fmt.Sprintf("%dd", d/clock.Day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// HasCaps reports whether scoring under the policy reads the state file.
func (p *Policy) HasCaps() bool { return len(p.Caps) > 0 }

// CanReserve reports whether the policy has a rule for which a send must be in the ledger.
func (p *Policy) CanReserve() bool { return p.HasCaps() || p.Holdout > 0 }

// SelfContained reports whether a decision depends on nothing but its packet and
// the clock: no ledger, and no file that may change.
func (p *Policy) SelfContained() bool { return !p.HasCaps() && p.SuppressFile == "" }

// Memory is how far back the policy's caps look.
func (p *Policy) Memory() (longest time.Duration) {
	for _, c := range p.Caps {
		longest = max(longest, c.span)
	}
	return longest
}

// A Rubric is the rubric with the policy's contact rules.
type Rubric struct {
	rubric.Rubric
	Caps         []Cap    `json:"caps,omitempty"`
	QuietHours   string   `json:"quiet_hours,omitempty"`
	ContactRules []string `json:"contact_rules,omitempty"` // the others, in words
	// DeliveryNeeds lists the fields of delivery that those rules read.
	DeliveryNeeds []string `json:"delivery_needs,omitempty"`
}

// Rubric returns what an assessor needs to know under this policy.
func (p *Policy) Rubric() Rubric {
	r := Rubric{
		Rubric:        p.scorer.Rubric(),
		Caps:          p.Caps,
		ContactRules:  p.otherRules(),
		DeliveryNeeds: p.missingFields(&store.Send{}, p.defaultZone),
	}
	r.Policy = p.id
	if !p.QuietHours.IsZero() {
		r.QuietHours = p.QuietHours.String()
	}
	return r
}
