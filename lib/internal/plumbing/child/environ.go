package child

import (
	"os"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/child/withheld"
)

// Environ returns this process's environment without judge's secrets. Every child is
// started with it. own are the variables of the child's own login, which it gets even
// if judge reads them too.
func Environ(own ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		variable, value, _ := strings.Cut(entry, "=")
		variable = strings.ToUpper(variable) // Windows ignores the case
		return isSecret(variable, value) && !slices.Contains(own, variable)
	})
}

func isSecret(variable, value string) bool {
	switch variable {
	case "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "XAI_API_KEY",
		"GROK_JUDGE_HTTP_API_KEY", "JUDGE_MCP_TOKEN", "JUDGE_IMAP_PASSWORD",
		"NATS_USER", "NATS_PASSWORD", "NATS_TOKEN", "NATS_CREDS", "NATS_NKEY", "NATS_KEY":
		return true
	case "NATS_URL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HF_ENDPOINT":
		hasLogin := strings.Contains(value, "@")
		if hasLogin {
			return true
		}
	}
	return withheld.Has(variable)
}
