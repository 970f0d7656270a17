package modelclient

import (
	"context"
	"fmt"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/model"
)

// hasKeyCommand reports whether connecting would run a command for a credential.
func hasKeyCommand(b config.Backend) bool {
	if b.Name == ClaudeCLI || b.Name == GrokBot {
		return false // they have logins of their own
	}
	for name, s := range b.Headers {
		if isCredential(name) && s.IsCommand() {
			return true
		}
	}
	return b.APIKey.IsCommand()
}

// connectLater returns a model that connects at its first call. Most runs make none, and
// a command such as pass may ask for a passphrase.
func connectLater(b config.Backend) (model.Model, error) {
	if err := secret.Check(b.APIKey); err != nil {
		return nil, fmt.Errorf("api_key: %w", err)
	}
	lazy := &secret.Lazy[model.Model]{Make: func(ctx context.Context) (model.Model, error) {
		header, err := lookUpHeaders(ctx, b.Headers, true)
		if err != nil {
			return nil, err
		}
		return connect(ctx, b, header)
	}}
	return model.Func(func(ctx context.Context, r model.Request) (model.Reply, error) {
		m, err := lazy.Get(ctx)
		if err != nil && ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		if err != nil {
			return model.Reply{}, &model.Error{Code: model.Denied, Err: err}
		}
		reply, err := m.Complete(ctx, r)
		if model.CodeOf(err) == model.Denied {
			lazy.Forget()
		}
		return reply, err
	}), nil
}
