package report

import (
	"slices"
	"strings"

	"covpipe/internal/goal/matrix"
	"covpipe/internal/report/doc"
	"covpipe/internal/text"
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
	facts := []fact{{"Compiler", clipName(r.in.Compiler)}, {"Goals", r.goalMeaning()}, {"Picked by", r.in.Selection.Algorithm}}
	for _, line := range r.table.Scope {
		topic, detail, _ := strings.Cut(line, ": ")
		facts = append(facts, fact{topic, doc.Clip(detail, proseWidth)})
	}
	return factSection("Compiler and scope", []doc.Column{{Kind: doc.Prose}, {Kind: doc.Prose}}, facts)
}

// goalMeaning explains what the matrix counts.
func (r *Report) goalMeaning() string {
	g := r.in.Matrix.Goals
	branches := text.Count(len(r.table.Branches), "branch")
	meaning := map[matrix.Criterion]string{
		matrix.Branch:      branches + ", each covered when it is taken at least once",
		matrix.Line:        text.Count(g.Covering, "line"),
		matrix.Function:    text.Count(g.Covering, "function"),
		matrix.BranchCount: comma(g.Covering) + ": " + branches + ", each in eight ranges of hit counts",
	}[g.Criterion]
	if g.Rule == matrix.Taken100 {
		meaning = branches + `, each covered when gcov prints "taken 100%" for one test`
	}
	if len(g.Faults) > 0 {
		meaning += ", and " + text.Count(len(g.Faults), "fault")
	}
	return meaning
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
