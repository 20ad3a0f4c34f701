package report

import (
	"io"
	"slices"

	"covpipe/internal/report/doc"
	"covpipe/internal/text"
)

// Published is a file or folder for the summary to point at.
type Published struct {
	Name, Holds string
}

// Summary writes the result for a terminal, and ends with what was published in dir.
func (r *Report) Summary(w io.Writer, dir string, files []Published) error {
	chosen := r.chosenSection(terminalRows)
	for i := range chosen {
		chosen[i].Note = ""
	}
	written := doc.Section{
		Title: "Written to " + text.Printable(dir),
		Table: list(files, len(files), []doc.Column{{Kind: doc.Code}, {Kind: doc.Prose}}, func(f Published) []string { return []string{f.Name, f.Holds} }),
	}
	return doc.Document{
		Headline: r.headline(), Comparison: r.comparison(), Verdicts: r.verdicts(), Footnote: promise,
		Sections: slices.Concat(chosen, r.commandSection(), []doc.Section{written}),
	}.WriteText(w)
}
