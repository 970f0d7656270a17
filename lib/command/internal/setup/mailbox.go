package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/intake/source"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/setup/discover"
	"github.com/judge/judge/lib/internal/setup/draft"
	"github.com/judge/judge/lib/internal/setup/owner"
	"github.com/judge/judge/lib/internal/setup/sample"
)

// A mailbox is an input that has been tried.
type mailbox struct {
	config.Input
	// sent are the folders of sent mail that go with it.
	sent []config.Location
}

func (w *wizard) chooseInputs() error {
	w.screen.Heading("Mailbox")
	chosen, err := w.settleMailboxes()
	if err != nil {
		return err
	}
	isNew := func(m mailbox) bool { return !w.lists(m.Input) }
	if slices.ContainsFunc(chosen, isNew) {
		if err := draft.Set(w.draft, "inputs", []string{}); err != nil {
			return err
		}
	}
	for _, m := range chosen {
		if err := w.addInput(m.Input); err != nil {
			return err
		}
	}
	return w.chooseSent(chosen)
}

func (w *wizard) settleMailboxes() (chosen []mailbox, err error) {
	for _, answer := range w.s.Flags.Strings("mailbox") {
		err = w.draft.Try(func() error {
			m, err := w.tryAnswer(answer)
			chosen = append(chosen, m)
			return err
		})
		if err != nil {
			break
		}
	}
	if w.has("mailbox") && !w.mayRetry(err) {
		return chosen, err
	}

	old := w.draft.Config().Inputs
	if w.draft.Locked && len(old) == 0 {
		return nil, draft.ErrLocked
	}
	if w.draft.Locked {
		return w.tryAll(old)
	}
	q := question{
		Question: prompt.Question{Label: "Mailbox"},
		intro:    "Give your mail address, or imaps://USER@HOST, or the path of a Maildir, an mbox or a feed.",
	}
	if len(old) > 0 {
		q.Default = keep
		q.intro += "\nThe config has " + tilde(source.NameOf(old[0].Path))
	}
	err = w.settle(q, func(answer string) (err error) {
		if answer == keep && len(old) > 0 {
			chosen, err = w.tryAll(old)
			return err
		}
		m, err := w.tryAnswer(answer)
		chosen = []mailbox{m}
		return err
	})
	return chosen, err
}

func (w *wizard) tryAll(inputs []config.Input) (tried []mailbox, err error) {
	for _, in := range inputs {
		m, err := w.try(in)
		if err != nil {
			return nil, err
		}
		tried = append(tried, m)
	}
	return tried, nil
}

// tryAnswer takes what the user has typed for a URL, a path or a mail address, in that order.
func (w *wizard) tryAnswer(answer string) (mailbox, error) {
	if answer == "" || answer == "-" {
		return mailbox{}, errors.New("name a mailbox or a file, such as you@example.org or ~/Maildir")
	}
	location, err := locate(answer)
	if err != nil {
		return mailbox{}, err
	}
	if !location.IsURL() && !exists(string(location)) && isAddress(answer) {
		return w.tryAddress(answer)
	}
	in := config.Input{Path: location, Lines: w.s.Flags.Bool("lines") && !location.IsURL()}
	for _, old := range w.draft.Config().Inputs {
		if source.NameOf(old.Path) == source.NameOf(location) && (old.Lines || !in.Lines) {
			in = old // with its source and its layout
		}
	}
	return w.try(in)
}

// locate makes a path absolute, so that it means the same in the config as it does here.
func locate(answer string) (config.Location, error) {
	if config.Location(answer).IsURL() {
		return config.Location(answer), nil
	}
	path, err := filepath.Abs(config.ExpandHome(answer))
	if err != nil || exists(path) {
		return config.Location(path), err
	}
	// It may have wildcards, but the name of the directory that it starts from has none.
	start, _ := os.Getwd()
	if strings.HasPrefix(answer, "~") {
		start, _ = os.UserHomeDir()
	}
	rest, isInside := strings.CutPrefix(path, start+string(filepath.Separator))
	if isInside && !filepath.IsAbs(answer) && strings.ContainsAny(rest, "*?[") {
		path = filepath.Join(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(start), rest)
	}
	return config.Location(path), nil
}

func isAddress(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text && !strings.ContainsAny(text, `/\*?`)
}

func (w *wizard) tryAddress(address string) (m mailbox, err error) {
	found := discover.Server{User: address}
	q := question{Question: prompt.Question{Label: "Server"}, flag: "server"}
	if !w.has("server") {
		w.screen.Say("Looking for the server…")
		found = w.finder.Find(w.s.Ctx, address)
		q.Default = "imaps://" + found.Host
		if found.StartTLS {
			q.Default = "imap://" + found.Host
		}
	}
	accept := func(server string) (err error) {
		m, err = w.try(config.Input{Path: config.Location(imap.Join(withScheme(server), found.User))})
		return err
	}
	defer func() {
		if err == nil {
			w.addresses = append(w.addresses, address)
		}
	}()
	switch {
	case w.has("server"):
	case discover.ProviderAt(found.Host, "").Name != "":
		err = accept(q.Default)
		return m, err
	case !found.Vouched && !w.asks:
		return m, fmt.Errorf("nothing that can be trusted names the server of %s; if it is %s, give --server %[2]s",
			address, q.Default)
	case !found.Vouched:
		q.intro = "This is only a guess. Check it, since your password goes there."
	}
	err = w.settle(q, func(server string) error {
		if server == "" {
			return backError{error: errAgain}
		}
		err := accept(server)
		if errors.Is(err, errAgain) {
			return backError{error: err}
		}
		return err
	})
	return m, err
}

func withScheme(server string) string {
	switch {
	case strings.Contains(server, "://"):
		return server
	case strings.HasSuffix(server, ":"+strconv.Itoa(discover.StartTLSPort)):
		return "imap://" + server
	}
	return "imaps://" + server
}

func (w *wizard) try(in config.Input) (mailbox, error) {
	if in.Path.IsURL() {
		return w.tryURL(in)
	}
	return w.tryFiles(in)
}

func (w *wizard) tryURL(in config.Input) (mailbox, error) {
	url := string(in.Path)
	scheme, _, _ := strings.Cut(strings.ToLower(url), "://")
	if scheme != "imap" && scheme != "imaps" {
		return mailbox{}, errors.New("the URL of a mailbox is written " + imap.URLForm)
	}
	folders, err := w.logIn(url)
	if err != nil {
		return mailbox{}, err
	}
	if err := source.Probe(w.s.Ctx, source.Input{Arg: url}, w.draft.Config()); err != nil {
		return mailbox{}, err
	}
	w.screen.Done("Opened %s", source.NameOf(in.Path))
	m := mailbox{Input: in}
	for _, name := range owner.SentAmong(folders) {
		m.sent = append(m.sent, config.Location(imap.Sibling(url, name)))
	}
	return m, nil
}

func (w *wizard) tryFiles(in config.Input) (mailbox, error) {
	err := sample.Check(w.s.Ctx, w.draft.Config(), in)
	// The reader's own errors say when a file looks like plain text.
	if err != nil && w.asks && strings.Contains(err.Error(), "--lines") {
		in.Lines, err = w.agrees("lines", "That is plain text. Is each line a message?", true)
		if err == nil {
			err = sample.Check(w.s.Ctx, w.draft.Config(), in)
		}
	}
	if err != nil {
		return mailbox{}, err
	}
	w.screen.Done("Opened %s", tilde(in.Path))
	m := mailbox{Input: in}
	for _, path := range in.Path.Expand() {
		for _, sent := range owner.SentBeside(path) {
			m.sent = append(m.sent, config.Location(sent))
		}
	}
	return m, nil
}

// lists reports whether the draft reads an input in that way, by its name or by a wildcard.
func (w *wizard) lists(in config.Input) bool {
	return slices.ContainsFunc(w.draft.Config().Inputs, func(old config.Input) bool {
		isSame := source.NameOf(old.Path) == source.NameOf(in.Path) || slices.Contains(old.Path.Expand(), string(in.Path))
		return isSame && old.Lines == in.Lines
	})
}

func (w *wizard) addInput(in config.Input) error {
	if w.lists(in) {
		return nil
	}
	type spelledOut struct {
		Path   config.Location `json:"path"`
		Source string          `json:"source,omitempty"`
		Layout string          `json:"layout,omitempty"`
		Lines  bool            `json:"lines,omitempty"`
	}
	whole := spelledOut{Path: in.Path, Source: in.Source, Layout: in.Layout, Lines: in.Lines}
	entry, err := jsonl.Marshal(whole)
	if whole == (spelledOut{Path: in.Path}) {
		entry, err = jsonl.Marshal(in.Path)
	}
	if err != nil {
		return err
	}
	return draft.Set(w.draft, "inputs", append(w.listAt("inputs"), entry))
}

// listAt returns the elements of a list in the draft, as they are written.
func (w *wizard) listAt(key string) (elements []json.RawMessage) {
	for _, element := range w.draft.Get(key).Array() {
		elements = append(elements, json.RawMessage(element.Raw))
	}
	return elements
}
