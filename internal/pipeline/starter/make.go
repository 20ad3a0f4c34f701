package starter

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/subprocess"
	"covpipe/internal/text"
)

var makeRule = regexp.MustCompile(`(?m)^([^#\s:=]+):(?: ([^=\n]*))?$`)

// configureMake builds what `make check` or `make test` needs, without running the tests.
func configureMake(ctx context.Context, d *draft) (programs []string) {
	words := []string{"make"}
	if d.hasObjects() {
		words = append(words, "-B")
	}
	rules := readRules(ctx, d.root)
	needed := rules.filesNeededBy([]string{"check", "test", "tests"}, map[string]bool{})
	for _, target := range needed {
		if d.has(target) && rules[target] == nil {
			continue // a script or a data file
		}
		words = append(words, target)
		if r, _ := roleOf(target); r == test && !strings.Contains(strings.TrimPrefix(target, "./"), ".") {
			programs = append(programs, target)
		}
	}
	d.buildByCommand("make", text.ShellWords(words...), "`-B`")
	return programs
}

// rules gives the prerequisites of each target of a Makefile.
type rules map[string][]string

// readRules has make print its rules, with their variables expanded. Asking about a target that is made up builds nothing.
func readRules(ctx context.Context, root string) rules {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	ask := subprocess.Command{Words: []string{"make", "-pqr", ".covpipe-no-target"}, Dir: root, Env: toolchain.Environment()}
	// It always fails, for want of that target. Without any rules the default target is built.
	printed, _ := ask.Output(ctx)
	found := rules{}
	for _, rule := range makeRule.FindAllStringSubmatch(string(printed), -1) {
		prerequisites, _, _ := strings.Cut(rule[2], "|")
		found[rule[1]] = append(found[rule[1]], strings.Fields(prerequisites)...)
	}
	return found
}

// filesNeededBy follows phony targets down to the files that they need.
func (r rules) filesNeededBy(targets []string, seen map[string]bool) (files []string) {
	for _, target := range targets {
		for _, next := range r[target] {
			switch {
			case seen[next]:
			case slices.Contains(r[".PHONY"], next):
				seen[next] = true
				files = append(files, r.filesNeededBy([]string{next}, seen)...)
			default:
				seen[next] = true
				files = append(files, next)
			}
		}
	}
	return files
}
