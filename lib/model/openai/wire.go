package openai

import "github.com/judge/judge/lib/model"

// A request has no sampling fields: reasoning models refuse them.
type request struct {
	Model               string    `json:"model"`
	Messages            []message `json:"messages"`
	Format              format    `json:"response_format"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type format struct {
	Type       string      `json:"type"`
	JSONSchema namedSchema `json:"json_schema"`
}

type namedSchema struct {
	Name   string       `json:"name"`
	Strict bool         `json:"strict"`
	Schema model.Schema `json:"schema"`
}

type response struct {
	Model   string `json:"model"`
	Choices []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Prompt     *int64 `json:"prompt_tokens"`
		Completion *int64 `json:"completion_tokens"`
		Total      int64  `json:"total_tokens"`
	} `json:"usage"`
}

func (r response) usage() *model.Usage {
	u := r.Usage
	if u.Prompt == nil || u.Completion == nil {
		return nil
	}
	// xAI leaves reasoning out of completion_tokens, but not out of the total.
	return &model.Usage{InputTokens: *u.Prompt, OutputTokens: max(*u.Completion, u.Total-*u.Prompt)}
}
