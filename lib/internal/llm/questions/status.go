package questions

import (
	"cmp"
	"errors"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/llm/modelclient"
	"github.com/judge/judge/lib/model/grokbot"
)

// A Status says what is set up for questions. It holds no secret.
type Status struct {
	Configured bool   `json:"configured"`
	Backend    string `json:"backend"`
	Model      string `json:"model,omitempty"`
	// SendsTo is where a request's text goes.
	SendsTo string `json:"sends_to,omitempty"`
	// ConfigPath is the Bot's settings file; other backends have none.
	ConfigPath string `json:"config_path,omitempty"`
	// ModelBudget is left out unless calls are capped by the day.
	ModelBudget *budget.Budget `json:"model_budget,omitempty"`
	*BotStatus
	AuthenticationChecked bool `json:"authentication_checked"`
	UsesTypeSafeAPI       bool `json:"uses_typesafe_api"`
	// Problem says what stands in the way of a request, and how to mend it.
	Problem string `json:"problem,omitempty"`
	// ServerSaid is a server's own words on a trial request, which holds nobody's text.
	ServerSaid string `json:"server_said,omitempty"`
}

// BotStatus is the part of a Status that only a Grok Bot has.
type BotStatus struct {
	BotID          string           `json:"bot_id"`
	TimeoutSeconds float64          `json:"timeout_seconds"`
	Pending        *grokbot.Receipt `json:"pending"`
}

// Status looks at the settings and the Bot's receipt. It contacts nothing.
func (s *Service) Status() Status {
	name := cmp.Or(s.opts.Name, modelclient.GrokBot)
	status := Status{Backend: wireName(name)}
	if name == modelclient.GrokBot {
		status.ConfigPath = modelclient.BridgePath()
	}
	client, err := s.Client()
	if err != nil {
		status.Problem = err.Error()
		return status
	}
	settings := client.Settings()
	status.Configured = true
	status.Model = settings.Model
	status.SendsTo = config.Destination(settings)
	status.ModelBudget, err = client.Budget()
	if err != nil {
		status.Problem = err.Error()
	}
	if bot := client.Bot(); bot != nil {
		receipt, err := bot.Pending()
		if err == nil && receipt != nil && receipt.Damaged {
			err = errors.New("the Bot's receipt is damaged; once the Bot is idle, run `judge-grok abandon`")
		}
		status.BotStatus = &BotStatus{
			BotID:          bot.Options().BotID,
			TimeoutSeconds: bot.Options().Timeout.Seconds(),
			Pending:        receipt,
		}
		if err != nil {
			status.Problem = err.Error()
		}
	}
	return status
}

// Stats count a Service's work.
type Stats struct {
	Requests int64             `json:"requests"`
	Errors   int64             `json:"errors"`
	Model    modelclient.Stats `json:"model"`
}

// Stats returns the counts so far. Call it before Close.
func (s *Service) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := Stats{Requests: s.requests.Load(), Errors: s.failures.Load()}
	if s.client != nil {
		stats.Model = s.client.Stats()
	}
	for _, earlier := range s.retired { // each was a Bot's, and a Bot reports no tokens
		stats.Model.Calls += earlier.Stats().Calls
	}
	return stats
}
