package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Preset is a set of categories and what each one leads to.
type Preset struct {
	Name string `json:"name,omitempty"`
	// Language is that of notifications: "en" (the default) or "ko".
	Language   string     `json:"language,omitempty"`
	Categories []Category `json:"categories"`
	// Action, NotifyWhenUnsure and AutoRegister list category names.
	Action           []string `json:"action"`
	NotifyWhenUnsure []string `json:"notify_when_unsure,omitempty"`
	AutoRegister     []string `json:"auto_register,omitempty"`
	// Instructions are given to a model backend.
	Instructions string `json:"instructions,omitempty"`
}

// A Category is one possible verdict.
type Category struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Names lists the categories in order.
func (p Preset) Names() []string {
	names := make([]string, len(p.Categories))
	for i, c := range p.Categories {
		names[i] = c.Name
	}
	return names
}

// Has reports whether the preset has this category.
func (p Preset) Has(category string) bool {
	return slices.ContainsFunc(p.Categories, func(c Category) bool { return c.Name == category })
}

// IsAction reports whether this category needs action.
func (p Preset) IsAction(category string) bool { return slices.Contains(p.Action, category) }

// Validate reports every fault in the preset.
func (p Preset) Validate() error {
	var faults []error
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }

	names := p.Names()
	if len(names) < 2 {
		fault("categories: give at least two")
	}
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			fault("categories[%d]: give it a name", i)
		} else if slices.Index(names, name) < i {
			fault("categories: %q is there twice", name)
		}
	}
	if len(p.Action) == 0 {
		fault("action: list the categories that need action, or nothing will ever be notified")
	}
	subset := func(key string, list []string, ofKey string, of []string) {
		for _, name := range list {
			if !slices.Contains(of, name) {
				fault("%s: %q is not in %s (%s)", key, name, ofKey, strings.Join(of, ", "))
			}
		}
	}
	subset("action", p.Action, "categories", names)
	subset("notify_when_unsure", p.NotifyWhenUnsure, "action", p.Action)
	subset("auto_register", p.AutoRegister, "action", p.Action)
	if p.Language != "" && p.Language != "en" && p.Language != "ko" {
		fault(`language: %q is not "en" or "ko"`, p.Language)
	}
	return errors.Join(faults...)
}
