package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLoginsAreLinked(t *testing.T) {
	dir := t.TempDir()
	c, err := Load(write(t, dir, "c.json", `{
		"imap": {"accounts": [{"user": "a", "oauth": "home"}, {"user": "b", "token_command": ["./token", "b"]}]},
		"channels": {"caldav": {"oauth": "home"}},
		"oauth": {"//": "mine", "home": {"provider": "google", "client_id": "id", "client_secret_command": ["pass", "g"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, login := range []Login{c.IMAP.Accounts[0].OAuth, c.Channels.CalDAV.OAuth} {
		client := login.Client
		if client.ClientID != "id" || !client.ClientSecret.IsCommand() || string(client.Tokens) != filepath.Join(dir, "oauth", "home.json") {
			t.Errorf("got %+v", login)
		}
	}
	if got := c.IMAP.Accounts[1].Token.Command; !slices.Equal(got, Command{filepath.Join(dir, "token"), "b"}) {
		t.Errorf("the command is %q", got)
	}
}

func TestFaultyLogins(t *testing.T) {
	for text, want := range map[string]string{
		`{"imap": {"accounts": {"oauth": "hom"}}, "oauth": {"home": {}}}`:          `did you mean "home"`,
		`{"imap": {"accounts": {"oauth": "../x"}}, "oauth": {"../x": {}}}`:         "cannot name a login",
		`{"channels": {"caldav": {"oauth": "home"}}}`:                              `channels.caldav: the config has no "oauth"`,
		`{"imap": {"accounts": {"password": "s3cret", "token": "s3cret"}}}`:        "keep only one",
		`{"imap": {"password": "s3cret", "password_command": ["echo", "s3cret"]}}`: "already given",
		`{"api_key_command": "echo s3cret"}`:                                       "must be an array",
	} {
		_, err := Load(write(t, t.TempDir(), "c.json", text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
