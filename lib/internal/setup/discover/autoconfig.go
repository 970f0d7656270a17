package discover

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/html/charset"
)

// A clientConfig is the file from which Thunderbird and others set up an account.
type clientConfig struct {
	Servers []incomingServer `xml:"emailProvider>incomingServer"`
}

type incomingServer struct {
	Type   string `xml:"type,attr"`
	Host   string `xml:"hostname"`
	Port   int    `xml:"port"`
	Socket string `xml:"socketType"`
	User   string `xml:"username"`
}

// autoconfig reads the file in a directory of a host. It comes over HTTPS from the
// address's own domain, which thereby vouches for the server.
func (f Finder) autoconfig(ctx context.Context, address, host, dir string) Server {
	where := url.URL{
		Scheme: "https", Host: host, Path: dir + "/config-v1.1.xml",
		RawQuery: url.Values{"emailaddress": {address}}.Encode(),
	}
	file, err := f.fetch(ctx, where.String())
	if err != nil {
		return Server{}
	}
	return cmp.Or(file.server(address, "SSL"), file.server(address, "STARTTLS"))
}

func (f Finder) fetch(ctx context.Context, address string) (file clientConfig, err error) {
	const maxFile = 1 << 20
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return file, err
	}
	client := http.Client{Transport: f.Web, CheckRedirect: stayOnHTTPS}
	resp, err := client.Do(req)
	if err != nil {
		return file, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return file, errors.New(resp.Status)
	}
	decoder := xml.NewDecoder(io.LimitReader(resp.Body, maxFile))
	decoder.CharsetReader = charset.NewReaderLabel
	err = decoder.Decode(&file)
	return file, err
}

func stayOnHTTPS(req *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if req.URL.Scheme != "https" || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// server returns the first IMAP server with this kind of socket.
func (c clientConfig) server(address, socket string) Server {
	local, domain, _ := strings.Cut(address, "@")
	placeholders := strings.NewReplacer("%EMAILADDRESS%", address, "%EMAILLOCALPART%", local, "%EMAILDOMAIN%", domain)
	fill := func(text string) string { return placeholders.Replace(strings.TrimSpace(text)) }
	for _, in := range c.Servers {
		host := plainHost(fill(in.Host))
		if in.Type != "imap" || host == "" || !strings.EqualFold(fill(in.Socket), socket) {
			continue
		}
		server := serverAt(host, in.Port, socket == "STARTTLS")
		server.User = fill(in.User)
		server.Vouched = true
		return server
	}
	return Server{}
}
