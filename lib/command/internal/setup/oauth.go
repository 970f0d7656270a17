package setup

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/command/internal/shell"
)

// The providers of OAuth. Each also names its entry in the config.
const (
	google    = "google"
	microsoft = "microsoft"
)

// authorize sets up the user's client at a provider. use puts the login to its use in the
// draft and tries it; if that fails, judge-classify login gets the user's consent first.
func (w *wizard) authorize(provider string, use func() error) error {
	if provider != google && provider != microsoft {
		return shell.Usagef("--oauth %q: use google or microsoft", provider)
	}
	key := "oauth." + provider
	old := w.draft.Config().OAuth[provider]
	q := question{
		Question: prompt.Question{Label: "Client id", Default: old.ClientID},
		flag:     "client-id",
		intro:    "OAuth needs a client that you have registered; docs/how-to/recipes.md says how. Enter alone goes back.",
	}
	if old.ClientID != "" {
		q.intro = ""
	}
	return w.settle(q, func(id string) error {
		switch {
		case id == "" && !w.asks:
			return shell.Usagef("OAuth needs a client of your own; give --client-id (see docs/how-to/recipes.md)")
		case id == "":
			return backError{error: errAgain}
		}
		err := cmp.Or(w.update(key+".provider", old.Provider, provider), w.update(key+".client_id", old.ClientID, id))
		if err != nil {
			return err
		}
		needsSecret := provider == google && (id != old.ClientID || !old.ClientSecret.IsSet())
		if needsSecret || w.has("client-secret-file") {
			if err := w.setClientSecret(provider); err != nil {
				return err
			}
		}
		err = use()
		if !isAboutCredentials(err) {
			return err
		}
		if err := w.getConsent(provider); err != nil {
			return err
		}
		return use()
	})
}

func (w *wizard) setClientSecret(provider string) error {
	q := question{Question: prompt.Question{Label: "Client secret", Hidden: true}, flag: "client-secret-file"}
	value, err := w.answer(&q)
	if err != nil {
		return err
	}
	if value == "" {
		return errors.New("the client's secret is missing; type it, or give --client-secret-file FILE")
	}
	old := w.draft.Config().OAuth[provider].ClientSecret
	return w.setSecret("oauth."+provider+".client_secret", old, provider+"-client-secret", value)
}

func (w *wizard) getConsent(provider string) error {
	args := []string{"login", provider}
	if provider == microsoft {
		byCode, err := w.agrees("device", "Log in with a code, since this machine has no browser?", false)
		if err != nil {
			return err
		}
		if byCode {
			args = append(args, "--device")
		}
	}
	err := w.draft.WithFile(func(path string) error { return w.runClassify(append(args, "--config", path)...) })
	if err != nil {
		return fmt.Errorf("the login did not succeed (%w)", err)
	}
	return nil
}
