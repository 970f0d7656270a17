package config

// Backend chooses a model. The top level of the file has one for triage and
// "grok" has one for questions; neither inherits from the other.
type Backend struct {
	Name    string `json:"backend"`
	Model   string `json:"model"`
	BaseURL string `json:"base_url"`
	APIKey  Secret `json:"api_key"`
}
