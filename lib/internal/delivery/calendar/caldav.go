package calendar

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-webdav/caldav"

	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

// A collection is one calendar on a CalDAV server.
type collection struct {
	transport.Service
	url   *url.URL // without credentials; the path ends in a slash
	login login
}

func newCalDAV(c config.CalDAV) (Destination, error) {
	if c.URL == "" {
		return Destination{}, errors.New("channels.caldav.url is missing; " +
			`give the address of one calendar, such as "https://dav.example.org/alice/personal/"`)
	}
	u, err := transport.ParseURL(c.URL)
	if err != nil {
		return Destination{}, fmt.Errorf("channels.caldav.url: %w", err)
	}
	who, err := newLogin(c, u)
	if err != nil {
		return Destination{}, err
	}
	u.User = nil
	dav := &collection{url: u.JoinPath("/"), login: who}
	return Destination{
		Name:       "caldav",
		Target:     u.Host + dav.url.Path,
		Where:      u.Host,
		Remote:     true,
		Idempotent: true,
		Calendar:   editor{folder: dav},
		Probe:      dav.probe,
	}, nil
}

// send asks again if the login is refused and there is another to try. A token may die
// before its time, and only asking for the next shows whether it was revoked.
func (c *collection) send(
	ctx context.Context, method string, u *url.URL, header http.Header, body []byte,
) (transport.Reply, error) {
	sendAs := func(authorization string) (transport.Reply, error) {
		all := http.Header{}
		maps.Copy(all, header)
		if authorization != "" {
			all.Set("Authorization", authorization)
		}
		return c.Do(ctx, method, u, all, body)
	}
	first, err := c.login.header(ctx, "")
	if err != nil {
		return transport.Reply{}, withoutLogin(err)
	}
	reply, err := sendAs(first)
	if err != nil || reply.Status != http.StatusUnauthorized {
		return reply, err
	}
	second, err := c.login.header(ctx, first)
	if err != nil {
		return transport.Reply{}, withoutLogin(err)
	}
	if second == first {
		return reply, nil
	}
	return sendAs(second)
}

// withoutLogin is permanent but for an outage, so that nobody is asked for a passphrase again and again.
func withoutLogin(err error) error {
	return &triage.DeliveryError{Err: err, Permanent: !errors.Is(err, oauth.ErrUnavailable)}
}

func (c *collection) refusal(r transport.Reply) error {
	if r.Status == http.StatusUnauthorized {
		return c.Refusal(r, "", c.login.remedy())
	}
	remedy := "check that channels.caldav.url is a calendar that this user may write to"
	if _, byToken := c.login.(tokenLogin); byToken && r.Status == http.StatusForbidden {
		// The login may date from before the calendar was set up, and so lack its scope.
		remedy += ", and that the client may use CalDAV; then " + c.login.remedy()
	}
	return c.Refusal(r, "", remedy)
}

// probe checks that the address is a calendar, and otherwise lists the user's.
func (c *collection) probe(ctx context.Context) error {
	last := &davTransport{collection: c}
	client, err := caldav.NewClient(last, c.url.String())
	if err != nil {
		return err
	}
	found, err := client.FindCalendar(ctx, c.url.Path)
	if err == nil && found != nil && isCalendar(last.reply.Body) {
		if !takesEvents(*found) {
			return errors.New("this calendar takes no events; set channels.caldav.url to another")
		}
		return nil
	}
	failure := cmp.Or(last.failure, errors.New("channels.caldav.url is not a calendar; give the address of one"))
	unanswered := last.reply.Status == 0
	if unanswered || last.reply.Status == http.StatusUnauthorized {
		return failure // asking for a list would fail in the same way
	}
	if paths := c.discover(ctx); len(paths) > 0 {
		return fmt.Errorf("%w (the server has %s)", failure, c.Scrub(strings.Join(paths, ", ")))
	}
	return failure
}

// discover asks the server for the paths of the user's calendars.
func (c *collection) discover(ctx context.Context) (paths []string) {
	for _, start := range []string{c.url.Path, "/"} {
		address := c.url.ResolveReference(&url.URL{Path: start})
		client, err := caldav.NewClient(&davTransport{collection: c}, address.String())
		if err != nil {
			continue
		}
		principal, err := client.FindCurrentUserPrincipal(ctx)
		if err != nil {
			continue
		}
		home, err := client.FindCalendarHomeSet(ctx, principal)
		if err != nil {
			continue
		}
		calendars, _ := client.FindCalendars(ctx, home)
		for _, found := range calendars {
			if takesEvents(found) {
				paths = append(paths, found.Path)
			}
		}
		break
	}
	return paths
}

// isCalendar reads the resource type in a PROPFIND's answer. FindCalendar does
// not, and takes any collection for a calendar.
func isCalendar(answer []byte) bool {
	var found struct {
		Calendar *struct{} `xml:"response>propstat>prop>resourcetype>calendar"`
	}
	return xml.Unmarshal(answer, &found) == nil && found.Calendar != nil
}

func takesEvents(c caldav.Calendar) bool {
	return len(c.SupportedComponentSet) == 0 || slices.Contains(c.SupportedComponentSet, ical.CompEvent)
}

// A davTransport carries go-webdav's requests, and keeps the outcome of the
// last, which that package's errors do not show.
type davTransport struct {
	collection *collection
	reply      transport.Reply
	failure    error
}

func (t *davTransport) Do(req *http.Request) (*http.Response, error) {
	var body bytes.Buffer
	if req.Body != nil {
		defer req.Body.Close()
		if _, err := body.ReadFrom(req.Body); err != nil {
			return nil, err
		}
	}
	reply, err := t.collection.send(req.Context(), req.Method, req.URL, req.Header, body.Bytes())
	if err == nil && !reply.OK() {
		err = t.collection.refusal(reply)
	}
	t.reply = reply
	t.failure = err
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: reply.Status,
		Header:     reply.Header,
		Body:       io.NopCloser(bytes.NewReader(reply.Body)),
		Request:    req,
	}, nil
}
