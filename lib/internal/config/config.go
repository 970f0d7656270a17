// Package config holds the settings file as plain structs, and reads JSON
// documents that people write by hand.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/triage"
)

// Config is the whole settings file. Every key is optional.
//
// Keep its methods small, and make the rest functions. The help texts are templates,
// for whose sake the linker keeps every exported method of a type that is reflected
// on, in each program, whether or not that program calls it.
type Config struct {
	// File is where the settings came from; empty when there is no file.
	File string `json:"-"`

	DBPath   Path   `json:"db_path"`
	Timezone string `json:"timezone"`

	// Preset is a built-in name or a file; see LoadPreset.
	Preset     string  `json:"preset"`
	Weights    Path    `json:"weights"`
	Threshold  float64 `json:"threshold"`
	Encoder    *bool   `json:"encoder"` // nil is true
	OnlyUnsure bool    `json:"only_unsure"`
	Sources    List    `json:"sources"`
	Me         List    `json:"me"`
	VIP        List    `json:"vip"`
	Rules      []Rule  `json:"rules"`
	Backend            // for triage alone

	// ResolveOn is nil when unset, since an empty list means "nothing".
	ResolveOn     []Closer   `json:"resolve_on"`
	ReviewLapse   clock.Span `json:"review_lapse"`
	NotifiedLapse clock.Span `json:"notified_lapse"`
	Channels      Channels   `json:"channels"`
	IMAP          IMAP       `json:"imap"`
	Inputs        []Input    `json:"inputs"`
	// OAuth has the logins that mailboxes and the calendar may name.
	OAuth  map[string]OAuth `json:"oauth"`
	Server Server           `json:"server"`
	// HeartbeatURL is called while all is well.
	HeartbeatURL Secret `json:"heartbeat_url"`
	// KeepHeaders names more of a mail's headers to keep in its record.
	KeepHeaders List `json:"keep_headers"`
	// Layouts describe the JSON of more tools; see LayoutSet.
	Layouts []layout.Layout `json:"layouts"`

	Policy Path    `json:"policy"`
	Grok   Backend `json:"grok"`
}

// A Rule is a pipeline.Rule.
type Rule struct {
	Source    string            `json:"source"`
	From      string            `json:"from"`
	To        string            `json:"to"`
	Cc        string            `json:"cc"`
	Subject   string            `json:"subject"`
	Text      string            `json:"text"`
	InReplyTo string            `json:"in_reply_to"`
	Link      string            `json:"link"`
	Headers   map[string]string `json:"headers"`
	Fields    map[string]string `json:"fields"`
	Category  string            `json:"category"`
	Priority  triage.Priority   `json:"priority"`
}

// Load reads the file that flag names, else the one that the environment
// names, else the one in the user's config directory, if it is there.
func Load(flag string) (Config, error) {
	path, isNamed := Locate(flag)
	if path == "" {
		return Config{}, nil
	}
	doc, err := ReadJSON(path)
	if !isNamed && errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	var c Config
	if err == nil {
		c, err = Parse(doc, path)
	}
	if err != nil {
		return Config{}, fmt.Errorf("config: %w", err)
	}
	return c, nil
}

// Locate returns the file that Load reads, and whether the user has named it.
func Locate(flag string) (path string, isNamed bool) {
	named := cmp.Or(flag, os.Getenv("JUDGE_CONFIG"), os.Getenv("MCP_JUDGE_CONFIG"))
	return cmp.Or(ExpandHome(named), DefaultFile()), named != ""
}

// Parse returns the settings in the valid JSON of a file.
func Parse(doc []byte, file string) (Config, error) {
	c := Config{File: file}
	if err := Decode(doc, file, &c); err != nil {
		return Config{}, err
	}
	if err := c.linkLogins(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

// DefaultFile returns the one that is read when none is named, or "" if the user has no home.
func DefaultFile() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "judge", "config.json")
}

// Closers returns what may close an item by itself.
func (c Config) Closers() []triage.Closer {
	if c.ResolveOn == nil {
		return triage.AutomaticClosers()
	}
	closers := []triage.Closer{}
	for _, closer := range c.ResolveOn {
		closers = append(closers, triage.Closer(closer))
	}
	return closers
}

// StatePath returns the state file: flag, else JUDGE_DB, else db_path, else
// the user's own.
func (c Config) StatePath(flag string) (string, error) {
	if path := cmp.Or(flag, os.Getenv("JUDGE_DB"), string(c.DBPath)); path != "" {
		return ExpandHome(path), nil
	}
	dir := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no place for the state file (%w); pass --db or set JUDGE_DB", err)
		}
		dir = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(dir, "judge", "judge.db"), nil
}

// Channels says where notifications and events go.
type Channels struct {
	Notifier List     `json:"notifier"`
	Telegram Telegram `json:"telegram"`
	Ntfy     Ntfy     `json:"ntfy"`
	Slack    Hook     `json:"slack"`
	Discord  Hook     `json:"discord"`
	Webhook  Hook     `json:"webhook"`
	Exec     Exec     `json:"exec"`

	Calendar     string       `json:"calendar"`
	ICS          ICS          `json:"ics"`
	CalDAV       CalDAV       `json:"caldav"`
	CalendarExec CalendarExec `json:"calendar_exec"`

	// Burst is nil when unset, since 0 means "digests only".
	Burst      *int         `json:"burst"`
	QuietHours clock.Window `json:"quiet_hours"`
	Urgent     List         `json:"urgent"`
	// RetryFor bounds how long one run keeps trying a failing destination.
	RetryFor *clock.Span `json:"retry_for"`
}

// Telegram is a bot and the chat that it writes to.
type Telegram struct {
	Token   Secret `json:"token"`
	ChatID  string `json:"chat_id"`
	BaseURL string `json:"base_url"`
	// Buttons is off unless set, since a bot can have only one reader of its updates.
	Buttons bool `json:"buttons"`
}

// Ntfy is a topic's address.
type Ntfy struct {
	URL     Secret `json:"url"`
	Token   Secret `json:"token"`
	Buttons bool   `json:"buttons"`
	// ReplyTopic takes the presses, on the same server. By default it follows from the topic.
	ReplyTopic Secret `json:"reply_topic"`
}

// A Hook is an address that takes a POST. The address is the credential.
type Hook struct {
	URL Secret `json:"url"`
}

// Exec is a program and its arguments.
type Exec struct {
	Command Command `json:"command"`
}

// CalendarExec is a program that keeps a calendar.
type CalendarExec struct {
	Command Command `json:"command"`
	// Changes says that it takes whole events, and their moves and cancellations.
	Changes bool `json:"changes"`
}

// ICS is a directory with one file for each event.
type ICS struct {
	Dir Path `json:"dir"`
}
