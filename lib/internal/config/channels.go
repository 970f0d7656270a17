package config

import "github.com/judge/judge/lib/internal/plumbing/clock"

// Channels says where notifications and events go.
type Channels struct {
	Notifier List     `json:"notifier"`
	Telegram Telegram `json:"telegram"`
	Ntfy     Ntfy     `json:"ntfy"`
	Slack    Hook     `json:"slack"`
	Discord  Hook     `json:"discord"`
	Webhook  Hook     `json:"webhook"`
	Exec     Exec     `json:"exec"`

	Calendar     string `json:"calendar"`
	ICS          ICS    `json:"ics"`
	CalDAV       CalDAV `json:"caldav"`
	CalendarExec Exec   `json:"calendar_exec"`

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
}

// Ntfy is a topic's address.
type Ntfy struct {
	URL   Secret `json:"url"`
	Token Secret `json:"token"`
}

// A Hook is an address that takes a POST. The address is the credential.
type Hook struct {
	URL Secret `json:"url"`
}

// Exec is a program and its arguments.
type Exec struct {
	Command Command `json:"command"`
}

// ICS is a directory with one file for each event.
type ICS struct {
	Dir Path `json:"dir"`
}

// CalDAV is a calendar collection and its login.
type CalDAV struct {
	URL      string `json:"url"`
	User     string `json:"user"`
	Password Secret `json:"password"`
}
