package stages

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/glob"
	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/pipeline/stage"
)

var instrumentStage = &stage.Stage{
	Name: "instrument", Version: 1,
	Summary: "Build the program once, with coverage counters.",
	Details: "Give exactly one of `sources`, `build` and `cmake`. With `sources` the program is published as `bin/<name>`, " +
		"and a source with `LLVMFuzzerTestOneInput` and no `main` gets a driver. " +
		"With the other two, compiler wrappers add the coverage flags and `-O0` after the project's own.",
	Defaults: func() stage.Options { return &instrumentOptions{} },
}

type instrumentOptions struct {
	Sources   []string      `json:"sources" doc:"C and C++ files (globs), compiled outside your folders."`
	Build     string        `json:"build" doc:"A shell command that builds the program, run in the pipeline's folder."`
	CMake     *cmakeOptions `json:"cmake" doc:"A CMake project, built in the workdir."`
	Binary    []string      `json:"binary" doc:"The programs (names or globs) that build or cmake makes. For cmake, all of them if left out."`
	Compiler  string        `json:"compiler" doc:"The compiler; CC or CXX if left out, else gcc or g++ by extension."`
	Flags     []string      `json:"flags" doc:"Compiler flags, one an item. They come after -O0, and so overrule it."`
	LinkFlags []string      `json:"link-flags" doc:"Linker flags, one an item."`
	Gcov      string        `json:"gcov" doc:"The gcov that verifies the pick; the compiler's own if left out."`
}

type cmakeOptions struct {
	Source string   `json:"source" shorthand:"true" doc:"The folder of CMakeLists.txt; the pipeline's folder if left out."`
	Args   []string `json:"args" doc:"Arguments for configuring, one an item."`
}

func (o *instrumentOptions) Check() []stage.Problem {
	var p problems
	p.exactlyOne("sources: [p.cpp]",
		alternative{"sources", len(o.Sources) > 0}, alternative{"build", o.Build != ""}, alternative{"cmake", o.CMake != nil})
	if p == nil {
		p.addIf(o.Build != "" && len(o.Binary) == 0, "build", "`build` needs `binary`, the program that it makes")
		p.addIf(len(o.Sources) > 0 && len(o.Binary) > 0, "binary", "`binary` is for `build` and `cmake`; with `sources`, remove it")
	}
	return p
}

func (o *instrumentOptions) Bind(p *stage.Ports) stage.Work {
	save := stage.Make(p, artifact.Build)
	return stage.Work{Pinned: true, Facts: o.facts, Run: func(c *stage.Context) error {
		built, err := o.build(c)
		if err != nil {
			return err
		}
		c.Watch(built.Read...)
		c.Watch(built.Absent...)
		c.Identity = cmp.Or(built.Identity, " ")
		c.Guard(built.Made...)
		c.Guard(built.Program.Binaries...)
		if binary := built.Program.Binaries; built.Program.Recipe != nil {
			if err := publishCopy(c, publishedBinary(built.Program), binary[0]); err != nil {
				return err
			}
		}
		return save(c, built.Program)
	}}
}

func publishedBinary(p *build.Program) string {
	return filepath.Join("bin", filepath.Base(p.Binaries[0]))
}

func (o *instrumentOptions) build(c *stage.Context) (*build.Result, error) {
	job := build.Job{
		Root: c.Root, Dir: filepath.Join(c.Dir, "program"), Cache: c.Cache, Ignore: c.Own(),
		Gcov: o.Gcov, Jobs: c.Jobs, Progress: c.Progress,
	}
	if err := errors.Join(os.MkdirAll(job.Dir, 0o777), os.MkdirAll(job.Cache, 0o777)); err != nil {
		return nil, err
	}
	if len(o.Sources) == 0 {
		c.Status("building")
		return build.FromProject(c, job, o.project())
	}
	recipe, err := o.recipe(c.Root)
	if err != nil {
		return nil, err
	}
	return build.FromSources(c, job, recipe)
}

func (o *instrumentOptions) facts(ctx context.Context, env stage.Env) (map[string]string, error) {
	if len(o.Sources) == 0 {
		return o.project().Facts(ctx, env.Root, env.Own())
	}
	recipe, err := o.recipe(env.Root)
	if err != nil {
		return nil, err
	}
	facts := map[string]string{"source files": strings.Join(recipe.Sources, ", ")}
	toolchain, err := recipe.Facts(ctx, env.Root)
	maps.Copy(facts, toolchain)
	return facts, err
}

func (o *instrumentOptions) recipe(root string) (build.Recipe, error) {
	sources, err := glob.Files(root, o.Sources)
	return build.Recipe{Sources: sources, Compiler: o.Compiler, Flags: o.Flags, LinkFlags: o.LinkFlags}, err
}

func (o *instrumentOptions) project() build.Project {
	project := build.Project{Command: o.Build, Binaries: o.Binary, Compiler: o.Compiler, Flags: o.Flags, LinkFlags: o.LinkFlags}
	if o.CMake != nil {
		project.CMakeSource, project.CMakeArgs = cmp.Or(o.CMake.Source, "."), o.CMake.Args
	}
	return project
}
