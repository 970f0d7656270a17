package complaint

import (
	"errors"
	"strings"

	"github.com/judge/judge/lib/model"
)

// longestQuote is how many bytes of a service's words are kept.
const longestQuote = 4000

// Quote gives a failure what the service said, without the secrets. It returns err.
func Quote(err error, said string, secrets ...string) error {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		failure.Said = Without(said, secrets...)
	}
	return err
}

// Without returns the start of a text, with every secret in it replaced. Services quote a
// key in part, or with escapes in it, so any long enough piece of one is replaced too.
func Without(text string, secrets ...string) string {
	const (
		pieceLength = 8
		// A shorter value is a placeholder or a switch, and is found inside ordinary words.
		shortestSecret = 3
	)
	text = text[:min(len(text), longestQuote+pieceLength)]
	hidden := make([]bool, len(text))
	for _, secret := range secrets {
		n := min(len(secret), pieceLength)
		for at := 0; n >= shortestSecret && at+n <= len(text); at++ {
			if !strings.Contains(secret, text[at:at+n]) {
				continue
			}
			for i := range n {
				hidden[at+i] = true
			}
		}
	}
	var out strings.Builder
	for i := range min(len(text), longestQuote) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString("[secret]")
		}
	}
	return strings.ToValidUTF8(strings.TrimSpace(out.String()), "")
}
