package calendar

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/emersion/go-ical"

	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

// A collection makes its own requests, because those of go-webdav do not fold lines
// and hide the status.

func (c *collection) read(ctx context.Context, name string) (document, error) {
	// A proxy that compresses also alters the ETag.
	reply, err := c.send(ctx, http.MethodGet, c.url.JoinPath(name), http.Header{"Accept-Encoding": {"identity"}}, nil)
	switch {
	case err != nil:
		return document{}, err
	case reply.Status == http.StatusNotFound || reply.Status == http.StatusGone:
		return document{}, nil
	case !reply.OK():
		return document{}, c.refusal(reply)
	case len(reply.Body) > 0 && !bytes.Contains(reply.Body, []byte("BEGIN:VCALENDAR")):
		return document{}, notCalDAV()
	}
	return document{text: string(reply.Body), version: etag(reply)}, nil
}

func notCalDAV() error {
	err := errors.New("the answer is not a calendar's, and may be a login page; check channels.caldav.url")
	return &triage.DeliveryError{Err: err, Permanent: true}
}

func etag(reply transport.Reply) string { return strings.TrimPrefix(reply.Header.Get("ETag"), "W/") }

// onlyIf returns the header by which the server refuses to touch anything but old.
func onlyIf(old document) http.Header {
	switch {
	case !old.exists():
		return http.Header{"If-None-Match": {"*"}}
	case old.version != "":
		return http.Header{"If-Match": {old.version}}
	}
	return http.Header{}
}

func (c *collection) write(ctx context.Context, name string, old document, data []byte) (string, error) {
	header := onlyIf(old)
	header.Set("Content-Type", ical.MIMEType+"; charset=utf-8")
	reply, err := c.send(ctx, http.MethodPut, c.url.JoinPath(name), header, data)
	// The second is how older Nextcloud says it.
	uidTaken := bytes.Contains(reply.Body, []byte("no-uid-conflict")) || bytes.Contains(reply.Body, []byte("uid already exists"))
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusPreconditionFailed:
		return "", errChanged
	case uidTaken && !reply.OK():
		return "", errUIDTaken
	case !reply.OK():
		return "", c.refusal(reply)
	case etag(reply) != "" && reply.Status != http.StatusOK:
		return etag(reply), nil
	}
	// A server that alters what it is given sends no ETag, and a 200 may be any web page.
	stored, err := c.read(ctx, name)
	if err == nil && !stored.exists() && reply.Status == http.StatusOK {
		return "", notCalDAV()
	}
	return stored.version, err
}

func (c *collection) remove(ctx context.Context, name string, old document) error {
	reply, err := c.send(ctx, http.MethodDelete, c.url.JoinPath(name), onlyIf(old), nil)
	switch {
	case err != nil:
		return err
	case reply.Status == http.StatusPreconditionFailed:
		return errChanged
	case !reply.OK() && reply.Status != http.StatusNotFound:
		return c.refusal(reply)
	}
	return nil
}

const uidQuery = `<?xml version="1.0" encoding="utf-8"?>
<calendar-query xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:">
<d:prop><calendar-data/></d:prop>
<filter><comp-filter name="VCALENDAR"><comp-filter name="VEVENT"><prop-filter name="UID">
<text-match collation="i;octet">%s</text-match>
</prop-filter></comp-filter></comp-filter></filter>
</calendar-query>`

// hasUID takes a server that cannot search for one that has no such event. Most
// would still refuse a second.
func (c *collection) hasUID(ctx context.Context, uid string) (bool, error) {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(uid)) // a buffer takes all
	header := http.Header{"Depth": {"1"}, "Content-Type": {"application/xml; charset=utf-8"}}
	reply, err := c.send(ctx, "REPORT", c.url, header, fmt.Appendf(nil, uidQuery, &escaped))
	var found struct {
		Documents []string `xml:"response>propstat>prop>calendar-data"`
	}
	_ = xml.Unmarshal(reply.Body, &found) // any other answer has no documents
	return slices.ContainsFunc(found.Documents, func(text string) bool { return namesUID(text, uid) }), err
}
