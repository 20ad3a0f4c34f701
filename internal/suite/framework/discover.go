// Package framework lists the cases of GoogleTest, Catch2 and CTest, and writes
// a pick in the form that their runners take.
package framework

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Discover lists the cases that the framework would run, without the disabled
// and hidden ones. filter, unless empty, is in the framework's own syntax.
// The binaries are asked in dir, which starts at the root.
func Discover(ctx context.Context, p *build.Program, form suite.Form, filter, dir string) ([]suite.Test, error) {
	if dir = pathname.Abs(p.Root, dir); !pathname.IsDir(dir) {
		return nil, fmt.Errorf("discover-tests.dir: there is no folder %s", dir)
	}
	scratch, err := os.MkdirTemp("", "covpipe-list-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	l := lister{form: form, root: p.Root, dir: dir, scratch: scratch, timeout: listTimeout}

	var tests []suite.Test
	var syntax string
	switch form {
	case suite.GoogleTest:
		tests, err = l.eachBinary(ctx, p, filter, l.googleTests)
		syntax = "as for --gtest_filter, such as Parser.*:-*.Slow"
	case suite.Catch2:
		tests, err = l.eachBinary(ctx, p, filter, l.catchTests)
		syntax = "a Catch2 test spec, such as [parser]~[slow]"
	case suite.CTest:
		tests, err = l.ctestTests(ctx, p, filter)
		syntax = "a regular expression, as for ctest -R"
	default:
		err = fmt.Errorf("%s is not a test framework", form)
	}
	switch {
	case err != nil:
		return nil, err
	case len(tests) == 0 && filter != "":
		return nil, fmt.Errorf("discover-tests.filter %q selects no case that is enabled; the filter is %s", filter, syntax)
	case len(tests) == 0:
		return nil, fmt.Errorf("the build has no %s case, or only disabled and hidden ones and fixtures; check that it builds its tests", form)
	}
	for i := range tests {
		tests[i].Size = int64(len(tests[i].Name))
	}
	return tests, nil
}

// eachBinary joins the cases of all binaries. A name that several of them use
// gets its binary's name in front.
func (l lister) eachBinary(ctx context.Context, p *build.Program, filter string, list func(ctx context.Context, binary, filter string) ([]suite.Test, error)) ([]suite.Test, error) {
	if len(p.Binaries) == 0 {
		return nil, errors.New("the build names no test binary; set instrument.binary")
	}
	runners, err := l.runners(ctx, p.Binaries)
	if err != nil {
		return nil, err
	}
	var all []suite.Test
	uses := map[string]int{}
	for _, i := range runners {
		binary := p.Binaries[i]
		tests, err := list(ctx, binary, filter)
		if err != nil {
			return nil, fmt.Errorf("cannot list the cases of %s: %w", text.Printable(pathname.Short(p.Root, binary)), err)
		}
		for _, test := range tests {
			test.Binary = i
			uses[test.Name]++
			all = append(all, test)
		}
	}
	labels := binaryLabels(p.Binaries)
	for i, test := range all {
		if uses[test.Name] > 1 {
			all[i].Name = labels[test.Binary] + ": " + test.Name
		}
	}
	return all, nil
}

// binaryLabels gives each binary a short name that no other has.
func binaryLabels(binaries []string) []string {
	labels := make([]string, len(binaries))
	taken := map[string]bool{}
	for i, binary := range binaries {
		labels[i] = filepath.Base(binary)
		for n := 2; taken[labels[i]]; n++ {
			labels[i] = fmt.Sprintf("%s-%d", filepath.Base(binary), n)
		}
		taken[labels[i]] = true
	}
	return labels
}
