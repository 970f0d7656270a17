package setup

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/notify"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/delivery/wording"
	"github.com/judge/judge/lib/internal/setup/draft"
)

const (
	publicNtfy = "https://ntfy.sh"
	topicFile  = "ntfy-topic"
	buttonsKey = "channels.ntfy.buttons"
)

func (w *wizard) choosePhone() error {
	old := w.draft.Config().Channels
	if !w.has("ntfy") && len(old.Notifier) > 0 && (w.draft.Locked || !w.asks) {
		return nil
	}
	if w.draft.Locked && !w.has("ntfy") {
		return draft.ErrLocked
	}
	w.screen.Heading("Phone")
	q := question{
		Question: prompt.Question{Label: "ntfy server", Default: publicNtfy},
		flag:     "ntfy",
		intro: "Pushes come by ntfy, a free app for Android and iOS. Its server sees who wrote and their first lines. " +
			"You may name a server or a topic of your own, or none.",
	}
	if len(old.Notifier) > 0 {
		q.Default = keep
		q.intro += " The config has " + strings.Join(old.Notifier, ", ") + "."
	}
	return w.settle(q, func(answer string) error {
		switch {
		case answer == keep && len(old.Notifier) > 0:
			return nil
		case answer == none:
			w.screen.Done("No pushes. cron will mail you what needs you.")
			return w.setNotifiers("stdout")
		}
		return w.tryNtfy(answer)
	})
}

func (w *wizard) setNotifiers(names ...string) error {
	if slices.Equal(w.draft.Config().Channels.Notifier, names) {
		return nil
	}
	return draft.Set(w.draft, "channels.notifier", names)
}

func (w *wizard) tryNtfy(answer string) error {
	topic, err := transport.ParseURL(answer)
	if err != nil {
		return fmt.Errorf("ntfy: %w", err)
	}
	topic.Path = strings.TrimRight(topic.Path, "/")
	isOurs := topic.Path == ""
	if isOurs {
		topic = w.topicOn(topic)
	}
	if err := w.setTopic(topic); err != nil {
		return err
	}
	if w.draft.Locked { // it was set up and tested before
		return nil
	}
	// Buttons are off for the test, so that a fault of theirs is not taken for the topic's.
	if err := draft.Set(w.draft, buttonsKey, false); err != nil {
		return err
	}
	if err := inTurn(w.testWithToken, w.tryButtons); err != nil {
		return err
	}
	if isOurs {
		// The phone may be subscribed from now on, so another try after a failure must find the same topic.
		w.draft.Spare(string(w.draft.Config().Channels.Ntfy.URL.File))
	}
	return w.subscribe(topic, isOurs)
}

// topicOn returns the user's topic on a server: the config's, one that an earlier try made, or a new one.
func (w *wizard) topicOn(server *url.URL) *url.URL {
	earlier := config.Secret{File: config.Path(w.draft.Beside(topicFile))}
	for _, kept := range []config.Secret{w.draft.Config().Channels.Ntfy.URL, earlier} {
		address, _ := secret.Value(w.s.Ctx, kept) // one that cannot be had is no address
		topic, err := transport.ParseURL(address)
		if err == nil && topic.Scheme == server.Scheme && topic.Host == server.Host {
			return topic
		}
	}
	return server.JoinPath(newTopic())
}

// newTopic returns a name with 125 random bits, in groups that can be typed on a phone.
func newTopic() string {
	const groups, size = 5, 5
	random := strings.ToLower(rand.Text())
	name := "judge"
	for i := range groups {
		name += "-" + random[i*size:(i+1)*size]
	}
	return name
}

func (w *wizard) setTopic(topic *url.URL) error {
	old := w.draft.Config().Channels
	kept, _ := secret.Value(w.s.Ctx, old.Ntfy.URL) // one that cannot be had is replaced
	before, err := transport.ParseURL(kept)
	isSame := err == nil && strings.TrimRight(before.String(), "/") == topic.String()
	if isSame && w.draft.Locked && slices.Contains(old.Notifier, "ntfy") {
		return nil
	}
	// A token goes only to the server that it was given for, and a reply topic with its own topic.
	switch {
	case err != nil || before.Host != topic.Host:
		err = w.draft.Delete("channels.ntfy")
	case !isSame:
		err = w.draft.Delete("channels.ntfy.reply_topic")
	}
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(old.Notifier, func(name string) bool { return name == "ntfy" || name == "stdout" })
	if err := w.setNotifiers(append(others, "ntfy")...); err != nil {
		return err
	}
	return w.setSecret("channels.ntfy.url", w.draft.Config().Channels.Ntfy.URL, topicFile, topic.String())
}

// tryButtons leaves them off where presses could not be collected, since every run would then fail.
func (w *wizard) tryButtons() error {
	err := w.draft.Try(func() error {
		if err := draft.Set(w.draft, buttonsKey, true); err != nil {
			return err
		}
		channel, err := notify.New("ntfy", w.draft.Config().Channels)
		if err != nil {
			return err
		}
		return channel.Probe(w.s.Ctx)
	})
	if err != nil && !w.wasStopped(err) {
		w.screen.Warn("Pushes will have no buttons: %v. When that is mended, set %s to true.", err, buttonsKey)
		return nil
	}
	return err
}

// testWithToken asks for a token only if the server wants one.
func (w *wizard) testWithToken() error {
	if !w.has("ntfy-token-file") {
		err := w.test()
		if !wantsToken(err) {
			return err
		}
		if !w.asks {
			return fmt.Errorf("%w (give it with --ntfy-token-file)", err)
		}
	}
	q := question{
		Question: prompt.Question{Label: "Access token", Hidden: true},
		flag:     "ntfy-token-file",
		intro:    "This server wants a token that may write to the topic. Enter alone goes back.",
	}
	return w.settle(q, func(token string) error {
		if token == "" {
			return backError{error: errAgain}
		}
		err := w.setSecret("channels.ntfy.token", w.draft.Config().Channels.Ntfy.Token, "ntfy-token", token)
		if err == nil {
			err = w.test()
		}
		if err != nil && !wantsToken(err) {
			return backError{error: err}
		}
		return err
	})
}

// wantsToken goes by the remedy in a channel's error, which names the key to mend.
func wantsToken(err error) bool {
	return err != nil && strings.Contains(err.Error(), "channels.ntfy.token")
}

func (w *wizard) test() error {
	c := w.draft.Config()
	channel, err := notify.New("ntfy", c.Channels)
	if err != nil {
		return err
	}
	preset, err := config.LoadPreset(c, "")
	if err != nil {
		return err
	}
	if w.s.Flags.Bool("no-test") {
		err = channel.Probe(w.s.Ctx)
	} else {
		_, err = channel.Notifier.Notify(w.s.Ctx, wording.For(preset, w.s.Zone).Test(w.s.Now()))
	}
	if err != nil {
		return fmt.Errorf("ntfy: %w", err)
	}
	return nil
}

// subscribe shows the way to the topic. With its QR code, that just fits 24 rows.
func (w *wizard) subscribe(topic *url.URL, isOurs bool) error {
	shown := *topic
	shown.User = nil
	if !w.asks && !isOurs {
		w.screen.Done("ntfy takes pushes.")
		return nil
	}
	if !w.screen.Watched() {
		w.screen.Warn("Subscribe in the ntfy app to the topic in %s", w.draft.Config().Channels.Ntfy.URL.File)
		return nil
	}
	w.screen.QR(shown.String())
	w.screen.Say("Scan this, or subscribe in the ntfy app. Keep the topic to yourself:\n%s", &shown)
	for w.asks && !w.s.Flags.Bool("no-test") {
		arrived, err := w.screen.Confirm(w.s.Ctx, "A test is waiting there. Do you see it? (n sends another)", true)
		if err != nil || arrived {
			return err
		}
		if err := w.test(); err != nil {
			return err
		}
	}
	return nil
}
