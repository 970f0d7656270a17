package openai

import (
	"encoding/json"
	"errors"
	"math/bits"
	"strings"

	"github.com/judge/judge/lib/model"
)

type response struct {
	Model       string   `json:"model"`
	Fingerprint string   `json:"system_fingerprint"`
	Choices     []choice `json:"choices"`
	Usage       struct {
		Prompt     *int64 `json:"prompt_tokens"`
		Completion *int64 `json:"completion_tokens"`
		Total      int64  `json:"total_tokens"`
	} `json:"usage"`
}

type choice struct {
	Message struct {
		Content content `json:"content"`
		Refusal string  `json:"refusal"`
		// Servers differ in what they call the model's thinking.
		ReasoningContent content `json:"reasoning_content"`
		Reasoning        content `json:"reasoning"`
	} `json:"message"`
	FinishReason string `json:"finish_reason"`
}

// content is a string, or an array of parts of which those with text count.
type content struct{ text, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct{ Type, Text, Refusal string }
	_ = json.Unmarshal(data, &parts) // any other shape holds no answer
	for _, part := range parts {
		c.refusal += part.Refusal
		if part.Type == "" || part.Type == "text" || part.Type == "output_text" {
			c.text += part.Text
		}
	}
	return nil
}

// answer returns the JSON that answers r. Servers have many words for an ordinary end,
// so any finish reason but a refusal or the token limit is taken for one.
func (c choice) answer(r model.Request) (json.RawMessage, error) {
	reason := strings.ToLower(c.FinishReason)
	isFiltered := strings.HasPrefix(reason, "content_filter") || reason == "refusal" || reason == "safety"
	text := c.Message.Content.text
	switch {
	case isFiltered || c.Message.Refusal != "" || c.Message.Content.refusal != "":
		return nil, model.Errorf(model.Refused, "the model refused to answer")
	case strings.HasSuffix(reason, "length") || reason == "max_tokens":
		return r.AcceptCut(text)
	case strings.TrimSpace(text) == "":
		text = c.answerInThinking()
	}
	return r.Accept(text)
}

// answerInThinking returns the thinking, if it ends in an object. Some servers file the
// whole reply there. An object with more thought after it is a draft or a quotation.
func (c choice) answerInThinking() string {
	for _, thinking := range [...]content{c.Message.ReasoningContent, c.Message.Reasoning} {
		if strings.HasSuffix(strings.TrimRight(thinking.text, "` \t\r\n"), "}") {
			return thinking.text
		}
	}
	return ""
}

func (r response) usage() *model.Usage {
	u := r.Usage
	if u.Prompt == nil || u.Completion == nil {
		return nil
	}
	// xAI leaves reasoning out of completion_tokens, but not out of the total.
	return &model.Usage{InputTokens: *u.Prompt, OutputTokens: max(*u.Completion, u.Total-*u.Prompt)}
}

// checkWasRead fails if Ollama has dropped the start of a prompt that was over its context,
// and with it the instructions. It does not say so, but its count of tokens is then the
// size of the context, or in later versions half of that and two.
func (r response) checkWasRead(sent model.Request) error {
	const defaultContext = 4096
	if r.Fingerprint != "fp_ollama" || r.Usage.Prompt == nil {
		return nil
	}
	isPowerOfTwo := func(n int64) bool { return bits.OnesCount64(uint64(n)) == 1 }
	read := *r.Usage.Prompt
	sent.Schema = model.Schema{} // which Ollama does not count
	isFarTooFew := read < sent.LikelyUsage().InputTokens*3/4
	filledContext := isPowerOfTwo(read) && (read >= defaultContext || isFarTooFew)
	keptHalf := isPowerOfTwo(read-2) && isFarTooFew
	if !filledContext && !keptHalf {
		return nil
	}
	return &model.Error{
		Code:   model.TooLarge,
		Cause:  model.ThisMessage,
		Err:    errors.New("the input is too long for Ollama's context, and was not all read"),
		Remedy: "shorten it or raise OLLAMA_CONTEXT_LENGTH",
	}
}
