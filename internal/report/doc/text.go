package doc

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"covpipe/internal/text"
)

const indent = "  "

// WriteText writes the document as plain text. Prose is wrapped to 80 columns;
// rows and commands stay on one line each, to be searched for and pasted.
func (d Document) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	if d.Title != "" {
		fmt.Fprintf(out, "%s\n%s\n\n", d.Title, underline(d.Title, "="))
	}
	fmt.Fprintln(out, text.Wrap(d.Headline, "", ""))
	fmt.Fprintln(out)
	d.Comparison.writeText(out)
	fmt.Fprintln(out)
	for _, verdict := range d.Verdicts {
		fmt.Fprintln(out, text.Wrap(verdict.Title+": "+verdict.Detail, "", indent))
	}
	fmt.Fprintln(out)
	fmt.Fprintln(out, text.Wrap(d.Footnote, "", ""))
	for _, section := range d.Sections {
		section.writeText(out)
	}
	return out.Flush()
}

func (s Section) writeText(out io.Writer) {
	fmt.Fprintf(out, "\n%s\n%s\n", s.Title, underline(s.Title, "-"))
	if s.Note != "" {
		fmt.Fprintln(out, text.Wrap(s.Note, "", ""))
	}
	for _, command := range s.Commands {
		fmt.Fprintln(out, indent+indent+command)
	}
	s.Table.writeText(out)
}

func (t Table) writeText(out io.Writer) {
	rows := t.Rows
	if header := t.Header(); header != nil && len(rows) > 0 {
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			format := indent + "%-*s"
			if t.Columns[i].Kind == Number {
				format = indent + "%*s"
			}
			fmt.Fprintf(&line, format, widths[i], cell)
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
	if t.LeftOut != "" {
		fmt.Fprintln(out, indent+t.LeftOut)
	}
}

func underline(title, mark string) string {
	return strings.Repeat(mark, min(utf8.RuneCountInString(title), text.Width))
}
