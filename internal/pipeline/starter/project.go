package starter

import (
	"context"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/glob"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/suite/runner"
)

// project is a folder as init sees it. Its paths are relative to root, and sorted.
type project struct {
	root    string
	files   []string
	sources []source
	// mains are the sources that hold the main function of one of the project's own programs.
	mains []string
}

// source is a C or C++ file.
type source struct {
	path string
	role role
	// group is the folder that gives the file its role, or else the file itself.
	group    string
	includes []string
	// framework is the test framework that the file uses, or nil.
	framework *runner.Runner
	// isHeader, hasMain and isFuzzTarget say what the file holds.
	isHeader, hasMain, isFuzzTarget bool
}

// role is what a file is for, judged by the names that projects usually give.
type role int

const (
	product role = iota
	test
	example // or a benchmark or a fuzz target
	vendored
)

var (
	folderRoles = map[role]*regexp.Regexp{
		test:     regexp.MustCompile(`(?i)^(t|spec|check|regress(ion)?|(unit|self|.*[-_])?test(s|es|ing|[-_]?suite)?)$`),
		example:  regexp.MustCompile(`(?i)^((example|sample|demo|doc|benchmark)s?|bench|(oss-?)?fuzz(ing|ers?)?)$`),
		vendored: regexp.MustCompile(`(?i)^((third|3rd)[-_]?party|vendor(ed)?|extern(als?)?|deps|subprojects|submodules)$`),
	}
	testName = regexp.MustCompile(`^((?i:(unit|self)?tests?|smoke)([-_.A-Z\d].*)?|.*([-_.](?i:(unit)?tests?|spec)|Tests?)(\..*)?)$`)

	sourceName   = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|c\+\+)$`)
	headerName   = regexp.MustCompile(`(?i)\.(h|hh|hpp|hxx)$`)
	includeLine  = regexp.MustCompile(`(?m)^\s*#\s*include\s*[<"]([^>"]+)`)
	mainFunction = regexp.MustCompile(`(?m)^[ \t]*((int|void|auto)\s+)?main\s*\(`)
	fuzzFunction = regexp.MustCompile(`\bLLVMFuzzerTestOneInput\s*\([^;{]*\{`)
)

// openProject lists a folder, less the build trees and the output of covpipe in it.
func openProject(ctx context.Context, root string) (*project, error) {
	found, err := glob.Search{Root: root, Pattern: "**", Limit: suite.MaxTests}.Find(ctx)
	if err != nil {
		return nil, err
	}
	var trees []string
	for _, file := range found.Files {
		if name := path.Base(file); name == "CMakeCache.txt" || name == "build.ninja" || name == "choice.txt" {
			trees = append(trees, path.Dir(file))
		}
	}
	p := &project{root: root, files: slices.DeleteFunc(found.Files, func(file string) bool { return pathname.Within(file, trees...) })}
	p.addSources(p.files)
	return p, nil
}

// below is the project as seen from one of its folders.
func (p *project) below(folder string) *project {
	if folder == "." {
		return p
	}
	part := &project{root: path.Join(p.root, folder)}
	for _, file := range p.files {
		if name, ok := strings.CutPrefix(file, folder+"/"); ok {
			part.files = append(part.files, name)
		}
	}
	part.addSources(part.files)
	return part
}

func (p *project) addSources(files []string) {
	for _, file := range files {
		s := source{path: file, isHeader: headerName.MatchString(file)}
		if !s.isHeader && !sourceName.MatchString(file) {
			continue
		}
		text := p.read(file)
		for _, match := range includeLine.FindAllStringSubmatch(text, -1) {
			s.includes = append(s.includes, match[1])
		}
		s.hasMain, s.isFuzzTarget = !s.isHeader && mainFunction.MatchString(text), fuzzFunction.MatchString(text)
		s.role, s.group = roleOf(file)
		if i := slices.IndexFunc(runner.All, func(r *runner.Runner) bool { return r.UsedBy(file, []byte(text)) }); i >= 0 {
			s.framework = runner.All[i]
		}
		if s.role == product && s.framework != nil {
			s.role = test
		}
		p.sources = append(p.sources, s)
	}
	p.mains = p.paths(func(s source) bool { return s.hasMain && s.role == product })
}

func roleOf(file string) (r role, group string) {
	r, group = product, file
	names := strings.Split(file, "/")
	if names[0] == "contrib" {
		return example, names[0]
	}
	for i, name := range names[:len(names)-1] {
		for candidate, pattern := range folderRoles {
			switch {
			case !pattern.MatchString(name):
			case r == product:
				r, group = candidate, path.Join(names[:i+1]...)
			case candidate == vendored:
				r = vendored
			}
		}
	}
	switch {
	case runner.OwnsSource(file):
		r = vendored
	case r == product && testName.MatchString(path.Base(file)):
		r = test
	}
	return r, group
}

// read returns the start of a file, which is enough to tell what it is. A file that cannot be read tells nothing.
func (p *project) read(file string) string {
	const most = 4 << 20
	f, err := os.Open(pathname.Abs(p.root, file))
	if err != nil {
		return ""
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, most))
	return string(content)
}

// anyFile reports whether one of the project's own files has a name that matches and a text that is wanted.
func (p *project) anyFile(name *regexp.Regexp, wanted func(file, text string) bool) bool {
	return slices.ContainsFunc(p.files, func(file string) bool {
		if !name.MatchString(path.Base(file)) {
			return false
		}
		r, _ := roleOf(file)
		return r != vendored && wanted(file, p.read(file))
	})
}

func (p *project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(p.files, name) })
}

// paths lists the sources that pass a test.
func (p *project) paths(wanted func(source) bool) (paths []string) {
	for _, s := range p.sources {
		if wanted(s) {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// outOfScope lists the folders and files whose coverage is of no interest.
func (p *project) outOfScope() (groups []string) {
	if len(p.paths(func(s source) bool { return s.role == product })) == 0 {
		return nil
	}
	for _, s := range p.sources {
		// A framework's own code is out of scope by itself.
		if s.role != product && !runner.OwnsSource(s.path) {
			groups = append(groups, s.group)
		}
	}
	return p.shorten(lists.Distinct(groups))
}

// shorten writes one glob for the many files that end alike, as in _test.cc, unless it would match one of the product's.
func (p *project) shorten(groups []string) []string {
	const many = 4
	endingOf := func(file string) string { return testEnding.FindString(file) }
	uses := map[string]int{}
	for _, group := range groups {
		uses[endingOf(group)]++
	}
	for _, file := range p.paths(func(s source) bool { return s.role == product }) {
		delete(uses, endingOf(file))
	}
	return lists.Distinct(lists.Map(groups, func(group string) string {
		if ending := endingOf(group); ending != "" && uses[ending] >= many {
			return "**/*" + ending
		}
		return group
	}))
}

var testEnding = regexp.MustCompile(`[-_](unit)?tests?\.\w+$`)

// missingSubmodules lists the folders that git has been told of, and that hold nothing.
func (p *project) missingSubmodules() (folders []string) {
	for _, entry := range regexp.MustCompile(`(?m)^\s*path\s*=\s*(.*\S)`).FindAllStringSubmatch(p.read(".gitmodules"), -1) {
		if content, _ := os.ReadDir(pathname.Abs(p.root, entry[1])); len(content) == 0 {
			folders = append(folders, entry[1])
		}
	}
	return folders
}
