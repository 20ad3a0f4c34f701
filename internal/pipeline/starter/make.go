package starter

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/subprocess"
	"covpipe/internal/text"
)

var (
	makeRule = regexp.MustCompile(`(?m)^([^#\s:=]+):(?: ([^=\n]*))?$`)
	// notTarget matches a file that make lists, though it has no rule.
	notTarget  = regexp.MustCompile(`# Not a target:\n.*`)
	testTarget = regexp.MustCompile(`(?m)^(check|tests?)\s*:`)
	// otherTool matches a Makefile that another build system wrote, or that only calls one.
	otherTool = regexp.MustCompile(`(?i)cmake|meson|automake|configure`)
)

// makeRunsTests reports whether a Makefile that people wrote has a target for tests.
func (p *project) makeRunsTests() bool {
	return slices.ContainsFunc(makeSystem.marks, func(file string) bool {
		text := p.read(file)
		return testTarget.MatchString(text) && !otherTool.MatchString(text)
	})
}

// configureMake builds what `make check` or `make test` needs, if possible without running the tests.
func configureMake(ctx context.Context, d *design) (tests []string) {
	rules := d.readRules(ctx)
	targets := slices.DeleteFunc([]string{"check", "test", "tests"}, func(target string) bool {
		_, declared := rules[target]
		return !declared
	})
	run := d.dryRun(ctx, nil)
	built, steps := run.links, [][]string{nil}
	if len(targets) > 0 {
		run = d.dryRun(ctx, built, targets...)
		steps = run.buildSteps(rules, targets)
		if !run.onlyBuiltBy(ctx, steps) {
			steps = [][]string{targets}
			d.edit("The build runs the tests too, since the Makefile has no targets that only build them.")
		}
	}
	program := []string{"make"}
	rebuilds := d.hasObjects() || slices.ContainsFunc(slices.Concat(built, run.links), func(p linked) bool { return d.has(p.path) })
	if rebuilds {
		program = append(program, "-B")
		d.buildsAnew("`-B`")
	}
	commands := lists.Map(steps, func(args []string) string { return text.ShellWords(slices.Concat(program, args)...) })
	d.buildByCommand("make", strings.Join(commands, " && "))
	return lists.Map(run.tests(), func(line string) string { return inFolder(d.folder, line) })
}

// buildSteps gives the arguments for each call of make: first in the top folder, and then in each that links a program.
func (r *dryRun) buildSteps(rules rules, targets []string) [][]string {
	isData := func(target string) bool { return r.has(target) && len(rules[target]) == 0 }
	steps := [][]string{slices.DeleteFunc(rules.filesNeededBy(targets, map[string]bool{}), isData)}
	dirs := []string{"."}
	programs := slices.Clone(r.links)
	for _, command := range r.commands {
		programs = append(programs, command.starts)
	}
	for _, program := range programs {
		if program.path == "" {
			continue // a script
		}
		if !slices.Contains(dirs, program.dir) {
			dirs, steps = append(dirs, program.dir), append(steps, []string{"-C", program.dir})
		}
		i := slices.Index(dirs, program.dir)
		steps[i] = addNew(steps[i], r.target(program))
	}
	return steps
}

// onlyBuiltBy reports whether calls of make would link the same programs, and start no test.
func (r *dryRun) onlyBuiltBy(ctx context.Context, steps [][]string) bool {
	var links []linked
	for _, args := range steps {
		step := r.dryRun(ctx, r.links, args...)
		if step.failed || len(step.commands) > 0 {
			return false
		}
		links = append(links, step.links...)
	}
	return !slices.ContainsFunc(r.links, func(program linked) bool { return !slices.Contains(links, program) })
}

func (p *project) askMake(ctx context.Context, args ...string) (string, error) {
	return p.ask(ctx, append([]string{"make"}, args...)...)
}

// ask is the one way in which init starts a build tool. Even a dry run of make may write files.
func (p *project) ask(ctx context.Context, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	root := pathname.Resolved(p.root)
	box, err := sandbox.New(ctx, sandbox.Spec{Root: root})
	if err != nil {
		return "", err
	}
	defer box.Close()
	printed, err := subprocess.Command{Words: words, Dir: root, Env: toolchain.Environment(), Start: box.Start}.Output(ctx)
	return box.Layer.Outside(string(printed)), err
}

// rules gives the prerequisites of each target of a Makefile.
type rules map[string][]string

// readRules has make print its rules, with their variables expanded. Asking about a target that is made up builds nothing.
func (p *project) readRules(ctx context.Context) rules {
	// make always fails here, since there is no such target. If it prints no rules, the plan builds the default target.
	printed, _ := p.askMake(ctx, "-pqr", ".covpipe-no-target")
	found := rules{}
	for _, rule := range makeRule.FindAllStringSubmatch(notTarget.ReplaceAllString(printed, ""), -1) {
		prerequisites, _, _ := strings.Cut(rule[2], "|")
		found[rule[1]] = append(found[rule[1]], strings.Fields(prerequisites)...)
	}
	return found
}

// filesNeededBy follows phony targets down to the files that they need.
func (r rules) filesNeededBy(targets []string, seen map[string]bool) (files []string) {
	for _, target := range targets {
		for _, next := range r[target] {
			if seen[next] {
				continue
			}
			seen[next] = true
			if slices.Contains(r[".PHONY"], next) {
				files = append(files, r.filesNeededBy([]string{next}, seen)...)
			} else {
				files = append(files, next)
			}
		}
	}
	return files
}
