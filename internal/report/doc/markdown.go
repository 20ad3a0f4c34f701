package doc

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// WriteMarkdown writes the document as GitHub and GitLab read Markdown.
func (d Document) WriteMarkdown(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "## %s\n\n%s\n\n", escape(d.Title), escape(d.Headline))
	d.Comparison.writeMarkdown(out)
	for _, verdict := range d.Verdicts {
		fmt.Fprintf(out, "- **%s**: %s\n", escape(verdict.Title), escape(verdict.Detail))
	}
	fmt.Fprintf(out, "\n%s\n\n", escape(d.Footnote))
	for _, section := range d.Sections {
		section.writeMarkdown(out)
	}
	return out.Flush()
}

func (s Section) writeMarkdown(out io.Writer) {
	fmt.Fprintf(out, "### %s\n\n", escape(s.Title))
	if s.Note != "" {
		fmt.Fprintf(out, "%s\n\n", escape(s.Note))
	}
	if len(s.Commands) > 0 {
		commands := strings.Join(s.Commands, "\n")
		fence := fenceFor(commands, "```")
		fmt.Fprintf(out, "%ssh\n%s\n%s\n\n", fence, commands, fence)
	}
	s.Table.writeMarkdown(out)
}

func (t Table) writeMarkdown(out io.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	titles, rule := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i], rule[i] = escape(column.Title), ":--"
		if column.Kind == Number {
			rule[i] = "--:"
		}
	}
	writeRow(out, titles)
	writeRow(out, rule)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escape(cell)
			if kind := t.Columns[i].Kind; kind == Code || kind == Place {
				cells[i] = codeCell(cell)
			}
		}
		writeRow(out, cells)
	}
	fmt.Fprintln(out)
	if t.LeftOut != "" {
		fmt.Fprintf(out, "%s\n\n", escape(t.LeftOut))
	}
}

func writeRow(out io.Writer, cells []string) {
	fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
}

// escape keeps Markdown from acting on anything within a line.
func escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune("\\`*_[]<>|&~#$@", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// codeCell writes a code span, within which not even a mention or an address
// becomes a link. A bar would end the cell even there.
func codeCell(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	fence := fenceFor(s, "`")
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return fence + strings.ReplaceAll(s, "|", `\|`) + fence
}

// fenceFor returns a run of backticks that is longer than any in s, and no shorter than least.
func fenceFor(s, least string) string {
	longest, run := 0, 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(longest+1, len(least)))
}
