package starter

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/text"
)

// libraries says what to link with where a source includes a header from the system.
var libraries = []struct{ header, flags string }{
	{"gmock/gmock.h", "-lgmock"},
	{"gtest/gtest.h", "-lgtest_main -lgtest -pthread"},
	{"gmock/gmock.h", "-lgtest_main -lgtest -pthread"},
	{"catch2/catch_test_macros.hpp", "-lCatch2Main -lCatch2"},
	{"catch2/catch_all.hpp", "-lCatch2Main -lCatch2"},
	{"pthread.h", "-pthread"},
	{"math.h", "-lm"},
}

// compile builds a list of sources, which the pipeline file names by the patterns.
func (d *design) compile(patterns, files []string) {
	d.Build.set("sources", list(patterns))
	flags, linkFlags := d.flagsFor(files)
	if flags != nil {
		d.Build.set("flags", list(flags))
	}
	if linkFlags != nil {
		d.Build.set("link-flags", list(linkFlags))
	}
}

// compileEach builds a program from each of mains and all of library, and returns the commands that start them.
func (d *design) compileEach(mains, library []string) []string {
	const folder = "covpipe-tests"
	loop := `for t in %s; do p=%s/${t%%.*}; mkdir -p "${p%%/*}" && %s || exit; done`
	command := d.compilerCall(`"$p" "$t"`, mains, library)
	d.buildByCommand("a program for each test", fmt.Sprintf(loop, text.ShellWords(mains...), folder, command))
	return lists.Map(mains, func(main string) string { return text.ShellWords(path.Join(folder, pathname.WithExt(main, ""))) })
}

// compileInPlace builds a program in the project's top folder, where scripts that give its path expect it.
func (d *design) compileInPlace(main string, library []string) {
	d.buildByCommand("./"+stem(main), d.compilerCall(text.ShellWords(stem(main), main), []string{main}, library))
}

// compilerCall is a shell command. In it, outputAndMain names the program and one of mains.
func (d *design) compilerCall(outputAndMain string, mains, library []string) string {
	files := slices.Concat(mains, library)
	flags, linkFlags := d.flagsFor(files)
	compiler := "$CC"
	if slices.ContainsFunc(files, func(file string) bool { return path.Ext(file) != ".c" }) {
		compiler = "$CXX"
	}
	return strings.TrimSpace(compiler + " -o " + outputAndMain + " " + text.ShellWords(slices.Concat(library, flags, linkFlags)...))
}

// flagsFor finds the folders of headers and the libraries that some sources need.
func (d *design) flagsFor(files []string) (flags, linkFlags []string) {
	for _, s := range d.sources {
		if !slices.Contains(files, s.path) && (!s.isHeader || s.role == vendored) {
			continue
		}
		for _, header := range s.includes {
			if folder, own := d.includeFolder(s, header); own && folder != "" {
				flags = addNew(flags, "-I"+folder)
			}
		}
		for _, library := range libraries {
			if _, own := d.includeFolder(s, library.header); !own && slices.Contains(s.includes, library.header) {
				linkFlags = addNew(linkFlags, strings.Fields(library.flags)...)
			}
		}
	}
	return flags, linkFlags
}

// includeFolder finds a header in the project. The folder is empty if the compiler finds the header by itself.
func (p *project) includeFolder(from source, header string) (folder string, own bool) {
	for _, s := range p.sources {
		if s.path == path.Join(path.Dir(from.path), header) {
			return "", true
		}
		if rest, ok := strings.CutSuffix("/"+s.path, "/"+header); ok && !own {
			folder, own = path.Clean("."+rest), true
		}
	}
	return folder, own
}

// uses reports whether other code includes the header that belongs to a vendored source.
func (p *project) uses(unit source) bool {
	return slices.ContainsFunc(p.sources, func(s source) bool {
		return s.role != vendored && slices.ContainsFunc(s.includes, func(header string) bool { return stem(header) == stem(unit.path) })
	})
}

// stem is a file's name without its folder and its extension.
func stem(file string) string { return pathname.WithExt(path.Base(file), "") }

// addNew appends the items that the list does not hold yet.
func addNew(list []string, items ...string) []string { return lists.Distinct(append(list, items...)) }
