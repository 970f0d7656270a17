package modelclient

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/judge/judge/lib/model"
)

const seeWords = "--model-log FILE keeps its own words"

// flagRemedies say the backends' remedies with the flags that every command has.
var flagRemedies = map[model.Remedy]model.Remedy{
	model.CheckURL:         "check --base-url, and that the server runs",
	model.CheckModel:       "check --model",
	model.CheckModelAndURL: "check --model and --base-url",
	model.UseFinalURL:      "give the final address as --base-url",
	model.CallLessOften:    "lower --jobs",
	model.WaitLonger:       "raise model_timeout in the config, or lower --jobs",
	model.AddHeader:        "add it with --header; " + seeWords,
	model.DropTemperature:  "leave out --temperature",
	model.UseOtherField:    `set "token_field" in the config`,
	model.LeaveOut:         "leave it out, or use another --model",
	model.RaiseMaxTokens:   "raise --max-reply-tokens, or use a model that thinks less",
	model.UseStrongerModel: "use a stronger --model; " + seeWords,
	model.ReadServersWords: seeWords,
	model.InstallClaude:    "install Claude Code and log in, or choose another --backend",
}

// usualRemedies are for the failures that come with none.
var usualRemedies = map[model.Code]model.Remedy{
	model.CutOff:    model.RaiseMaxTokens,
	model.Refused:   model.LeaveOut,
	model.Malformed: model.UseStrongerModel,
	model.Timeout:   model.WaitLonger,
}

// advise gives a failure a cause if it has none, and a remedy in the commands' own terms.
func (c *Client) advise(err error) error {
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || errors.As(err, new(haltError)) {
		return err
	}
	e := *failure
	e.Cause = cmp.Or(e.Cause, usualCause(failure))
	if c.conversation == nil { // none of these settings is a Bot's
		e.Remedy = cmp.Or(e.Remedy, usualRemedies[e.Code])
	}
	if e.Remedy == model.RaiseMaxTokens && !c.hasForms() {
		e.Remedy = model.LeaveOut
	}
	if e.Remedy == model.Shorten && c.opts.MaxTokens != 0 {
		e.Remedy = "shorten it, lower --max-reply-tokens or give the model more context"
	}
	e.Remedy = cmp.Or(flagRemedies[e.Remedy], e.Remedy)
	return &e
}

func usualCause(failure *model.Error) model.Cause {
	switch {
	case isBadReply(failure) || failure.Code == model.TooLarge:
		return model.ThisMessage
	case failure.Code == model.OverBudget:
		return model.ThisQuota
	}
	return model.ThisServer
}

// afterRepair says of a bad reply that it was the second.
func afterRepair(err error) error {
	failure := failureOf(err)
	if !isBadReply(failure) {
		return err
	}
	e := *failure
	e.Err = fmt.Errorf("%w, even after a repair was tried", e.Err)
	e.Cause = model.ThisMessage // unless a trial shows otherwise
	return &e
}
