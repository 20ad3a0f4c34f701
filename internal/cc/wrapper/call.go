package wrapper

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
)

// A call is one use of a wrapper.
type call struct {
	*Set
	flags.Call
	compiler []string
	dir      string
	// own are the user's flags that suit the call's language.
	own flags.List
}

// compilesCode is true of a precompiled header too, which must get the flags of the sources that use it.
func (c *call) compilesCode() bool {
	return slices.ContainsFunc(c.Sources, func(s flags.Source) bool { return s.Language.Measured() || s.Language == flags.Header })
}

// instrument does what the call asks for, with counters, and records it. Each source is compiled
// by itself, even if the call also links, so that its object can be kept.
func (c *call) instrument() error {
	if len(c.Sources) == 1 && !c.Links() {
		return c.compile()
	}
	inputs := slices.Clone(c.Options)
	for _, source := range c.Sources {
		if c.Links() && !source.Language.Measured() {
			continue
		}
		alone := c.only(source)
		if err := alone.compile(); err != nil {
			return err
		}
		inputs[source.Index] = flags.Option{alone.Output}
	}
	if !c.Links() {
		return nil
	}
	if !slices.ContainsFunc(c.Sources, func(s flags.Source) bool { return s.Stated != "" && !s.Language.Measured() }) {
		inputs = inputs.Without("-x")
	}
	if c.compilesCode() {
		inputs = append(inputs.Without("-M", "-Wp,-M"), flags.Option{unusedFlags})
	}
	return c.like(inputs.Words()).link()
}

// unusedFlags lets Clang pass over the flags of a link while it compiles, and the reverse. GCC ignores it.
const unusedFlags = "-Wno-unused-command-line-argument"

func (c *call) like(args []string) *call {
	other := *c
	other.Call = flags.ParseCall(args)
	return &other
}

// only gives a call that compiles just one of the sources.
func (c *call) only(source flags.Source) *call {
	words := c.Options.Filter(func(o flags.Option) bool { return !o.IsForLinker() && !o.Is("-x", "-o") }).Words()
	if source.Stated != "" {
		words = append(words, "-x", source.Stated)
	}
	if c.Links() {
		object := c.linkOutput() + "-" + pathname.WithExt(filepath.Base(source.Path), "-") + strconv.Itoa(source.Index) + ".o"
		words = append(words, unusedFlags, "-c", "-o", object)
	}
	return c.like(append(words, source.Path))
}

// compile is for a call with one source. The last flag wins: ours over the build's, and the user's over ours.
func (c *call) compile() error {
	source, rest := c.Sources[0], slices.Concat(c.coverageFlags(), c.own.Words())
	if !source.Language.Measured() || c.Options.Has("-S") {
		return c.bestAttempt(rest).report()
	}
	labels := c.shortLabels()
	unit, entry := c.describe(source, labels)
	if labels != nil && slices.ContainsFunc(unit.Files, c.usesPath) {
		labels = nil
		unit, entry = c.describe(source, nil)
	}
	made, found := entry.restore(unit.Object)
	if !found {
		done := c.bestAttempt(slices.Concat(labels, rest))
		if err := done.report(); err != nil {
			return err
		}
		made = cached{Added: done.added, Origin: c.Root}
		if err := entry.store(made, unit.Object); err != nil {
			return err
		}
	}
	unit.Flags, unit.Optimised = slices.Concat(c.flagsOf(source), made.Added, labels, c.own.Words()), slices.Equal(made.Added, optimised)
	unit.Digest, unit.NotesDigest, unit.Code = record.DigestFile(unit.Object), record.DigestFile(unit.Notes), entry.code()
	if made.Origin != c.Root {
		unit.Origin = made.Origin
	}
	return errors.Join(c.Records.SaveCompiled(unit), c.Records.KeepGenerated(unit, sandbox.OffSite))
}

func (c *call) link() error {
	runtime, err := c.Support.Runtime(context.Background(), c.compiler, slices.Concat(c.Options, c.Flags, c.LinkFlags))
	if err != nil {
		return err
	}
	c.Options = slices.Concat(flags.Parse(runtime.Before...), c.Options)
	rest := slices.Concat(c.own.Words(), []string{"--coverage"}, c.linkFlags(), runtime.After)
	done := c.bestAttempt(rest)
	if err := done.report(); err != nil {
		return err
	}
	return c.recordLink(slices.Concat(done.driver, c.Options.Without(flags.Outputs...).Words(), rest))
}

func (c *call) command(args []string) *exec.Cmd {
	return exec.Command(c.compiler[0], slices.Concat(c.compiler[1:], args)...)
}

func (c *call) coverageFlags() []string {
	words := []string{"--coverage"}
	if !c.compilesCode() {
		return words
	}
	// The debugging information tells which functions of a test program can be its cases.
	words = append(append(words, "-fprofile-update=atomic", "-g"), flags.Sections...)
	if c.Conditions {
		words = append(words, flags.Conditions)
	}
	if len(slices.Concat(c.Options, c.own).Only("-ansi", "-std=c", "--std=c", "-std=iso")) > 0 {
		words = append(words, c.Support.ForkFlags()...)
	}
	return words
}

func (c *call) linkFlags() []string {
	var words []string
	// The search path makes a program load the project's shared libraries, and not the system's of the same name.
	// A static PIE would crash if it had a search path.
	if !c.Options.Has("-static-pie") {
		words = []string{"-Xlinker", "-rpath", "-Xlinker", c.Libraries}
	}
	libraries := append(c.Flags.Filter(flags.Option.IsForLinker), c.LinkFlags...)
	if len(libraries) > 0 && len(c.Options.Only("-x")) > 0 {
		words = append(words, "-x", "none")
	}
	return append(words, libraries.Words()...)
}

func (c *call) linkOutput() string { return pathname.Abs(c.dir, cmp.Or(c.Output, "a.out")) }

// flagsOf gives the build's own flags for compiling one of the call's sources.
func (c *call) flagsOf(source flags.Source) []string {
	options := c.Options.Without(flags.Outputs...).Without(flags.Coverage...).Filter(func(o flags.Option) bool {
		// A precompiled header would hide the files that it was made from.
		return !o.IsForLinker() && o[0] != "-c" && !o.Is("-x") && !slices.Contains(o, "-include-pch")
	})
	if source.Stated != "" {
		options = append(options, flags.Option{"-x", source.Stated})
	}
	return options.Words()
}

// describe begins the record of a source, and finds its place in the cache. A separate run of the preprocessor tells
// what it reads, so that the build's own dependency files stay as it wants them. If that run fails, only the source is known.
func (c *call) describe(source flags.Source, labels []string) (record.Compiled, cacheEntry) {
	began := time.Now()
	unit := record.Compiled{Settings: c.Digest, Build: c.Installed, Unit: record.Unit{
		Source: source.Path, Dir: c.dir, Compiler: c.compiler, Env: record.Env(), Coverage: c.coverageFlags(),
		Object: pathname.Abs(c.dir, cmp.Or(c.Output, pathname.WithExt(filepath.Base(source.Path), ".o"))),
	}}
	unit.Notes = pathname.WithExt(unit.Object, ".gcno")
	rules := filepath.Join(c.Cache, "rules-"+strconv.Itoa(os.Getpid()))
	defer os.Remove(rules)
	preprocess := c.command(slices.Concat(c.flagsOf(source), unoptimised, labels, c.own.Words(),
		[]string{"-w", "-E", "-P", "-MD", "-MF", rules, source.Path}))
	// An object is not made again just because the clock has moved on.
	preprocess.Env = append(os.Environ(), "SOURCE_DATE_EPOCH=0")
	code, err := preprocess.Output()
	rule, _ := os.ReadFile(rules)
	unit.SetFiles(string(rule), began, record.DigestFile)
	return unit, c.entryFor(unit, code, err == nil)
}

func (c *call) recordLink(words []string) error {
	output := c.linkOutput()
	// Some calls that look like links make nothing, such as a question to the linker.
	if !pathname.IsFile(output) {
		return nil
	}
	err := objfile.ProtectCounters(output)
	link := record.Link{Dir: c.dir, Output: output, Compiler: c.compiler, Flags: words, Env: record.Env()}
	return errors.Join(err, c.Records.SaveLinked(record.Linked{Link: link, Digest: record.DigestFile(output), Time: time.Now()}))
}
