// Package schema reads pipeline files strictly, and describes them to people and editors.
package schema

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
	"covpipe/stage"
)

const (
	formatVersion = 1
	maxFileBytes  = 1 << 20
)

// header is the top level of a pipeline file.
type header struct {
	Version int            `json:"version" validate:"min=1,max=1" doc:"The version of the file's format."`
	Name    string         `json:"name" doc:"The title of the reports."`
	Workdir string         `json:"workdir" validate:"min=1" doc:"The folder for artifacts and the cache."`
	Output  string         `json:"output" validate:"min=1" doc:"The folder for the files that people read."`
	Sandbox sandboxOptions `json:"sandbox" doc:"What builds and tests may really write to; off for everything."`
	Stages  *node          `json:"stages" validate:"required" doc:"The stages in order, each a name alone or with its options."`
}

type sandboxOptions struct {
	Mode     string   `json:"mode" shorthand:"true" validate:"omitempty,oneof=on off" doc:"With off, all writes are real."`
	Writable []string `json:"writable" validate:"dive,min=1" doc:"Folders in which writes are real."`
}

var headerType = reflect.TypeFor[header]()

func defaultHeader() *header {
	return &header{Version: formatVersion, Workdir: ".covpipe", Output: "out"}
}

// Check refuses a path that would make a folder named "~".
func (h *header) Check() (found []stage.Problem) {
	paths := map[string]string{"workdir": h.Workdir, "output": h.Output}
	for i, path := range h.Sandbox.Writable {
		paths[fmt.Sprintf("sandbox.writable[%d]", i)] = path
	}
	for option, path := range paths {
		if strings.HasPrefix(path+"/", "~/") {
			found = append(found, stage.Problem{Option: option, Message: "only a shell expands `~`; write the folder's full path"})
		}
	}
	return found
}

// Load reads the pipeline file at path and applies the overrides, each written
// stage.option=value. An error is the user's, and lists every problem found.
func Load(path string, overrides []string, known []*stage.Stage) (*spec.Pipeline, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	root, err := realFolder(path)
	if err != nil {
		return nil, err
	}
	l := loader{known: known}
	top, steps := l.load(&source{name: path, text: content}, overrides)
	if err := l.err(); err != nil {
		return nil, err
	}
	writable := lists.Map(top.Sandbox.Writable, func(path string) string { return pathname.Abs(root, path) })
	return &spec.Pipeline{
		File:    filepath.Join(root, filepath.Base(path)),
		Root:    root,
		Name:    top.Name,
		Workdir: pathname.Abs(root, top.Workdir),
		Output:  pathname.Abs(root, top.Output),
		Sandbox: spec.Sandbox{Off: top.Sandbox.Mode == "off", Writable: writable},
		Steps:   steps,
	}, nil
}

// loader reads one pipeline, and goes on after a problem to find the others.
type loader struct {
	problems
	known []*stage.Stage
	// owners lists, by an option's name, the stages that have it.
	owners map[string][]string
}

func (l *loader) load(file *source, overrides []string) (*header, []spec.Step) {
	top := l.header(file)
	if top == nil || top.Stages == nil {
		return nil, nil
	}
	entries := l.entries(top.Stages)
	for i, argument := range overrides {
		l.override(entries, &source{name: "--set " + argument, override: i + 1}, argument)
	}
	return top, l.steps(entries)
}

func (l *loader) header(file *source) *header {
	const example = "a pipeline file has `stages:` and under it a list such as `- instrument: {sources: p.c}`; " +
		"`covpipe init SOURCE...` writes one"
	root := l.parse(file)
	switch {
	case root == nil || root.kind == brokenNode:
		return nil
	case root.kind == nullNode:
		l.add(file.start(), "the file is empty; %s", example)
		return nil
	case root.kind != mappingNode:
		l.add(root.at, "expected `stages:` but found %s; %s", root, example)
		return nil
	}
	// Whatever else a newer format holds is no mistake of its author.
	if version := root.get("version"); version != nil {
		if n, err := parseWhole(version.text); err == nil && n.IsInt64() && n.Int64() > formatVersion {
			l.add(version.at, "this file has version %d, and this covpipe reads version %d; upgrade covpipe", n, formatVersion)
			return nil
		}
	}
	top := defaultHeader()
	d := l.newDecoder("", root.at)
	d.decode(root, reflect.ValueOf(top).Elem(), "", nil)
	d.check(reflect.ValueOf(top))
	return top
}

func readFile(path string) (string, error) {
	name := text.Printable(path)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: no such pipeline file; name another, or write one with `covpipe init SOURCE...`", name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the pipeline file: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; name the pipeline file, such as %s", name, filepath.Join(name, "pipeline.yaml"))
	}
	content, err := io.ReadAll(io.LimitReader(text.NewReader(file), maxFileBytes+1))
	if err != nil {
		return "", fmt.Errorf("cannot read the pipeline file: %w", err)
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s:1:1: the file is larger than the limit of %s; keep tests in a file of their own, read by `load-tests`",
			name, humanize.IBytes(maxFileBytes))
	}
	return string(content), nil
}

// realFolder resolves links before it cleans the path, since "link/.." is not ".".
func realFolder(path string) (string, error) {
	folder, _ := filepath.Split(path)
	if !filepath.IsAbs(folder) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		folder = current + string(filepath.Separator) + folder
	}
	return filepath.EvalSymlinks(folder)
}
