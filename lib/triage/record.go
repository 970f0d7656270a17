package triage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
)

// A Record is a message with what the stages have added to it. Its JSON is what
// judge-classify and judge-route write, and what a Notification holds.
type Record struct {
	Message
	Verdict Verdict `json:"verdict"`
	Route   Route   `json:"route,omitzero"` // zero until the record is routed
}

// taggedRecord is a Record without its methods, which is read and written by its tags.
type taggedRecord Record

// ErrNoRecord is the error for JSON that has no verdict, such as a digest's.
var ErrNoRecord = errors.New(`not a record: it has no "verdict"`)

// UnmarshalJSON reads a record as the programs write it. Raw is the whole of it, with
// the fields that judge does not know.
func (r *Record) UnmarshalJSON(data []byte) error {
	object := gjson.ParseBytes(data)
	if object.Type == gjson.Null {
		return nil
	}
	if !object.Get("verdict").IsObject() {
		return ErrNoRecord
	}
	read, err := readRecord(object)
	if err != nil {
		return err
	}
	read.Raw = bytes.Clone(data)
	*r = read
	return nil
}

// readRecord goes member by member, since a message's own fields pass through the
// stages, and may have one of judge's names with another shape or in another case.
func readRecord(object gjson.Result) (r Record, err error) {
	for key, value := range object.ForEach {
		memberErr := r.readMember(key.Str, value)
		isOurs := slices.Contains([]string{"received_at", "verdict", "route"}, key.Str)
		if memberErr != nil && isOurs && err == nil {
			err = fmt.Errorf("%s: %w", key.Str, memberErr)
		}
	}
	return r, err
}

// readMember has a case for each field that passes through in more forms than its type takes.
func (r *Record) readMember(key string, value gjson.Result) (err error) {
	switch key {
	case "source":
		r.Source = jsonvalue.Scalar(value)
	case "item_id":
		r.ItemID = jsonvalue.ID(value)
	case "revision":
		r.Revision = jsonvalue.Scalar(value)
	case "from":
		r.From = jsonvalue.People(value)
	case "to":
		r.To = jsonvalue.People(value)
	case "cc":
		r.Cc = jsonvalue.CopiedPeople(value)
	case "subject":
		r.Subject = jsonvalue.Prose(value)
	case "thread":
		r.Thread = jsonvalue.ID(value)
	case "in_reply_to":
		r.InReplyTo = jsonvalue.Reference(value)
	case "context":
		r.Context = jsonvalue.Background(value)
	case "text":
		r.Text = jsonvalue.Prose(value)
	case "invoice_due":
		r.InvoiceDue = jsonvalue.Scalar(value)
	case "cursor":
		r.Cursor = jsonvalue.Scalar(value)
	case "link":
		if IsLink(value.Str) {
			r.Link = value.Str
		}
	default:
		err = r.readByTag(key, value)
	}
	if key == "headers" && r.Headers != nil {
		r.Headers = jsonvalue.LowerNames(r.Headers)
	}
	return err
}

// readByTag leaves the record as it is, unless the whole value can be read.
func (r *Record) readByTag(key string, value gjson.Result) error {
	if key != strings.ToLower(key) {
		return nil // encoding/json would take "Route" for "route"
	}
	name, err := json.Marshal(key)
	if err != nil {
		return err
	}
	read := taggedRecord(*r)
	if err := json.Unmarshal(fmt.Appendf(nil, "{%s:%s}", name, value.Raw), &read); err != nil {
		return err
	}
	*r = Record(read)
	return nil
}

// MarshalJSON writes the record as judge-route reads it. The fields of Raw keep their
// places and their forms, except where the struct has come to differ.
func (r Record) MarshalJSON() ([]byte, error) {
	var raw gjson.Result
	if json.Valid(r.Raw) && gjson.ParseBytes(r.Raw).IsObject() {
		raw = gjson.ParseBytes(r.Raw)
	}
	asRead, _ := readRecord(raw) // what cannot be read differs, and is replaced
	before, err := tagged(asRead)
	if err != nil {
		return nil, err
	}
	now, err := tagged(r)
	if err != nil {
		return nil, err
	}
	var members [][]byte
	add := func(key, value gjson.Result) { members = append(members, []byte(key.Raw+":"+value.Raw)) }
	old := before.Map()
	current := now.Map()
	for key, value := range raw.ForEach {
		isChanged := old[key.Str].Raw != current[key.Str].Raw
		if isChanged {
			value = current[key.Str]
		}
		if value.Exists() {
			add(key, value)
		}
	}
	given := raw.Map()
	for key, value := range now.ForEach {
		if !given[key.Str].Exists() {
			add(key, value)
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

func tagged(r Record) (gjson.Result, error) {
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(taggedRecord(r))
	return gjson.Parse(doc.String()), err
}

// Handles names the items that a notification tells of: one, or all those of a digest.
func (n Notification) Handles() (handles []string) {
	named := gjson.GetBytes(n.Record, "route.handle")
	if !named.Exists() {
		named = gjson.GetBytes(n.Record, "digest.handles")
	}
	for _, handle := range named.Array() {
		handles = append(handles, handle.Str)
	}
	return handles
}
