package setup

import (
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/setup/draft"
	"github.com/judge/judge/lib/internal/setup/owner"
	"github.com/judge/judge/lib/internal/setup/sample"
)

// chooseSent adds the user's own mail to the inputs. It asks only if there is mail and no such folder.
func (w *wizard) chooseSent(chosen []mailbox) error {
	if w.draft.Locked && !w.has("sent") {
		return nil
	}
	if !w.has("sent") {
		if err := w.addFound(chosen); err != nil {
			return err
		}
	}
	first := chosen[0]
	path := string(first.Path)
	isMail := first.Path.IsURL() || owner.IsMaildir(path) || owner.IsMbox(path)
	if !w.has("sent") && (len(w.sent) > 0 || !isMail) {
		return nil
	}
	q := question{
		Question: prompt.Question{Label: "Sent folder", Default: none},
		flag:     "sent",
		intro:    "No Sent folder was found. With one, what you have answered closes by itself.",
	}
	return w.settle(q, func(answer string) error {
		if answer == none {
			return nil
		}
		folder, err := w.trySent(first, answer)
		if err != nil {
			return err
		}
		return w.addSent(first, folder)
	})
}

func (w *wizard) addFound(chosen []mailbox) error {
	for _, m := range chosen {
		for _, folder := range m.sent {
			if err := w.addSent(m, folder); err != nil {
				return err
			}
		}
	}
	return nil
}

// trySent takes an answer for a folder of the mailbox's account, or else for a path.
func (w *wizard) trySent(m mailbox, answer string) (config.Location, error) {
	folder, err := locate(answer)
	switch {
	case err != nil:
		return "", err
	case folder.IsURL():
		_, err = w.tryURL(config.Input{Path: folder})
	case m.Path.IsURL() && !exists(string(folder)):
		folder = config.Location(imap.Sibling(string(m.Path), answer))
		err = source.Probe(w.s.Ctx, source.Input{Arg: string(folder)}, w.draft.Config())
	default:
		err = sample.Check(w.s.Ctx, w.draft.Config(), config.Input{Path: folder})
	}
	return folder, err
}

// addSent gives the folder the mailbox's source, since a reply is known only within one.
func (w *wizard) addSent(m mailbox, folder config.Location) error {
	if slices.Contains(w.sent, folder) {
		return nil
	}
	w.sent = append(w.sent, folder)
	w.screen.Done("Your sent mail is in %s", shortName(folder))
	return w.addInput(config.Input{Path: folder, Source: m.Source})
}

// shortName names an input to somebody who has just seen its account.
func shortName(location config.Location) string {
	if !location.IsURL() {
		return tilde(location)
	}
	parts, _ := imap.Split(string(location)) // it has been opened
	return parts.Mailbox
}

func (w *wizard) chooseMe() error {
	old := []string(w.draft.Config().Me)
	var given []string
	for _, value := range w.s.Flags.Strings("me") {
		given = append(given, entriesOf(value)...)
	}
	isNew := func(entry string) bool { return !slices.Contains(old, entry) }
	hasNews := slices.ContainsFunc(given, isNew)
	isSettled := w.draft.Locked || (len(old) > 0 && (w.has("me") || !w.asks))
	if isSettled && !hasNews {
		return nil
	}

	w.screen.Heading("You")
	known := given
	if len(known) == 0 {
		known = old
	}
	if !slices.ContainsFunc(known, owner.IsAddress) {
		known = slices.Concat(w.loginAddresses(), known)
	}
	var froms []string
	for _, folder := range w.sent {
		froms = append(froms, sample.Senders(w.s.Ctx, w.draft.Config(), folder, w.s.Now())...)
	}
	me := owner.Identity(known, froms)
	if w.asks && !w.has("me") {
		w.screen.Say("Your addresses and names, between commas, tell what is asked of you from what is asked of others.")
		answer, err := w.screen.Ask(w.s.Ctx, prompt.Question{Label: "You", Default: strings.Join(me, ", "), Editable: true})
		if err != nil {
			return err
		}
		me = entriesOf(answer)
	} else if len(me) > 0 {
		w.screen.Done("You are %s", strings.Join(me, ", "))
	}
	if slices.Equal(me, old) {
		return nil
	}
	return draft.Set(w.draft, "me", append([]string{}, me...))
}

// loginAddresses returns the users of the mailboxes, where those are addresses.
func (w *wizard) loginAddresses() []string {
	addresses := slices.Clone(w.addresses)
	for _, in := range w.draft.Config().Inputs {
		parts, err := imap.Split(string(in.Path))
		hasAddress := in.Path.IsURL() && err == nil && isAddress(parts.User)
		if hasAddress && !slices.Contains(addresses, parts.User) {
			addresses = append(addresses, parts.User)
		}
	}
	return addresses
}

func entriesOf(list string) (entries []string) {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		if entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
