// Package starter looks at a project and writes its first pipeline file.
package starter

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"covpipe/internal/lists"
	"covpipe/internal/text"
)

//go:embed *.yaml
var templates embed.FS

// Plan is a pipeline file, with what its reader should know.
type Plan struct {
	File string
	// Choices say what was found and chosen, and Edits what the user should check or change.
	Choices, Edits []string
}

// design is a plan that is being made. The templates read its exported fields.
type design struct {
	Plan
	*project
	template string
	// folder holds the build file, and targets are what the build makes, as far as that is known.
	folder  string
	targets []target

	Build, Suite, Run stage
	Exclude           []string
}

// stage is one step of the pipeline. Its options are lines of YAML.
type stage struct {
	Name    string
	Options []string
}

func (s *stage) set(option, value string) { s.Options = append(s.Options, option+": "+value) }

func (d *design) chose(format string, args ...any) {
	d.Choices = append(d.Choices, text.Printable(fmt.Sprintf(format, args...)))
}

func (d *design) edit(format string, args ...any) {
	d.Edits = append(d.Edits, text.Printable(fmt.Sprintf(format, args...)))
}

func newDesign(p *project) *design {
	// Instrumented code is slow, and a test that people wrote may try to use up all memory.
	run := stage{Name: "run-per-test", Options: []string{"timeout: 5m", "memory: 4GB"}}
	return &design{project: p, template: "suite.yaml", folder: ".", Build: stage{Name: "instrument"}, Run: run}
}

// ForProject plans for whatever is in a folder.
func ForProject(ctx context.Context, root string) (Plan, error) {
	p, err := openProject(ctx, root)
	if err != nil {
		return Plan{}, err
	}
	d := newDesign(p)
	if len(d.sources) == 0 {
		return Plan{}, errors.New("there is no C or C++ file here; run `covpipe init` in the project's top folder")
	}
	if err := d.choose(ctx); err != nil {
		return Plan{}, err
	}
	if d.template != generatedTemplate {
		d.Exclude = append(d.outOfScope(), d.Exclude...)
	}
	if len(d.Exclude) > 0 {
		d.chose("Out of scope: %s.", some(d.Exclude))
	}
	return d.finish()
}

// ForSources plans for one program. The patterns are as the user gave them, and files are their matches.
func ForSources(ctx context.Context, root string, patterns, files []string) (Plan, error) {
	d := newDesign(&project{root: root})
	d.addSources(files)
	targets := d.paths(func(s source) bool { return s.isFuzzTarget })
	d.compile(patterns, files)
	around, err := openProject(ctx, root)
	if err != nil {
		return Plan{}, err
	}
	d.project = around
	switch afl := d.aflOutput(); {
	case len(targets) > 0:
		d.reduceCorpus(targets[0], d.corpusOf(targets[0]))
	case afl != nil:
		d.reduceCorpus(files[0], afl)
	default:
		d.generateInputs()
	}
	return d.finish()
}

func (d *design) finish() (Plan, error) {
	t, err := template.New(d.template).Funcs(template.FuncMap{"list": list}).ParseFS(templates, "*.yaml")
	if err != nil {
		return Plan{}, err
	}
	var file strings.Builder
	err = t.Execute(&file, d)
	d.File = file.String()
	return d.Plan, err
}

var plainWord = regexp.MustCompile(`^(-\w|[A-Za-z_./])[\w./=+-]*$`)

// scalar relies on YAML's double quotes taking every escape that Go writes.
func scalar(s string) string {
	if plainWord.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

func list(items []string) string {
	return "[" + strings.Join(lists.Map(items, scalar), ", ") + "]"
}

// some names the first few items for a person.
func some(items []string) string { return text.Some(items, 4) }
