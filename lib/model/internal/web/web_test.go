package web

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/model"
)

// post sends an input to a server that gives this response, and returns the failure.
func post(t *testing.T, input string, status int, header http.Header, body string) *model.Error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "//", "//me:open-sesame@", 1) + "?code=query-value"
	endpoint := New(address, "sk-0123/456789abcdef", http.Header{}, http.Header{"x-gate": {"Bearer pin"}})
	_, err := Post(t.Context(), endpoint, model.Request{Input: input}, "")
	failure, _ := errors.AsType[*model.Error](err)
	return failure
}

func TestFailure(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   model.Code
		says   string
	}{
		{400, `{"error":{"code":400,"type":"exceed_context_size_error","message":"secret"}}`, model.TooLarge, "(exceed_context_size_error)"},
		{400, `{"code":"Client specified an invalid argument","error":"Incorrect API key provided: secret"}`, model.Denied, "key is wrong"},
		{400, `{"error":{"message":"Use 'max_completion_tokens' instead. secret"}}`, model.Rejected, "another name for the token limit"},
		{400, `{"error":{"code":"sk-secret-1"}}`, model.Rejected, "answered 400:"},
		{400, `{"error":{"code":"content_filter","message":"secret"}}`, model.Rejected, "content filter"},
		{400, `{"error":{"message":"Missing header X-Team. secret"}}`, model.Rejected, "wants a header"},
		{400, `{"error":{"message":"response_format is not supported. secret"}}`, model.Unsupported, "JSON schema"},
		{400, `{"error":{"message":"secret"}}`, model.Rejected, "rejects the request; see the server's own words"},
		{404, `404 page not found`, model.Denied, "base URL"},
		{403, `<html><header>secret</header></html>`, model.Denied, "key is wrong"},
		{307, ``, model.Denied, "redirects"},
		{500, `{"error":{"message":"Failed to parse input: secret credit balance"}}`, model.Unavailable, "500"},
		{529, `{"error":{"type":"overloaded_error"}}`, model.Unavailable, "overloaded"},
	} {
		err := post(t, "", c.status, http.Header{"Location": {"/elsewhere"}}, c.body)
		if model.CodeOf(err) != c.want || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%d %s: got %s, %v", c.status, c.body, model.CodeOf(err), err)
		}
	}
}

func TestAQuotedInputIsNoDiagnosis(t *testing.T) {
	for input, want := range map[string]model.Code{"Your Credit Balance is low": model.Rejected, "Hello": model.Denied} {
		err := post(t, input, 400, nil, `{"error":"Your Credit Balance is low"}`)
		if model.CodeOf(err) != want {
			t.Errorf("%s: got %s, want %s", input, model.CodeOf(err), want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for value, want := range map[string]time.Duration{"": 0, "-1": 0, "NaN": 0, "1800": 30 * time.Minute, "1e99": 24 * time.Hour, inAnHour: time.Hour} {
		failure := post(t, "", 429, http.Header{"Retry-After": {value}}, "")
		if failure.RetryAfter.Round(30*time.Minute) != want {
			t.Errorf("%q: got %v, want %v", value, failure.RetryAfter, want)
		}
	}
}

func TestWhatTheServerSaidHasNoSecret(t *testing.T) {
	said := post(t, "", 401, nil, `Bad: sk-0123\/456789abcdef, sk-0123/456…, open-sesame, query-value, pin.`).Said
	if want := `Bad: sk-0123\[secret], [secret]…, [secret], [secret], [secret].`; said != want {
		t.Errorf("got %s, want %s", said, want)
	}
}
