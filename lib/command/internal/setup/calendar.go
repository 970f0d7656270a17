package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/judge/judge/lib/command/internal/prompt"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/calendar"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/setup/draft"
)

func (w *wizard) chooseCalendar() error {
	if !w.has("calendar") && (w.draft.Locked || !w.asks) {
		return nil
	}
	w.screen.Heading("Calendar")
	old := w.draft.Config().Channels.Calendar
	q := question{
		Question: prompt.Question{Label: "Calendar", Default: none},
		flag:     "calendar",
		intro: "Appointments and invitations can go on your calendar. " +
			"Give its CalDAV address, google, or the path of a directory for .ics files.",
	}
	if old != "" && old != none {
		q.Default = keep
	}
	return w.settle(q, func(answer string) error {
		switch {
		case answer == keep:
			return nil
		case answer == none:
			w.screen.Done("No calendar.")
			return w.draft.Delete("channels.calendar")
		case answer == google:
			return w.tryGoogleCalendar()
		case strings.Contains(answer, "://"):
			return w.tryCalDAV(answer)
		case !strings.ContainsAny(answer, `/\`) && !w.has("calendar") && !exists(answer): // such as "yes"
			return errors.New("give an address from https://, google, a path such as ~/calendars/judge, or none")
		}
		dir, err := filepath.Abs(config.ExpandHome(answer))
		if err != nil {
			return err
		}
		if err := w.update("channels.ics.dir", string(w.draft.Config().Channels.ICS.Dir), dir); err != nil {
			return err
		}
		return w.tryCalendar("ics")
	})
}

func (w *wizard) tryCalendar(kind string) error {
	if err := draft.Set(w.draft, "channels.calendar", kind); err != nil {
		return err
	}
	destination, err := calendar.New(w.draft.Config().Channels)
	if err == nil {
		err = destination.Probe(w.s.Ctx)
	}
	if err != nil {
		return fmt.Errorf("calendar: %w", err)
	}
	w.screen.Done("Events go to %s", tilde(destination.Where))
	return nil
}

// setCalDAV starts afresh for another calendar, so that no login goes to a server that it was not meant for.
func (w *wizard) setCalDAV(address string) error {
	if w.draft.Config().Channels.CalDAV.URL == address {
		return nil
	}
	return draft.Set(w.draft, "channels.caldav", map[string]string{"url": address})
}

func (w *wizard) tryCalDAV(answer string) error {
	address, err := transport.ParseURL(answer)
	if err != nil {
		return fmt.Errorf("calendar: %w", err)
	}
	inAddress := address.User
	address.User = nil // a password belongs in a file of its own
	if err := w.setCalDAV(address.String()); err != nil {
		return err
	}
	old := w.draft.Config().Channels.CalDAV
	q := question{Question: prompt.Question{Label: "User", Default: cmp.Or(inAddress.Username(), old.User)}, flag: "calendar-user"}
	user, err := w.answer(&q)
	if err != nil {
		return err
	}
	if user == "" {
		return w.tryCalendar("caldav")
	}
	if err := w.update("channels.caldav.user", old.User, user); err != nil {
		return err
	}
	q = question{Question: prompt.Question{Label: "Password", Hidden: true}, flag: "calendar-password-file"}
	password, err := w.answer(&q)
	if err != nil {
		return err
	}
	passwordInAddress, _ := inAddress.Password()
	password = cmp.Or(password, passwordInAddress)
	switch {
	case password != "":
		err = w.setSecret("channels.caldav.password", old.Password, "caldav-password", password)
	case !old.Password.IsSet():
		err = errors.New("calendar: the password is missing; type it, or give --calendar-password-file FILE")
	}
	if err != nil {
		return err
	}
	return w.tryCalendar("caldav")
}

// tryGoogleCalendar uses the main calendar of an account, whose id is the account's address.
func (w *wizard) tryGoogleCalendar() error {
	q := question{Question: prompt.Question{Label: "Google account"}, flag: "calendar-user"}
	me := w.draft.Config().Me
	if i := slices.IndexFunc(me, isAddress); i >= 0 {
		q.Default = me[i]
	}
	id, err := w.answer(&q)
	if err != nil {
		return err
	}
	if !isAddress(id) {
		return errors.New("calendar: give the address of the Google account, as with --calendar-user")
	}
	return w.authorize(google, func() error {
		err := cmp.Or(
			w.setCalDAV("https://apidata.googleusercontent.com/caldav/v2/"+url.PathEscape(id)+"/events"),
			draft.Set(w.draft, "channels.caldav.oauth", google),
		)
		if err != nil {
			return err
		}
		if err := w.tryCalendar("caldav"); err != nil {
			// A login that was made for mail alone is refused here.
			return missingError{error: err}
		}
		return nil
	})
}
