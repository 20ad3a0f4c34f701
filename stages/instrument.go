package stages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/sandbox"
	"covpipe/stage"
)

var instrumentStage = &stage.Stage{
	Name: "instrument", Version: 1,
	Summary: "Build the program with coverage counters.",
	Details: "Give exactly one of `sources`, `build`, `cmake` and `meson`. With `sources` the program is published as `bin/<name>`. " +
		"With the others, compiler wrappers add the coverage flags and `-O0` after the project's own. " +
		"A program with `LLVMFuzzerTestOneInput` and no `main` gets a driver. " +
		"The build is brought up to date on every run, and tests run again only if the program has changed.",
	Defaults: func() stage.Options { return &instrumentOptions{} },
}

type instrumentOptions struct {
	Sources    []string      `json:"sources" doc:"C and C++ files (globs), compiled outside your folders."`
	Build      string        `json:"build" doc:"A shell command that builds the program. What it writes goes to the workdir."`
	CMake      *cmakeOptions `json:"cmake" doc:"A CMake project, built in the workdir."`
	Meson      *mesonOptions `json:"meson" doc:"A Meson project, built in the workdir."`
	Binary     []string      `json:"binary" doc:"The programs that count (names or globs); all that the build made if left out."`
	Compiler   string        `json:"compiler" doc:"The compiler; CC or CXX if left out, else gcc or g++ by extension."`
	Flags      []string      `json:"flags" doc:"Compiler flags, one an item. They come after -O0, and so overrule it."`
	LinkFlags  []string      `json:"link-flags" doc:"Linker flags, one an item."`
	Conditions bool          `json:"conditions" doc:"Count each condition's outcomes, for matrix.criterion: condition. It needs GCC 14."`
	Gcov       string        `json:"gcov" doc:"The gcov that verifies the pick; the compiler's own if left out."`
}

type cmakeOptions struct {
	Source string   `json:"source" shorthand:"true" doc:"The folder of CMakeLists.txt; the pipeline's folder if left out."`
	Args   []string `json:"args" doc:"Arguments for configuring, one an item."`
}

type mesonOptions struct {
	Source string   `json:"source" shorthand:"true" doc:"The folder of meson.build; the pipeline's folder if left out."`
	Args   []string `json:"args" doc:"Arguments for meson setup, one an item."`
}

func (o *instrumentOptions) Check() []stage.Problem {
	var p problems
	p.exactlyOne("sources: [p.cpp]", alternative{"sources", len(o.Sources) > 0},
		alternative{"build", o.Build != ""}, alternative{"cmake", o.CMake != nil}, alternative{"meson", o.Meson != nil})
	if p == nil {
		p.addIf(len(o.Sources) > 0 && len(o.Binary) > 0, "binary",
			"`binary` is for `build`, `cmake` and `meson`; with `sources`, remove it")
	}
	return p
}

func (o *instrumentOptions) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, artifact.Build)
	return stage.Work{Always: true, Pinned: true, Facts: o.facts, Run: func(c *stage.Context) error {
		built, err := o.build(c)
		if err != nil {
			return instrumentAdvice.add(err)
		}
		program := built.Program
		c.Identity = built.Identity
		c.Watch(built.Read...)
		c.Guard(lists.Map(slices.Concat(program.Binaries, program.Libraries), program.Layer.Find)...)
		if program.Recipe != nil {
			if err := c.PublishCopy(publishedBinary(program), 0o777, program.Binaries[0]); err != nil {
				return err
			}
		}
		return save(c, program)
	}}
}

var instrumentAdvice = advice{
	toolchain.ErrCompiler: "%w; install GCC or Clang, or name one in instrument.compiler",
	toolchain.ErrGcov:     "%w; name it in instrument.gcov",
	build.ErrConditions:   "instrument.conditions: %w, and name it in instrument.compiler",
	build.ErrBinary:       "instrument.binary: %w",
	build.ErrFlags:        "%w; check instrument.flags",
	build.ErrNoProject:    "%w; name its folder in `source`",
	build.ErrNoProgram:    "%w; if an option turns the tests on, add it to the build's `args` or command",
}

func publishedBinary(p *build.Program) string {
	return filepath.Join("bin", filepath.Base(p.Binaries[0]))
}

func (o *instrumentOptions) build(c *stage.Context) (*build.Result, error) {
	builder, err := o.builder(c.Root)
	if err := errors.Join(err, o.checkWords(), os.MkdirAll(c.Cache, 0o777)); err != nil {
		return nil, err
	}
	c.Status("building")
	return builder.Build(c, build.Job{
		Root: c.Root, Dir: filepath.Join(c.Dir, "program"), Cache: pathname.Resolved(c.Cache), Ignore: sandbox.PolicyOf(c).Own,
		Gcov: o.Gcov, Force: c.Force, Jobs: c.Jobs, Progress: c.Progress,
	})
}

func (o *instrumentOptions) builder(root string) (build.Builder, error) {
	settings := build.Settings{Compiler: o.Compiler, Flags: o.Flags, LinkFlags: o.LinkFlags, Conditions: o.Conditions}
	switch {
	case o.Build != "":
		return build.Command{Script: o.Build, Binaries: o.Binary, Settings: settings}, nil
	case o.CMake != nil:
		return build.CMake{Source: o.CMake.Source, Args: o.CMake.Args, Binaries: o.Binary, Settings: settings}, nil
	case o.Meson != nil:
		return build.Meson{Source: o.Meson.Source, Args: o.Meson.Args, Binaries: o.Binary, Settings: settings}, nil
	}
	sources, err := glob.Files(root, o.Sources)
	return build.Recipe{Sources: sources, Settings: settings}, err
}

// facts let `covpipe status`, which builds nothing, see the usual causes of a new build.
func (o *instrumentOptions) facts(_ context.Context, env stage.Env) (map[string]string, error) {
	facts := build.Variables()
	sources, err := glob.Files(env.Root, o.Sources)
	facts["source files"] = strings.Join(sources, ", ")
	return facts, err
}

// These match several words written as one item. Tools often take such an item
// without complaint, as a macro or a folder with a space in it.
var (
	severalFlags = regexp.MustCompile(`^(-[^"']*\s-+[A-Za-z]|-([DUILlx]|include|isystem)\s)`)
	severalArgs  = regexp.MustCompile(`^-D\s*[\w:]+=[^-\s]\S*\s+-[DG]|^-G.*\s-D`)
)

func (o *instrumentOptions) checkWords() error {
	check := func(option string, items []string, several *regexp.Regexp) error {
		if i := slices.IndexFunc(items, several.MatchString); i >= 0 {
			words := strings.Join(strings.Fields(items[i]), ", ")
			return fmt.Errorf("instrument.%s: %q would be passed as one word; write [%s]", option, items[i], words)
		}
		return nil
	}
	return errors.Join(check("flags", o.Flags, severalFlags), check("link-flags", o.LinkFlags, severalFlags),
		check("cmake.args", orZero(o.CMake).Args, severalArgs), check("meson.args", orZero(o.Meson).Args, severalArgs))
}

// BuildCommand returns the pipeline's own command for a build, if it has one. What that makes under covpipe stays in the sandbox.
func BuildCommand(p *spec.Pipeline) string {
	for _, step := range p.Steps {
		if o, ok := step.Options.(*instrumentOptions); ok {
			return strings.TrimSpace(o.Build)
		}
	}
	return ""
}
