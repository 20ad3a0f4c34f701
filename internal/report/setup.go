package report

import (
	"slices"
	"strings"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/report/doc"
)

// fact is a topic, and what there is to say of it.
type fact struct {
	topic, detail string
}

func factSection(title string, columns []doc.Column, facts []fact) []doc.Section {
	return []doc.Section{{Title: title, Table: list(facts, pageRows, columns, func(f fact) []string {
		return []string{clipName(f.topic), f.detail}
	})}}
}

func (r *Report) scopeSection() []doc.Section {
	goals := strings.Join(lists.Map(r.in.Goals, func(s goalset.Set) string { return s.Meaning }), ", and ")
	facts := []fact{{"Compiler", clipName(r.in.Compiler)}, {"Goals", goals}, {"Picked by", r.in.Selection.Algorithm}}
	for _, line := range r.table.Scope {
		topic, detail, _ := strings.Cut(line, ": ")
		facts = append(facts, fact{topic, doc.Clip(detail, proseWidth)})
	}
	return factSection("Compiler and scope", []doc.Column{{Kind: doc.Prose}, {Kind: doc.Prose}}, facts)
}

// settingsSection gives each stage a row.
func (r *Report) settingsSection() []doc.Section {
	var facts []fact
	for _, s := range r.in.Settings {
		option := s.Option + ": " + doc.Clip(s.Value, proseWidth)
		if i := slices.IndexFunc(facts, func(f fact) bool { return f.topic == s.Stage }); i >= 0 {
			facts[i].detail += ", " + option
		} else {
			facts = append(facts, fact{s.Stage, option})
		}
	}
	return factSection("Settings", []doc.Column{{Kind: doc.Prose}, {Kind: doc.Code}}, facts)
}
