package runner

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"covpipe/internal/cause"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// makeRunner is for a Makefile that people wrote, and for a build that has only test programs.
var makeRunner = &Runner{
	Form: suite.Make, HasPaths: true, list: makeTests, writePick: scriptPick, filterSyntax: "a regular expression for the names",
}

var (
	printedLine = regexp.MustCompile(`(?:\\\n|.)+`)
	makeMessage = regexp.MustCompile("^g?make(?:\\[\\d+])?: (?:(Entering|Leaving) directory [`'](.*)'$)?")
	buildTool   = regexp.MustCompile(`(^|[/-])(g?cc|[cg]\+\+|clang(\+\+)?|ccache|ar|ranlib|g?make)(-[\d.]+)?$`)
	launcher    = regexp.MustCompile(`(^|/)(env|exec|time|timeout|valgrind|(ba)?sh|perl|prove|bats|py(thon[\d.]*|test))$`)
	testProgram = regexp.MustCompile(`(?i)test|(^|[/_-])(check|spec)`)
)

// makeTests reads the recipes that `make check` or `make test` would run. Without any, each test program is a test.
func makeTests(ctx context.Context, l *lister) ([]suite.Test, error) {
	for _, target := range []string{"check", "test", "tests"} {
		tests, err := l.recipeTests(ctx, target)
		if err != nil {
			return nil, err
		} else if len(tests) > 0 {
			return l.matching(tests)
		}
	}
	var tests []suite.Test
	for i, label := range binaryLabels(l.Program.Binaries) {
		binary := l.Program.Binaries[i]
		if len(l.Program.Binaries) == 1 || testProgram.MatchString(filepath.Join(filepath.Base(filepath.Dir(binary)), label)) {
			tests = append(tests, suite.Test{Name: label, Command: suite.Command{Program: binary}})
		}
	}
	if tests == nil {
		return nil, errors.New("neither `make check` nor `make test` starts a test, and no program of the build is named like one")
	}
	return l.matching(tests)
}

// recipes makes a test of each line that starts a program of the build or a script. The lines after
// it, such as one that compares its output, are part of that test. Those before the first are a setup for all.
type recipes struct {
	*lister
	env   []string
	setup []suite.Command
	tests []suite.Test
	// lines holds the shell text of the last test.
	lines []string
}

func (l *lister) recipeTests(ctx context.Context, target string) ([]suite.Test, error) {
	top := folderWith(l.Program, "Makefile")
	if top == "" {
		return nil, nil
	}
	ask := []string{"env", "MAKEFLAGS=", "LANGUAGE=C", "make", "-o", "Makefile"}
	out, err := l.run(ctx, top, append(ask, "-nw", "-j1", target)...)
	switch {
	case err != nil:
		return nil, err
	case out.status != 0 && strings.Contains(out.stderr.String(), "No rule to make target '"+target+"'."):
		return nil, nil
	case out.status != 0:
		return nil, out.failure("`make -n %s` failed in %s (exit status %d)", target, top, out.status)
	}
	exported, err := l.succeed(ctx, top, append(ask, "-s", "--eval", "covpipe-variables: ; @printf '\\0'; env -0", "covpipe-variables")...)
	if err != nil {
		return nil, err
	}
	r := recipes{lister: l, env: l.added(strings.Split(exported.stdout.String(), "\x00")[1:])}
	r.env = slices.DeleteFunc(r.env, func(entry string) bool { return entry == "LANGUAGE=C" })
	dirs := []string{top}
	for _, line := range printedLine.FindAllString(out.stdout.String(), -1) {
		switch message := makeMessage.FindStringSubmatch(line); {
		case message == nil:
			for _, pass := range unroll(strings.ReplaceAll(line, "\\\n", "")) {
				r.add(dirs[len(dirs)-1], strings.TrimSpace(pass))
			}
		case message[1] == "Entering":
			dirs = append(dirs, message[2])
		case message[1] == "Leaving" && len(dirs) > 1:
			dirs = dirs[:len(dirs)-1]
		}
	}
	for _, test := range r.tests {
		if c := l.withoutShell(test.Command); !l.Program.Layer.IsFile(c.Program) {
			return nil, cause.Errorf(ErrBadCase, "the build did not make the test %s; build it", text.Printable(test.Name))
		}
	}
	return r.tests, nil
}

// unroll turns a loop over plain words into a line for each, and a chain that compiles into its other parts.
func unroll(line string) []string {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(script.Stmts) == 0 {
		return nil // A Makefile may print any text.
	}
	var loops []*syntax.WordIter
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			loops = append(loops, node)
		case *syntax.CallExpr:
			// The build has done this, and doing it again would replace a program by one without counters.
			if len(node.Args) > 0 && buildTool.MatchString(node.Args[0].Lit()) {
				start, end := int(node.Pos().Offset()), int(node.End().Offset())
				line = line[:start] + ":" + strings.Repeat(" ", end-start-1) + line[end:]
			}
		}
		return true
	})
	if len(loops) != 1 || len(loops[0].Items) == 0 {
		return []string{line}
	}
	words := loops[0].Items
	before, after := line[:words[0].Pos().Offset()], line[words[len(words)-1].End().Offset():]
	return lists.Map(words, func(word *syntax.Word) string { return before + line[word.Pos().Offset():word.End().Offset()] + after })
}

func (r *recipes) add(dir, line string) {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	starts, acts, name := false, false, strings.TrimPrefix(line, "./")
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			if len(node.Items) == 1 {
				name = strings.TrimPrefix(suite.WordValue(node.Items[0], false), "./")
			}
		case *syntax.Redirect:
			acts = true
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				program := node.Args[0].Lit() // which is empty for a variable
				starts = starts || program == "" || launcher.MatchString(program) || pathname.Within(pathname.Abs(dir, program), r.Program.Root) &&
					strings.Contains(program, "/")
				acts = acts || !slices.Contains([]string{":", "echo", "printf", "cd"}, program)
			}
		}
		return true
	})
	command := suite.ShellCommand(line)
	command.Dir, command.Env = dir, r.env
	switch last := len(r.tests) - 1; {
	case starts:
		if folder := pathname.Short(r.Program.Root, dir); folder != "." {
			name = folder + "/" + name
		}
		r.tests, r.lines = append(r.tests, suite.Test{Name: name, Command: command, Setup: slices.Clone(r.setup)}), []string{"(" + line + "\n)"}
	case !acts:
	case last >= 0 && r.tests[last].Dir == dir:
		r.lines = append(r.lines, "("+line+"\n)")
		r.tests[last].Args = suite.ShellCommand(strings.Join(r.lines, " && ")).Args
	default:
		r.setup = append(r.setup, command)
	}
}
