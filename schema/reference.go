package schema

import (
	_ "embed"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"

	"covpipe/internal/text"
	"covpipe/stage"
)

//go:generate go run ./generate pipeline.schema.json ../docs/stages.md

// fileRules is the part of the reference that holds for every stage. Its verbs are the limits.
//
//go:embed rules.md
var fileRules string

// Reference writes the manual's page on the pipeline file and its stages, in Markdown.
func Reference(w io.Writer, known []*stage.Stage) error {
	var page strings.Builder
	page.WriteString("<!-- Written by `go generate ./schema` from stages/ and schema/rules.md. -->\n\n# Stages\n\n")
	page.WriteString("| Stage | Does | Reads | Makes |\n|---|---|---|---|\n")
	for _, s := range known {
		reads, makes := portsOf(s)
		writeRow(&page, fmt.Sprintf("[`%s`](#%[1]s)", s.Name), s.Summary, reads, makes)
	}
	page.WriteString("\nEach artifact that a stage reads must be made by exactly one stage above it, " +
		"or by at most one if it is optional.\n")
	page.WriteString("\n## The pipeline file\n\n")
	if err := writeOptions(&page, reflect.ValueOf(defaultHeader()).Elem()); err != nil {
		return err
	}
	fmt.Fprintf(&page, "\n"+fileRules,
		humanize.IBytes(maxFileBytes), maxStages, maxDepth, humanize.Comma(maxValues), humanize.IBytes(maxExpandedBytes))
	for _, s := range known {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n", s.Name, introduction(s))
		if err := writeOptions(&page, defaultsOf(s)); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func introduction(s *stage.Stage) string {
	reads, makes := portsOf(s)
	about := strings.TrimSpace(s.Summary + "\n\n" + strings.TrimSpace(s.Details))
	return fmt.Sprintf("%s\n\nArtifacts read: %s. Made: %s.", about, reads, makes)
}

func writeOptions(page *strings.Builder, defaults reflect.Value) error {
	docs, err := optionDocs(defaults, "", nil)
	if len(docs) == 0 {
		page.WriteString("It has no options.\n")
		return err
	}
	page.WriteString("| Option | Type | Default | Description |\n|---|---|---|---|\n")
	for _, o := range docs {
		writeRow(page, code(o.path), o.kind, o.byDefault, o.doc)
	}
	return nil
}

func writeRow(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	page.WriteString("|\n")
}

// Describe writes one stage's reference for a terminal.
func Describe(w io.Writer, s *stage.Stage) error {
	docs, err := optionDocs(defaultsOf(s), "", nil)
	if err != nil {
		return err
	}
	var page strings.Builder
	for i, paragraph := range strings.Split(s.Name+": "+introduction(s), "\n\n") {
		if i > 0 {
			page.WriteString("\n")
		}
		if isProse(paragraph) {
			page.WriteString(wrap(paragraph, "", ""))
		} else {
			page.WriteString(paragraph + "\n")
		}
	}
	if len(docs) > 0 {
		page.WriteString("\nOptions:\n")
	}
	for _, o := range docs {
		heading := o.path + ": " + o.kind
		if o.byDefault == "required" {
			heading += " (required)"
		} else if o.byDefault != "" {
			heading += " (default " + o.byDefault + ")"
		}
		page.WriteString(wrap(strings.ReplaceAll(heading, "`", ""), "  ", "    "))
		page.WriteString(wrap(o.doc, "      ", "      "))
	}
	_, err = io.WriteString(w, page.String())
	return err
}

// isProse tells a paragraph from a table, list or code block, whose lines must stay as they are.
func isProse(paragraph string) bool {
	for line := range strings.Lines(paragraph) {
		for _, marker := range []string{"|", "- ", " ", "```"} {
			if strings.HasPrefix(line, marker) {
				return false
			}
		}
	}
	return true
}

func wrap(prose, firstIndent, indent string) string {
	return text.Wrap(text.Squeeze(prose), firstIndent, indent) + "\n"
}
