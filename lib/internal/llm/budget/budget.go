// Package budget says how much is left of a day's cap on model calls. It links no model,
// so that judge-route can say it too.
package budget

import (
	"fmt"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/store"
)

// DefaultMaxCalls is the cap for a backend that is paid by the call.
const DefaultMaxCalls = 1000

// A Purpose is what a daily cap is for.
type Purpose string

// The purposes, which do not spend each other's calls.
const (
	Triage    Purpose = "triage"
	Questions Purpose = "questions"
)

// A Budget is today's share of a cap. Only processes that run until they are stopped draw
// on it: a run that ends by itself has the whole cap.
type Budget struct {
	MaxCalls int `json:"max_calls"`
	Spent    int `json:"spent_today"`
	Left     int `json:"left_today"`
}

// Read returns the budget on the day of now, or nil if no cap applies. A cap that the
// settings do not name is the one that today's calls were made under, or else the default.
func Read(tx *store.Tx, purpose Purpose, settings config.Backend, now time.Time) *Budget {
	spent := tx.Spending(string(purpose), now.Format(time.DateOnly))
	limit := config.Unlimited
	switch {
	case settings.MaxCalls != nil && (usesModel(settings) || spent.Calls > 0):
		limit = *settings.MaxCalls
	case spent.Limit > 0:
		limit = config.Limit(spent.Limit)
	case usesModel(settings) && settings.Name != "grok-bot":
		limit = DefaultMaxCalls
	}
	if limit == config.Unlimited {
		return nil
	}
	return &Budget{MaxCalls: int(limit), Spent: spent.Calls, Left: max(int(limit)-spent.Calls, 0)}
}

func usesModel(b config.Backend) bool { return b.Name != "" && b.Name != "local" }

func (b Budget) String() string {
	return fmt.Sprintf("%d of %d model calls left today", b.Left, b.MaxCalls)
}
