package child

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// named holds the variables that Withhold was told of. Like the environment that it
// describes, it is one for the whole process.
var named sync.Map

// Withhold keeps a variable from every child that is started from now on. Package config
// calls it for each variable that a file names as a secret.
func Withhold(variable string) { named.Store(strings.ToUpper(variable), true) }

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
	_, isNamed := named.Load(variable)
	return isNamed
}
