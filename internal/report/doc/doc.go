// Package doc holds the parts that a report is made of, whatever its format,
// and writes them as plain text and as Markdown. Every string in a part is
// one line of printable text; a format adds only its own escapes.
package doc

// Document is a whole report.
type Document struct {
	Title      string
	Headline   string
	Comparison Table
	Verdicts   []Verdict
	// Footnote qualifies the verdicts.
	Footnote string
	Sections []Section
}

// Level says how a verdict should be taken.
type Level string

// The levels of a verdict.
const (
	Good    Level = "good"
	Neutral Level = "neutral"
	Caution Level = "caution"
	Bad     Level = "bad"
)

// Verdict is one judgement of the result. Its words say the same as its level, for readers without colour.
type Verdict struct {
	Level  Level
	Title  string
	Detail string
	// Link, if set, is the text of a link to the sections on tests that misbehaved. Only the page shows it.
	Link string
}

// Section is one topic. Any part but the title may be missing.
type Section struct {
	Title string
	Note  string
	// Commands are for the reader to paste into a shell.
	Commands []string
	Table    Table
}

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Prose  Kind = "prose"
	Number Kind = "number"
	Code   Kind = "code"
	// Place is a file's Path, a colon and a line's number.
	Place Kind = "place"
)

// Column heads a table's column. A table whose titles are all empty has no header.
type Column struct {
	Title string
	Kind  Kind
}

// Table is the start of a list that may be long.
type Table struct {
	Columns []Column
	Rows    [][]string
	// Branches, if set, gives for each row the index of the branch that its Place stands for, or nil.
	Branches []*uint32
	// LeftOut says what the rows do not show.
	LeftOut string
}

// Header returns the columns' titles, or nil if they have none.
func (t Table) Header() []string {
	titles := make([]string, len(t.Columns))
	titled := false
	for i, column := range t.Columns {
		titles[i] = column.Title
		titled = titled || column.Title != ""
	}
	if !titled {
		return nil
	}
	return titles
}
