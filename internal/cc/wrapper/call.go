package wrapper

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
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

// instrument runs the compiler with counters, and records what it did.
// The last flag wins: ours over the build's, and the user's over ours.
func (c *call) instrument() error {
	began := time.Now()
	var linkFlags []string
	if c.Links() {
		linkFlags = c.linkFlags()
	}
	done := c.bestAttempt(slices.Concat(c.coverageFlags(), c.own.Words(), linkFlags))
	if err := done.report(); err != nil {
		return err
	}
	inputs := slices.Clone(c.Options)
	for _, source := range c.Sources {
		if source.Language.Measured() && !c.Options.Has("-S") {
			unit := c.describe(source, done.added, began)
			if err := errors.Join(c.Records.SaveCompiled(unit), c.Records.KeepGenerated(unit)); err != nil {
				return err
			}
			inputs[source.Index] = flags.Option{unit.Object}
		}
	}
	if !c.Links() {
		return nil
	}
	inputs = inputs.Without(flags.Outputs...).Without("-x")
	return c.recordLink(slices.Concat(done.driver, inputs.Words(), c.own.Words(), []string{"--coverage"}, linkFlags))
}

func (c *call) command(args []string) *exec.Cmd {
	return exec.Command(c.compiler[0], slices.Concat(c.compiler[1:], args)...)
}

var oldGCC = regexp.MustCompile(`^([4-9]|10)\b`)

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
	// Up to GCC 10, all the calls that compile a source and link it in one step write the same notes file. Their programs
	// must then have the same stamp, which takes a fixed seed. But with a seed GCC deletes any .gcda file in this folder.
	if counters, _ := filepath.Glob("*.gcda"); c.Links() && counters == nil {
		if version, _ := c.command([]string{"-dumpversion"}).Output(); oldGCC.Match(version) {
			words = append(words, "-frandom-seed=covpipe")
		}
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

// describe makes the record of a source that has just been compiled.
func (c *call) describe(source flags.Source, added []string, began time.Time) record.Compiled {
	unit := record.Compiled{Optimised: slices.Equal(added, optimised), Settings: c.Digest, Build: c.Installed, Unit: record.Unit{
		Source: source.Path, Dir: c.dir, Compiler: c.compiler, Env: record.Env(),
		Flags: slices.Concat(c.flagsOf(source), added, c.own.Words()), Coverage: c.coverageFlags(),
	}}
	stem := pathname.WithExt(filepath.Base(source.Path), "")
	if c.Links() {
		unit.Object = c.linkOutput() + "-" + record.Digest(source.Path) + ".o"
		unit.Notes, unit.Code = c.findNotes(stem+".gcno"), c.Records.CodeOf(unit.Object)
		// The compiler has thrown its object away. If it makes none now, builds are compared by their sources.
		_ = errors.Join(os.RemoveAll(unit.Code), os.MkdirAll(filepath.Dir(unit.Code), 0o777),
			c.command(slices.Concat(unit.Coverage, unit.Flags, []string{"-w", "-c", source.Path, "-o", unit.Code})).Run())
	} else {
		unit.Object = pathname.Abs(c.dir, cmp.Or(c.Output, stem+".o"))
		unit.Digest, unit.Notes = record.DigestFile(unit.Object), pathname.WithExt(unit.Object, ".gcno")
		unit.Code = unit.Object
	}
	unit.NotesDigest = record.DigestFile(unit.Notes)
	// A separate run of the preprocessor lists the headers, so that the build's own dependency files stay as it wants them.
	// If that run fails, only the source is known.
	rule, _ := c.command(slices.Concat(unit.Flags, []string{"-w", "-M", source.Path})).Output()
	unit.SetFiles(string(rule), began, record.DigestFile)
	return unit
}

// findNotes looks for the notes of a source that was linked in the same step.
// Compilers and their versions disagree about the place, so the newest file wins.
func (c *call) findNotes(name string) string {
	output := c.linkOutput()
	return slices.MaxFunc([]string{
		output + "-" + name, pathname.WithExt(output, "") + "-" + name,
		filepath.Join(c.dir, name), filepath.Join(filepath.Dir(output), name),
	}, func(a, b string) int { return record.Modified(a).Compare(record.Modified(b)) })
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
