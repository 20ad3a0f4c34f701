package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"covpipe/internal/report/doc"
	"covpipe/internal/report/lcov"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
	"covpipe/internal/text"
)

// File is one file that a report can be written to.
type File struct {
	// Format is the name by which users ask for the file.
	Format      string
	Name, Holds string
	Write       func(io.Writer) error
}

// Files lists the files of the given formats.
func (r *Report) Files(formats []string) []File {
	files := slices.DeleteFunc([]File{
		{"html", "report.html", "charts and the marked source, for a browser", r.HTML},
		{"text", "results.txt", "this summary, and what is not covered, by file and line", r.Text},
		{"json", "results.json", "the results, for programs", r.JSON},
		{"markdown", "summary.md", "the results, for a pull request", r.Markdown},
		{"lcov", "full.info", "the full suite's counts, for genhtml", r.lcov("full", r.code.full)},
		{"lcov", "reduced.info", "the reduced suite's counts, for genhtml", r.lcov("reduced", r.code.reduced)},
		{"mutation", "mutation.json", "the mutants, for a viewer of mutation reports", r.mutationJSON},
	}, func(f File) bool { return !slices.Contains(formats, f.Format) })
	if r.in.Suite.Form != suite.Files && r.crashesApart() {
		files = append(files, File{Name: "crashes.txt", Holds: "the inputs that crash, hang or trip a sanitizer", Write: r.crashingInputs})
	}
	return files
}

// Text writes results.txt.
func (r *Report) Text(w io.Writer) error { return r.document(textRows).WriteText(w) }

// Markdown writes summary.md, short enough for a comment on a pull request.
func (r *Report) Markdown(w io.Writer) error { return r.document(markdownRows).WriteMarkdown(w) }

func (r *Report) lcov(name string, counts lcov.Counts) func(io.Writer) error {
	return func(w io.Writer) error { return lcov.Write(w, name, r.in.Root, r.table, counts) }
}

// tracefileNote says where genhtml's totals will differ from the report's.
func (r *Report) tracefileNote() string {
	full, reduced := lcov.HiddenLines(r.table, r.code.full), lcov.HiddenLines(r.table, r.code.reduced)
	if full+reduced == 0 {
		return ""
	}
	return fmt.Sprintf("lcov 2 refuses an executed line none of whose branches was taken, so %s in full.info and %s in reduced.info "+
		"show as not executed.", text.Count(full, "such line"), comma(reduced))
}

// Summary writes the result for a terminal. It ends with what dir holds: the chosen tests, and the given files.
func (r *Report) Summary(w io.Writer, dir string, files []File) error {
	pick := []File{{Name: suite.ReducedList, Holds: "the chosen tests"}}
	if r.in.Suite.Form == suite.Files {
		pick = []File{{Name: suite.ReducedFolder + "/", Holds: "the chosen files"}, {Name: suite.ReducedList, Holds: "their names"}}
		if r.crashesApart() {
			pick = append(pick, File{Name: suite.CrashesFolder + "/", Holds: "the inputs that crash, hang or trip a sanitizer"})
		}
	}
	if r.in.Suite.Form.HasVerdicts() {
		pick = append(pick, File{Name: runner.ReducedNames, Holds: "their names"},
			File{Name: runner.ReducedScript, Holds: "a script that runs them"})
	}
	if slices.ContainsFunc(r.in.Commands, func(command string) bool { return strings.Contains(command, runner.ReducedPatch) }) {
		pick = append(pick, File{Name: runner.ReducedPatch, Holds: "a patch that turns the other test functions off"})
	}
	files = slices.Concat(pick, files)
	chosen := r.chosenSection(terminalRows)
	for i := range chosen {
		chosen[i].Note = ""
	}
	if len(r.in.Selection.Additions.Tests) > 0 {
		chosen = append(chosen, r.lostSections(terminalRows)...)
	}
	columns := []doc.Column{{Kind: doc.Code}, {Kind: doc.Prose}}
	written := doc.Section{
		Title: "Written to " + text.Printable(dir),
		Table: list(files, len(files), columns, func(f File) []string { return []string{f.Name, f.Holds} }),
	}
	if slices.ContainsFunc(files, func(f File) bool { return f.Format == "lcov" }) {
		written.Note = r.tracefileNote()
	}
	return doc.Document{
		Headline: r.headline(), Comparison: r.comparison(), Verdicts: r.verdicts(), Footnote: r.promise(),
		Sections: slices.Concat(chosen, r.commandSection(), r.costlySection(costlyTests), []doc.Section{written}),
	}.WriteText(w)
}

// Choice writes the numbers of the chosen tests, one a line.
func Choice(w io.Writer, tests []int) error {
	for _, test := range tests {
		if _, err := fmt.Fprintln(w, test+1); err != nil {
			return err
		}
	}
	return nil
}
