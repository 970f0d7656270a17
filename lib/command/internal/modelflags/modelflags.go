// Package modelflags is the flags that choose a model and limit its use.
package modelflags

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/llm/modelclient"
)

// Flags returns the flags. fallback says what is used when no backend is named.
func Flags(fallback string) []cli.Flag {
	names := strings.Join(modelclient.Names(), ", ")
	return []cli.Flag{
		&cli.StringFlag{Name: "backend", Usage: "ask the backend `NAME`: " + names + " (default: " + fallback + ")"},
		&cli.StringFlag{Name: "model", Usage: "use the backend's model `NAME` (default: a fast one)"},
		&cli.StringFlag{
			Name:  "base-url",
			Usage: "reach the backend at `URL`, such as http://127.0.0.1:11434/v1 for Ollama",
		},
		&cli.IntFlag{
			Name: "jobs", DefaultText: "8; 2 for claude-cli; 1 for grok-bot",
			Usage: "keep `N` model calls in flight",
		},
		&cli.StringFlag{
			Name: "max-calls",
			Usage: "make at most `N` model calls, or unlimited; " +
				"a day's worth when running without end (default: 1000; unlimited for grok-bot)",
		},
		&cli.IntFlag{
			Name: "max-reply-tokens", DefaultText: "fitted to the server",
			Usage: "let the model write `N` tokens a call, thinking included",
		},
		&cli.Float64Flag{Name: "temperature", DefaultText: "the model's own", Usage: "sample at the temperature `T`"},
		&cli.StringSliceFlag{
			Name:  "header",
			Usage: "send this `'NAME: VALUE'` with each call; a secret one belongs in the config",
		},
		&cli.StringFlag{
			Name: "model-log", TakesFile: true,
			Usage: "append the server's own words on each failure to `FILE`, of mode 0600",
		},
	}
}

// Estimate is the flag --estimate.
func Estimate() cli.Flag {
	return shell.Switch("estimate", "print the model calls and tokens that this run would need, and make none")
}

// Read lays the flags over a backend's configured settings. It checks the flags'
// form alone; modelclient.Open checks the rest.
func Read(flags shell.Flags, b config.Backend) (config.Backend, error) {
	if flags.IsSet("backend") {
		b = b.Named(flags.String("backend"))
	}
	b.Model = flags.StringOr("model", b.Model)
	b.BaseURL = flags.StringOr("base-url", b.BaseURL)
	if flags.IsSet("jobs") {
		b.Jobs = flags.Int("jobs")
		if b.Jobs < 1 {
			return b, shell.Usagef("--jobs must be 1 or more")
		}
	}
	if flags.IsSet("max-calls") {
		b.MaxCalls = new(config.Limit)
		if err := b.MaxCalls.UnmarshalText([]byte(flags.String("max-calls"))); err != nil {
			return b, shell.Usagef("--max-calls: %w", err)
		}
	}
	b.Log = config.Path(config.ExpandHome(flags.StringOr("model-log", string(b.Log))))
	return readTuning(flags, b)
}

// Adjusts reports whether a flag was given that is of no use without a model.
func Adjusts(flags shell.Flags) (name string, found bool) {
	names := []string{"model", "base-url", "max-reply-tokens", "temperature", "header"}
	if i := slices.IndexFunc(names, flags.IsSet); i >= 0 {
		return names[i], true
	}
	return "", false
}

func readTuning(flags shell.Flags, b config.Backend) (config.Backend, error) {
	if flags.IsSet("max-reply-tokens") {
		b.MaxTokens = flags.Int("max-reply-tokens")
		if b.MaxTokens < 1 {
			return b, shell.Usagef("--max-reply-tokens must be 1 or more")
		}
	}
	if flags.IsSet("temperature") {
		b.Temperature = new(flags.Float64("temperature"))
	}
	headers := config.Headers{}
	maps.Copy(headers, b.Headers)
	for _, header := range flags.Strings("header") {
		name, value, hasValue := strings.Cut(header, ":")
		if !hasValue || !config.IsHeaderName(name) { // not shown, as it may be a secret
			return b, shell.Usagef("--header must look like 'X-Team: support'")
		}
		headers[strings.ToLower(name)] = config.Secret{Literal: strings.TrimSpace(value)}
	}
	b.Headers = headers
	return b, nil
}

// PrintEstimate writes the result of a run under --estimate.
func PrintEstimate(s *shell.Session, e modelclient.Estimate) error {
	if s.Text {
		return s.Line([]byte(e.String()))
	}
	return shell.Print(s, e)
}
