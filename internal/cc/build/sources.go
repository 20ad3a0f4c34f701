package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cause"
	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/cc/wrapper"
	"covpipe/internal/pathname"
	"covpipe/internal/trace"
)

// Recipe builds one program from a list of sources, outside the project's folders.
type Recipe struct {
	// Sources are relative to the root, or absolute.
	Sources []string
	Settings
}

// Check refuses sources that, by their names, make no program.
func (r Recipe) Check() error {
	if i := slices.IndexFunc(r.Sources, func(source string) bool { return flags.LanguageOf(source) == flags.Unknown }); i >= 0 {
		return fmt.Errorf("%q is not a C or C++ source: those end in .c, .cc, .cpp or .cxx", r.Sources[i])
	}
	if !r.has(flags.C) && !r.has(flags.CXX) {
		return errors.New("the sources hold no C or C++ file to compile")
	}
	return nil
}

func (r Recipe) has(l flags.Language) bool {
	return slices.ContainsFunc(r.Sources, func(source string) bool { return flags.LanguageOf(source) == l })
}

// findCompiler picks one compiler for all sources, since a program can hold only one version of the coverage runtime.
func (r Recipe) findCompiler(ctx context.Context, root string) (toolchain.Compiler, error) {
	cc, cxx := variable("CC"), variable("CXX")
	if !r.has(flags.CXX) {
		return toolchain.FindCompiler(ctx, cmp.Or(r.Compiler, cc, "gcc"), root)
	}
	if !r.has(flags.C) {
		cc = ""
	}
	return toolchain.FindCompilerFor(ctx, flags.CXX, cmp.Or(r.Compiler, cxx, cc, "g++"), root)
}

// Build compiles the sources that have changed, and links the program.
//
// Plain counters race between threads, but atomic ones make a tight loop far slower. So Build guesses from the
// sources whether there are threads, and builds again with atomic counters if the linked program shows that there may be.
func (r Recipe) Build(ctx context.Context, job Job) (*Result, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	for _, source := range r.Sources {
		if !pathname.IsFile(pathname.Abs(job.Root, source)) {
			return nil, fmt.Errorf("the source %q does not exist in %s", source, job.Root)
		}
	}
	responseFiles := flags.Parse(slices.Concat(r.Flags, r.LinkFlags)...).Only("@").LinkInputs(job.Root)
	r.Settings = r.expanded(job.Root)
	b := &sourceBuild{Job: job, Recipe: r, began: time.Now(), tracker: job.newTracker()}
	compiler, err := r.findCompiler(ctx, job.Root)
	if err != nil {
		return nil, err
	}
	if b.support, err = wrapper.InstallSupport(job.Cache); err != nil {
		return nil, err
	}
	if b.program, err = job.newProgram(ctx, compiler, b.support); err != nil {
		return nil, err
	}
	b.program.System, b.program.Recipe = FromSources, &r
	atomic := b.mentionsThreads()
	err = b.compileAndLink(ctx, atomic)
	if err == nil && !atomic && b.image.MayStartThreads() {
		err = b.compileAndLink(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	return b.result(responseFiles)
}

// A sourceBuild is one run of Recipe.Build.
type sourceBuild struct {
	Job
	Recipe
	began   time.Time
	support wrapper.Support
	program *Program
	tracker *trace.Tracker
	digests record.Digests
	// units, their traces and image are what the last call of compileAndLink left.
	units  []*record.Compiled
	traces []trace.Trace
	image  *objfile.Image
}

var threadHeader = regexp.MustCompile(`<(pthread\.h|threads\.h|omp\.h|thread|future)>`)

func (b *sourceBuild) mentionsThreads() bool {
	options := userFlags(slices.Concat(b.Flags, b.LinkFlags)).Only("-pthread", "-fopenmp", "-fsanitize=", "-l")
	return slices.ContainsFunc(options, func(o flags.Option) bool { return o[0] != "-lm" && o[0] != "-lstdc++" }) ||
		slices.ContainsFunc(b.Sources, func(source string) bool {
			code, err := os.ReadFile(pathname.Abs(b.Root, source))
			return err == nil && flags.LanguageOf(source).Measured() && threadHeader.Match(code)
		})
}

// RestoreCommands gives Units and Links to a program that was stored with only its Recipe, and the files of each source.
func (p *Program) RestoreCommands(includes map[string][]string) {
	units, link := p.plan(filepath.Dir(p.Binaries[0]), nil)
	for i, u := range units {
		units[i].Files = includes[filepath.Clean(u.Source)]
	}
	link.Output = p.Binaries[0]
	p.System, p.Units, p.Links = FromSources, units, []record.Link{link}
}

// plan gives the commands that build a program from its Recipe, with the objects in a folder.
func (p *Program) plan(folder string, env []string) ([]record.Unit, record.Link) {
	var units []record.Unit
	var objects, archives []string
	own := userFlags(p.Recipe.Flags)
	if p.Compiler.Family == toolchain.Clang {
		own = append(own, flags.Option{"-Qunused-arguments"})
	}
	for _, source := range p.Recipe.Sources {
		switch language := flags.LanguageOf(source); language {
		case flags.Header: // A glob such as src/* brings these along.
		case flags.LinkerInput:
			archives = append(archives, flags.Operand(source))
		default:
			object := filepath.Join(folder, safeName(source)+"-"+record.Digest(source)[:8]+".o")
			objects = append(objects, object)
			units = append(units, record.Unit{
				Source: flags.Operand(source), Dir: p.Root, Object: object, Compiler: p.Compiler.Command, Env: env,
				// The user's flags come after -O0 and -x, so that they can overrule both.
				Flags: append([]string{"-O0", "-x", string(language)}, own.For(language).Words()...),
			})
		}
	}
	// Libraries must follow the objects, even those that were given as compiler flags.
	words := slices.Concat(objects, own.Without("-x").Words(), archives, userFlags(p.Recipe.LinkFlags).Without("-x").Words())
	if p.Recipe.has(flags.CXX) && !strings.Contains(strings.Join(p.Compiler.Command, " "), "++") {
		words = append(words, "-lstdc++")
	}
	return units, record.Link{Dir: p.Root, Compiler: p.Compiler.Command, Flags: append(words, "--coverage", "-lm"), Env: env}
}

// compileAndLink keeps the objects with atomic counters in another folder than those with plain ones, since a build may need both.
func (b *sourceBuild) compileAndLink(ctx context.Context, atomic bool) error {
	folder, coverage := filepath.Join(b.Cache, "objects"), append([]string{"--coverage"}, flags.Sections...)
	if atomic {
		folder, coverage = folder+"-atomic", append(coverage, "-fprofile-update=atomic")
	}
	if b.program.Compiler.Family == toolchain.GCC {
		coverage = append(coverage, b.support.ForkFlags()...)
	}
	if b.Conditions {
		coverage = append(coverage, flags.Conditions)
	}
	units, link := b.program.plan(folder, record.Env())
	for i, u := range units {
		units[i].Code = u.Object
		// The seed gives copies of the project equal stamps.
		units[i].Coverage = append(slices.Clone(coverage), "-frandom-seed="+stem(u.Object))
		units[i].Flags = slices.Concat(u.Flags, b.support.HeaderFlags(flags.LanguageOf(u.Source)).Words())
	}
	if err := b.compileChanged(ctx, folder, units); err != nil {
		return err
	}
	return b.link(ctx, link)
}

// link names the program after the source that holds its entry point.
func (b *sourceBuild) link(ctx context.Context, link record.Link) error {
	var main, fuzzTarget string
	for _, u := range b.units {
		linkage, err := objfile.ReadLinkage(u.Object)
		if err != nil {
			return cause.Errorf(ErrFlags, "the compiler made no usable object of %s: %w", u.Source, err)
		}
		if linkage.Symbols["main"] {
			main = u.Source
		}
		if linkage.Symbols["LLVMFuzzerTestOneInput"] {
			fuzzTarget = u.Source
		}
	}
	if main == "" && fuzzTarget != "" {
		driver, err := b.support.FuzzDriver(ctx, link.Compiler, userFlags(b.Flags))
		if err != nil {
			return err
		}
		link.Flags = slices.Insert(link.Flags, len(b.units), driver)
	}
	runtime, err := b.support.Runtime(ctx, link.Compiler, userFlags(slices.Concat(b.Flags, b.LinkFlags)))
	if err != nil {
		return err
	}
	link.Flags = slices.Concat(runtime.Before, flags.Parse(link.Flags...).WithoutSideFiles().Words(), runtime.After)
	link.Output = filepath.Join(b.Dir, "bin", cmp.Or(stem(cmp.Or(main, fuzzTarget, b.units[0].Source)), "a.out"))
	b.program.Binaries, b.program.Links = []string{link.Output}, []record.Link{link}
	err = os.MkdirAll(filepath.Dir(link.Output), 0o777)
	if err := cmp.Or(err, b.linkChanged(ctx, link)); err != nil {
		return err
	}
	b.image, err = objfile.ReadImage(link.Output, filepath.Clean)
	return err
}

func (b *sourceBuild) result(responseFiles []string) (*Result, error) {
	p := b.program
	for _, u := range b.units {
		if notes, err := os.ReadFile(u.Notes); err == nil && flags.LanguageOf(u.Source).Measured() {
			if err := b.addObject(p, u.Source, notes, Object{Counters: objfile.CountersOf(u.Notes), Dir: b.Root, Code: u.Code}); err != nil {
				return nil, err
			}
		}
	}
	if len(p.Objects) == 0 {
		return nil, cause.Errorf(ErrFlags, "%s wrote no coverage notes", strings.Join(p.Compiler.Command, " "))
	}
	inputs, err := readLinkInputs(p.Layer, p.Links, b.units)
	if err != nil {
		return nil, err
	}
	result, err := b.finish(p, b.units, inputs, []*objfile.Image{b.image})
	result.Read = slices.Concat(result.Read, b.filesIn(b.traces...), responseFiles)
	return result, err
}
