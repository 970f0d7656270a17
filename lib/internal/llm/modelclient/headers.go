package modelclient

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
)

// isCredential reports whether a header, by its name, says who asks and not what is asked.
func isCredential(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"auth", "key", "token", "secret", "passw", "cookie", "signature"},
		func(word string) bool { return strings.Contains(name, word) })
}

func hasCredential(headers config.Headers) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(headers)), isCredential)
}

// lookUpHeaders returns the values of the headers, or of all but the credentials.
func lookUpHeaders(ctx context.Context, headers config.Headers, withCredentials bool) (http.Header, error) {
	header := http.Header{}
	for name, s := range headers {
		if isCredential(name) && !withCredentials {
			continue
		}
		value, err := secret.Value(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("headers.%s: %w", name, err)
		}
		if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == '\x7f' }) {
			return nil, fmt.Errorf("the header %s has a line break or another odd character in it; give one line", name)
		}
		header.Set(name, value)
	}
	return header, nil
}

// tuning lists the settings that may change an answer, beside the model and its address.
// A header may choose a gateway's model, but a new token must not pay for a mailbox again.
func tuning(b config.Backend, header http.Header) (parts []string) {
	if b.Temperature != nil {
		parts = append(parts, fmt.Sprint("temperature ", *b.Temperature))
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if !isCredential(name) {
			parts = append(parts, name+": "+header.Get(name))
		}
	}
	return parts
}
