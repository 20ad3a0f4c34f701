package engine

import (
	"maps"
	"slices"
	"strings"

	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

// about describes the pipeline to a step, by the results that the step stands on.
func (p *plan) about(s *step) stage.About {
	about := stage.About{Name: p.name, Output: p.output}
	for _, a := range p.ancestors(s) {
		if a.result == nil {
			continue
		}
		about.Warnings = append(about.Warnings, a.result.Warnings...)
		options := a.result.Basis.Options
		for _, name := range slices.Sorted(maps.Keys(options)) {
			if isSetting(a.Options, name) {
				about.Settings = append(about.Settings, stage.Setting{Stage: a.name(), Option: name, Value: plain(options[name])})
			}
		}
	}
	about.Warnings = append(about.Warnings, p.staleInputs...)
	return about
}

func isSetting(options stage.Options, name string) bool {
	for _, field := range optionFields(options) {
		if spec.OptionName(field) == name {
			return field.Tag.Get("setting") != "-"
		}
	}
	return true
}

// aboutFacts spells the description for the basis of a step that asked for it.
func (p *plan) aboutFacts(s *step) map[string]string {
	about := p.about(s)
	facts := map[string]string{"name": about.Name, "output": p.env.Rel(about.Output), "warnings": strings.Join(about.Warnings, "\n")}
	for _, setting := range about.Settings {
		facts[setting.Stage+"."+setting.Option] = setting.Value
	}
	return facts
}
