package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/model"
)

func TestFailure(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   model.Code
		says   string
	}{
		{400, `{"error":{"code":400,"type":"exceed_context_size_error","message":"secret"}}`, model.TooLarge, "(exceed_context_size_error)"},
		{400, `{"code":"Client specified an invalid argument","error":"Incorrect API key provided: secret"}`, model.Denied, "key is wrong"},
		{400, `{"error":{"message":"Use 'max_completion_tokens' instead. secret"}}`, model.Rejected, "token_field"},
		{400, `{"error":{"code":"sk-secret-1"}}`, model.Rejected, "answered 400:"},
		{400, `{"error":{"code":"content_filter","message":"secret"}}`, model.Rejected, "content filter"},
		{400, `{"error":{"message":"Missing header X-Team. secret"}}`, model.Rejected, "wants a header"},
		{400, `{"error":{"message":"response_format is not supported. secret"}}`, model.Rejected, "JSON-schema"},
		{400, `{"error":{"message":"secret"}}`, model.Rejected, "rejects the request; see the server's own words"},
		{404, `404 page not found`, model.Denied, "base URL"},
		{307, ``, model.Denied, "redirects"},
		{500, `{"error":{"message":"Failed to parse input: secret credit balance"}}`, model.Unavailable, "500"},
		{529, `{"error":{"type":"overloaded_error"}}`, model.Unavailable, "overloaded"},
	} {
		err := Failure(model.Request{}, c.status, nil, []byte(c.body))
		if model.CodeOf(err) != c.want || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%d %s: got %s, %v", c.status, c.body, model.CodeOf(err), err)
		}
	}
}

func TestAQuotedInputIsNoDiagnosis(t *testing.T) {
	for input, want := range map[string]model.Code{"Your Credit Balance is low": model.Rejected, "Hello": model.Denied} {
		err := Failure(model.Request{Input: input}, 400, nil, []byte(`{"error":"Your Credit Balance is low"}`))
		if model.CodeOf(err) != want {
			t.Errorf("%s: got %s, want %s", input, model.CodeOf(err), want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for value, want := range map[string]time.Duration{"": 0, "-1": 0, "NaN": 0, "1800": 30 * time.Minute, "1e99": 24 * time.Hour, inAnHour: time.Hour} {
		failure, _ := errors.AsType[*model.Error](Failure(model.Request{}, 429, http.Header{"Retry-After": {value}}, nil))
		if failure.RetryAfter.Round(30*time.Minute) != want {
			t.Errorf("%q: got %v, want %v", value, failure.RetryAfter, want)
		}
	}
}

func TestClientFollowsNoRedirect(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	defer server.Close()
	res, err := Client().Get(server.URL)
	if err != nil || res.StatusCode != http.StatusTemporaryRedirect {
		t.Fatal(res, err)
	}
	res.Body.Close()
}
