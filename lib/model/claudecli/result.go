package claudecli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/complaint"
)

// A result is what `claude -p --output-format json` prints.
type result struct {
	Type       string                     `json:"type"`
	Subtype    string                     `json:"subtype"`
	IsError    bool                       `json:"is_error"`
	Text       string                     `json:"result"`
	Structured json.RawMessage            `json:"structured_output"`
	StopReason string                     `json:"stop_reason"`
	Status     int                        `json:"api_error_status"`
	Models     map[string]json.RawMessage `json:"modelUsage"`
	Usage      struct {
		Input      *int64 `json:"input_tokens"`
		Output     *int64 `json:"output_tokens"`
		CacheRead  int64  `json:"cache_read_input_tokens"`
		CacheWrite int64  `json:"cache_creation_input_tokens"`
	} `json:"usage"`
}

// parse finds the result, which some set-ups print inside an array of events.
func parse(stdout []byte) (result, bool) {
	found := gjson.ParseBytes(stdout)
	if found.IsArray() {
		found = found.Get(`#(type=="result")`)
	}
	var res result
	err := json.Unmarshal([]byte(found.Raw), &res)
	return res, err == nil && res.Type == "result"
}

func (res result) reply(r model.Request, asked string, exitedWell bool) (model.Reply, error) {
	reply := model.Reply{Model: asked}
	if len(res.Models) == 1 {
		reply.Model = slices.Collect(maps.Keys(res.Models))[0]
	}
	if u := res.Usage; u.Input != nil && u.Output != nil {
		reply.Usage = &model.Usage{InputTokens: *u.Input + u.CacheRead + u.CacheWrite, OutputTokens: *u.Output}
	}
	var err error
	switch {
	case res.StopReason == "refusal":
		err = model.Errorf(model.Refused, "the model refused to answer")
	case res.StopReason == "max_tokens":
		reply.JSON, err = r.AcceptCut(res.Text)
	case res.IsError || res.Subtype != "success" || !exitedWell:
		err = res.failure(r)
	case gjson.ParseBytes(res.Structured).IsObject():
		reply.JSON, err = r.Accept(string(res.Structured))
	default: // the model sometimes writes its answer as plain text
		reply.JSON, err = r.Accept(res.Text)
	}
	return reply, err
}

// failure names the cause in our own words: the program's may quote the input.
func (res result) failure(r model.Request) error {
	words := complaint.About(r, res.Text)
	failure := words.Diagnose(res.Status)
	isThrottle := words.Says("not your usage limit")
	isSpent := res.Subtype == "error_max_budget_usd" || (words.Says("usage limit", "hit your") && !isThrottle)
	switch {
	case res.Subtype == "error_max_structured_output_retries" || res.Subtype == "error_max_turns":
		return model.Errorf(model.Malformed, "claude gave no answer that fits the schema")
	case failure.Cause == model.ThisKey || words.Says("/login", "not logged in"):
		return &model.Error{
			Code: model.Denied, Cause: model.ThisKey, Status: res.Status,
			Err:    errors.New("claude is not logged in"),
			Remedy: "run `claude` and log in; if `claude -p hello` still finds no login, use the anthropic backend",
		}
	case isSpent:
		return &model.Error{
			Code: model.Denied, Cause: model.ThisQuota, Status: res.Status,
			Err: errors.New("claude's usage limit is reached"), Remedy: "wait for it to reset",
		}
	case res.Status == http.StatusNotFound:
		failure.Err = errors.New("claude knows no such model")
		failure.Remedy = model.CheckModel
	case res.Status != 0:
		failure.Err = fmt.Errorf("claude's service answered %d: %w", res.Status, failure.Err)
	case failure.Code == model.Unavailable && !isThrottle: // words that we do not know
		failure.Err = errors.New("claude failed")
		failure.Remedy = "try `claude -p hello` to see why"
	default:
		failure.Err = fmt.Errorf("claude's service failed: %w", failure.Err)
	}
	return failure
}
