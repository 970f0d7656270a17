package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// LoadPreset returns the preset that flag names, else the config's, else the
// default. A name that is not built in is a file.
func LoadPreset(c Config, flag string) (triage.Preset, error) {
	name := cmp.Or(flag, c.Preset)
	switch strings.ToLower(name) {
	case "", "schedule-en":
		return triage.ScheduleEN(), nil
	case "schedule-ko":
		return triage.ScheduleKO(), nil
	}
	path := ExpandHome(flag)
	if flag == "" {
		path = Resolve(c.Preset, c.File)
	}
	preset, err := readPreset(path)
	if errors.Is(err, fs.ErrNotExist) {
		return preset, fmt.Errorf("no preset %q; use schedule-en, schedule-ko or the path of a JSON file", name)
	}
	if err != nil {
		return preset, fmt.Errorf("preset: %w", err)
	}
	return preset, nil
}

func readPreset(path string) (triage.Preset, error) {
	preset := triage.Preset{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	doc, err := ReadJSON(path)
	if err != nil {
		return preset, err
	}
	if err := Decode(listCategories(doc), path, &preset); err != nil {
		return preset, err
	}
	if err := preset.Validate(); err != nil {
		return preset, fmt.Errorf("%s: %w", path, err)
	}
	return preset, nil
}

// listCategories rewrites {"name": "description", …}, the short way to give
// categories, as the list that triage.Preset has.
func listCategories(doc []byte) []byte {
	categories := gjson.GetBytes(doc, "categories")
	if !categories.IsObject() {
		return doc
	}
	var list []string
	categories.ForEach(func(name, description gjson.Result) bool {
		list = append(list, `{"name":`+name.Raw+`,"description":`+description.Raw+`}`)
		return true
	})
	return jsonl.AppendWith(nil, doc, "categories", []byte("["+strings.Join(list, ",")+"]"))
}
