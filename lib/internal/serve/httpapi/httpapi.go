// Package httpapi serves typed questions over HTTP, with the routes, errors and
// headers of Grok Judge Bridge, which are those of TypeSafe's System One.
package httpapi

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/judge/judge/lib/internal/llm/budget"
	"github.com/judge/judge/lib/internal/llm/questions"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/randomid"
	"github.com/judge/judge/lib/internal/serve/webserver"
	"github.com/judge/judge/lib/question"
)

//go:embed openapi.json
var openAPI []byte

// Options set up the server.
type Options struct {
	Service *questions.Service
	// Key, if set, is the bearer token that requests must carry. Without one,
	// they must be addressed to a loopback name.
	Key string
	// Log hears of each batch that failed through no fault of its client.
	Log func(requestID string, err error)
}

type server struct {
	Options
	batches *batches
}

// Serve answers on l until ctx ends, and then finishes the batches in flight.
func Serve(ctx context.Context, l net.Listener, o Options) error {
	s := &server{Options: o, batches: newBatches(o.Service)}
	err := webserver.Serve(ctx, l, webserver.WithHealthz(s, func() bool { return o.Service.Status().Problem == "" }))
	s.batches.running.Wait()
	return err
}

// A call is one request and its response.
type call struct {
	w  http.ResponseWriter
	r  *http.Request
	id string
}

type route struct {
	method string
	open   bool // needs no key
	handle func(call) error
}

func (s *server) route(path string) route {
	switch path {
	case "/v1/systemone", "/v1/decisions":
		return route{method: http.MethodPost, handle: s.evaluate}
	case "/v1/models":
		return route{method: http.MethodGet, handle: s.models}
	case "/health":
		return route{method: http.MethodGet, open: true, handle: s.health}
	case "/openapi.json":
		return route{method: http.MethodGet, open: true, handle: describe}
	}
	return route{}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call{w: w, r: r, id: randomid.Request()}
	w.Header().Set("X-Request-Id", c.id)
	w.Header().Set("X-Typesafe-Request-Id", c.id)
	route := s.route(r.URL.Path)
	err := s.admit(c, route)
	if err == nil {
		err = route.handle(c)
	}
	if err != nil {
		s.refuse(c, err)
	}
}

// admit keeps out whoever lacks the key, and web pages.
func (s *server) admit(c call, route route) error {
	switch {
	case s.Key == "" && !webserver.ToLoopback(c.r):
		return problem(forbidden, "with no key set, requests must be addressed to 127.0.0.1 or localhost")
	case webserver.FromPage(c.r):
		return problem(forbidden, "requests from web pages are not accepted")
	case route.handle == nil:
		return problem(notFound,
			"no such route; questions go to POST /v1/systemone, and a client's base URL has no /v1")
	case c.r.Method != route.method:
		c.w.Header().Set("Allow", route.method)
		return problem(wrongMethod, "this route takes "+route.method)
	case s.Key != "" && !route.open && !webserver.HasToken(c.r, s.Key):
		c.w.Header().Set("WWW-Authenticate", "Bearer")
		return problem(unauthorized, "send the server's key as Authorization: Bearer KEY")
	}
	return nil
}

func (s *server) evaluate(c call) error {
	project := c.r.Header.Get("X-Project-Id")
	if len(c.r.Header.Values("X-Project-Id")) > 0 && !isProjectID(project) {
		return problem(badProject, "X-Project-Id must be 1 to 128 letters, digits or _.:-")
	}
	// A page can post a form or plain text without the browser asking first.
	if kind, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); kind != "application/json" {
		return problem(badMediaType, "send the request with Content-Type: application/json; images are not supported")
	}
	body, err := readBody(c.r)
	if err != nil {
		return err
	}
	retries := c.r.Header.Get("X-Typesafe-Retry-Count")
	isRetry := retries != "" && retries != "0"
	response, err := s.batches.answer(c.r.Context(), project, body, isRetry)
	if err != nil {
		return err
	}
	response = jsonl.AppendWith(nil, response, "request_id", jsonl.AppendString(nil, c.id))
	if project != "" {
		response = jsonl.AppendWith(nil, response, "project_id", jsonl.AppendString(nil, project))
	}
	return reply(c, http.StatusOK, json.RawMessage(response))
}

func isProjectID(s string) bool {
	const longest = 128
	const characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:-"
	return s != "" && len(s) <= longest && strings.Trim(s, characters) == ""
}

func describe(c call) error { return reply(c, http.StatusOK, json.RawMessage(openAPI)) }

func (s *server) models(c call) error {
	type card struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		ReleaseDate string `json:"release_date"`
	}
	const bridgeRelease = "2026-10-16" // when these two names appeared
	about := "An alias for this server's backend, " + s.Service.Status().Backend +
		". Its probabilities are uncalibrated estimates."
	return reply(c, http.StatusOK, struct {
		Models []card `json:"models"`
	}{Models: []card{
		{Name: "grok-bot", Description: about, ReleaseDate: bridgeRelease},
		{Name: "jev-latest", Description: about, ReleaseDate: bridgeRelease},
	}})
}

func (s *server) health(c call) error {
	status := s.Service.Status()
	return reply(c, http.StatusOK, struct {
		Status      string         `json:"status"`
		Backend     string         `json:"backend"`
		SharedBot   bool           `json:"shared_bot"`
		ModelBudget *budget.Budget `json:"model_budget,omitempty"`
	}{Status: "ok", Backend: status.Backend, SharedBot: status.BotStatus != nil, ModelBudget: status.ModelBudget})
}

func reply[T any](c call, status int, body T) error {
	text, err := jsonl.Marshal(body)
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("X-Content-Type-Options", "nosniff")
	c.w.WriteHeader(status)
	_, _ = c.w.Write(append(text, '\n')) // the client may have left
	return nil
}

// maxWindow is the most memory that a zstd frame may ask for: the limit that
// HTTP sets for that encoding.
const maxWindow = 8 << 20

// readBody returns the request's decoded body. The limit holds both before and
// after decoding.
func readBody(r *http.Request) ([]byte, error) {
	body, err := readLimited(r.Body)
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(strings.TrimSpace(r.Header.Get("Content-Encoding"))) {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		decoder, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, undecodable()
		}
		return readLimited(decoder)
	case "zstd":
		decoder, err := zstd.NewReader(
			bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		return readLimited(decoder)
	}
	return nil, problem(badEncoding, "Content-Encoding must be identity, gzip or zstd")
}

func readLimited(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, question.MaxBytes+1))
	switch {
	case len(body) > question.MaxBytes || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		message := fmt.Sprintf("the request is over the limit of %d bytes; shorten the state", question.MaxBytes)
		return nil, problem(questions.TooLarge, message)
	case err != nil:
		return nil, undecodable()
	}
	return body, nil
}

func undecodable() error {
	return problem(questions.InvalidJSON, "the body is cut short, or is not what Content-Encoding says")
}
