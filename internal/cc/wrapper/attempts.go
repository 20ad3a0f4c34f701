package wrapper

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/flags"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// A build that works plainly must work with counters too, but some need their optimisation. So where a
// call fails, the wrapper tries again with less of a change. These flags follow the build's own.
var (
	unoptimised = []string{"-O0", "-U_FORTIFY_SOURCE", "-Wp,-U_FORTIFY_SOURCE"}
	// quiet is for warnings that only -O0 or the counters cause, and that -Werror makes fatal.
	quiet = append(slices.Clone(unoptimised), "-w")
	// optimised is for code that needs the optimiser, as for a constant in asm or a C99 inline function.
	optimised = []string{"-w"}
)

// An attempt is one run of the real compiler.
type attempt struct {
	// added are the flags that set the optimisation. driver holds covpipe's main for a fuzz target, if that was linked in.
	added, driver []string
	stderr        []byte
	err           error
}

var (
	missingMain   = regexp.MustCompile("undefined (reference to `|symbol: )main\\b|\"_main\", referenced")
	missingSymbol = regexp.MustCompile(`(?i)undefined (reference|symbol)`)
)

// try runs the compiler with the flags that follow the build's. A link that lacks only a main gets the fuzz driver.
func (c *call) try(added, rest []string) attempt {
	a := c.run(nil, added, rest)
	if a.err != nil && missingMain.Match(a.stderr) {
		if driver, err := c.Support.FuzzDriver(context.Background(), c.compiler, c.Options); err == nil {
			// Code that is no fuzz target keeps the message about its main.
			if again := c.run([]string{driver}, added, rest); !bytes.Contains(again.stderr, []byte("LLVMFuzzerTestOneInput'")) {
				return again
			}
		}
	}
	return a
}

func (c *call) run(driver, added, rest []string) attempt {
	var stderr bytes.Buffer
	cmd := c.command(slices.Concat(driver, c.Options.Words(), added, rest))
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), "LANGUAGE=C"), os.Stdin, os.Stdout, &stderr
	err := cmd.Run()
	return attempt{added, driver, stderr.Bytes(), err}
}

// report passes on what the compiler said.
func (a attempt) report() error {
	_, err := os.Stderr.Write(a.stderr)
	return errors.Join(a.err, err)
}

// bestAttempt gives the first attempt that succeeds, or else the first of all.
func (c *call) bestAttempt(rest []string) attempt {
	var added []string
	if c.compilesCode() {
		added = unoptimised
	}
	first := c.try(added, rest)
	if first.err == nil {
		return first
	}
	if c.compilesCode() && c.passesPlainly() {
		for _, milder := range [][]string{quiet, optimised} {
			if a := c.try(milder, rest); a.err == nil {
				return a
			}
		}
	}
	// A link may lack a function that only the optimiser would have inlined. If optimising does not help, the objects are restored.
	units := c.blamedUnits(first.stderr)
	if units != nil && c.recompile(units, true) == nil {
		if a := c.try(added, rest); a.err == nil {
			return a
		}
	}
	first.err = errors.Join(first.err, c.recompile(units, false))
	return first
}

// passesPlainly reports whether the sources are valid with the build's own flags.
// A build may expect a compilation to fail, so an error that covpipe did not cause must not be mended.
func (c *call) passesPlainly() bool {
	return !slices.ContainsFunc(c.Sources, func(source flags.Source) bool {
		check := []string{"-fsyntax-only", unusedFlags, source.Path}
		return c.command(slices.Concat(c.flagsOf(source), c.own.Words(), check)).Run() != nil
	})
}

// A blamedUnit is an object that misses a symbol. archive is the static library that holds it, if one does.
type blamedUnit struct {
	*record.Compiled
	archive string
}

// blamedMember matches the way that linkers name an object in a static library.
var blamedMember = regexp.MustCompile(`(\S+\.a)\(([^)]+)\)`)

// blamedUnits lists the objects that a failed link complains of, and that the build wanted optimised.
func (c *call) blamedUnits(stderr []byte) (blamed []blamedUnit) {
	if !missingSymbol.Match(stderr) {
		return nil
	}
	units, _ := c.Records.All()
	for _, u := range units {
		if u.Optimised || len(flags.Parse(u.Flags...).Only("-O").Without("-O0")) == 0 {
			continue
		}
		if bytes.Contains(stderr, []byte(pathname.Rel(c.dir, u.Object)+":")) || bytes.Contains(stderr, []byte(u.Object+":")) {
			blamed = append(blamed, blamedUnit{u, ""})
		} else if archive := c.blamedArchive(stderr, u); archive != "" {
			blamed = append(blamed, blamedUnit{u, archive})
		}
	}
	return blamed
}

// blamedArchive finds the static library in which the linker names a unit's object.
func (c *call) blamedArchive(stderr []byte, u *record.Compiled) string {
	for _, match := range blamedMember.FindAllSubmatch(stderr, -1) {
		archive, name := pathname.Abs(c.dir, string(match[1])), filepath.Base(u.Object)
		if filepath.Base(string(match[2])) != name {
			continue
		}
		// Members are replaced by name, so there must be only one of this name.
		listing, _ := exec.Command("ar", "t", archive).Output()
		namesakes := slices.DeleteFunc(strings.Split(string(listing), "\n"), func(line string) bool { return line != name })
		members, _, err := objfile.ReadMembers(archive)
		isUnit := func(member []byte) bool { return record.DigestBytes(member) == u.Digest }
		if err == nil && len(namesakes) == 1 && slices.ContainsFunc(members, isUnit) {
			return archive
		}
	}
	return ""
}

// recompile makes the objects of units again, with the build's own optimisation or as they were recorded.
func (c *call) recompile(units []blamedUnit, optimise bool) error {
	for _, blamed := range units {
		u := *blamed.Compiled
		if optimise {
			u.Flags = slices.DeleteFunc(slices.Clone(u.Flags), func(word string) bool { return word == "-O0" })
			u.Flags, u.Optimised = append(u.Flags, optimised...), true
		}
		cmd := exec.Command(u.Compiler[0], slices.Concat(u.Compiler[1:], u.Flags, u.Coverage, []string{"-c", u.Source, "-o", u.Object})...)
		cmd.Dir, cmd.Env = u.Dir, slices.Concat(os.Environ(), u.Env, []string{"PWD=" + u.Dir})
		err := cmd.Run()
		if err == nil && blamed.archive != "" {
			err = exec.Command("ar", "rs", blamed.archive, u.Object).Run()
		}
		if err != nil {
			return err
		}
		u.Digest, u.NotesDigest, u.Code, u.Origin = record.DigestFile(u.Object), record.DigestFile(u.Notes), u.Object, ""
		if err := c.Records.SaveCompiled(u); err != nil {
			return err
		}
	}
	return nil
}
