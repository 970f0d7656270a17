package score

import (
	"fmt"
	"strings"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/sending/contact"
	"github.com/judge/judge/lib/rubric"
)

// rubricText lays the rubric out for a person.
func rubricText(style shell.Style, r contact.Rubric) []byte {
	p := newPage(style)
	p.line(p.Paint(shell.Bold, "Message rubric "+r.Version), "  ",
		p.Paint(shell.Dim, "policy "+shell.Safe(r.Policy.Name)+" "+r.Policy.Hash))
	p.item("", r.Purpose)
	p.steps("How to assess", r.Instructions)
	p.terms("Essential context", r.EssentialContext)
	p.terms("Kinds of evidence", r.EvidenceKinds)
	for _, c := range r.Checks {
		p.heading("Check " + c.ID)
		p.item("  ", c.Question)
		p.item("  evidence  ", c.SettledBy)
		p.item("  pass      ", c.Pass)
		p.item("  fail      ", c.Fail)
	}
	for _, d := range r.Dimensions {
		p.heading(fmt.Sprintf("Dimension %s: weight %d, minimum %d (or else %s)",
			d.ID, d.Weight, d.Minimum, d.BelowMinimum))
		p.item("  ", d.Question)
		for rating, anchor := range d.Anchors {
			p.item(fmt.Sprintf("  %d  ", rating), anchor)
		}
	}
	p.steps("Decision", r.Rules)
	p.contactRules(r)
	return p.bytes()
}

func (p *page) steps(title string, steps []string) {
	p.heading(title)
	for i, step := range steps {
		p.item(fmt.Sprintf("  %d. ", i+1), step)
	}
}

func (p *page) terms(title string, terms []rubric.Term) {
	p.heading(title)
	for _, term := range terms {
		p.item("  "+shell.Fit(term.ID, 19), term.Meaning)
	}
}

func (p *page) contactRules(r contact.Rubric) {
	if len(r.Caps) == 0 && r.QuietHours == "" && len(r.ContactRules) == 0 {
		return
	}
	p.heading("Contact rules, which overrule the packet")
	for _, c := range r.Caps {
		p.item("  ", "At most "+c.String()+".")
	}
	if r.QuietHours != "" {
		p.item("  ", "Quiet hours are "+r.QuietHours+" in the recipient's zone.")
	}
	for _, rule := range r.ContactRules {
		p.item("  ", rule)
	}
	if len(r.DeliveryNeeds) > 0 {
		p.item("  ", "A packet's delivery must give "+strings.Join(r.DeliveryNeeds, ", ")+".")
	}
}
