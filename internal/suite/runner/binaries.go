package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/cause"
	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// library is a framework that is linked into the test binaries, which then list and run their own cases.
type library struct {
	// traces are strings that the framework leaves in a binary: its mangled namespace, and a message that outlasts stripping.
	traces []string
	// cases lists the cases of one binary, each with the arguments that select it.
	cases func(l *lister, ctx context.Context, binary string) ([]suite.Test, error)
	// selects asks a binary for the names of the cases that a test's arguments select.
	selects func(l *lister, ctx context.Context, binary string, test suite.Test) ([]string, error)
	// selectAll gives the arguments that select all these cases.
	selectAll func([]suite.Test) []string
	// format spells a pick as a file, and args gives the shell words that make a binary run that file's cases.
	format func([]suite.Test) string
	args   func(file string, chosen []suite.Test) string
}

func (f library) isIn(image []byte) bool {
	return slices.ContainsFunc(f.traces, func(trace string) bool { return bytes.Contains(image, []byte(trace)) })
}

// list joins the cases of all binaries. A name that several of them use gets its binary's name in front.
func (f library) list(ctx context.Context, l *lister) ([]suite.Test, error) {
	p := l.Program
	linked, err := f.linkedInto(ctx, l.runner.Form, p)
	if err != nil {
		return nil, err
	}
	var all []suite.Test
	var ownMains []error
	uses := map[string]int{}
	for _, i := range linked {
		tests, err := f.casesOf(ctx, l, p.Binaries[i])
		if err != nil {
			err = fmt.Errorf("cannot list the cases of %s: %w", text.Printable(pathname.Short(p.Root, p.Binaries[i])), err)
		}
		// A program with a main of its own may hold the framework's code for the sake of a helper.
		if errors.Is(err, errOwnMain) {
			ownMains = append(ownMains, err)
		} else if err != nil {
			return nil, err
		}
		for _, test := range tests {
			test.Binary = i
			uses[test.Name]++
			all = append(all, test)
		}
	}
	for _, err := range ownMains {
		if all == nil {
			return nil, err
		}
		warning.Addf(ctx, "%v", err)
	}
	labels := binaryLabels(p.Binaries)
	for i, test := range all {
		all[i].Case = &suite.Case{Of: labels[test.Binary], Filter: &suite.Filter{Framework: l.runner.Form, Args: test.Args}}
		if uses[test.Name] > 1 {
			all[i].Name = labels[test.Binary] + ": " + test.Name
		}
	}
	return all, nil
}

// casesOf refuses a binary that overrules its arguments, since each of its tests would run the same cases.
func (f library) casesOf(ctx context.Context, l *lister, binary string) ([]suite.Test, error) {
	tests, err := f.cases(l, ctx, binary)
	if err != nil || len(tests) < 2 {
		return tests, err
	}
	selected, err := f.selects(l, ctx, binary, tests[0])
	for _, other := range tests[1:] {
		if slices.Contains(selected, other.Name) {
			return nil, fmt.Errorf("asked for the case %q, it selects %q too; its main must let the arguments replace the filter that it sets",
				tests[0].Name, other.Name)
		}
	}
	return tests, err
}

// linkedInto gives the indexes of the binaries that use the framework. It reads them rather than runs them, because a
// project's tools would take a listing's arguments for their own.
func (f library) linkedInto(ctx context.Context, form suite.Form, p *build.Program) ([]int, error) {
	binaries := p.Binaries
	if len(binaries) == 0 {
		return nil, ErrNoBinary
	}
	var linked []int
	var others []string
	for i, label := range binaryLabels(binaries) {
		image, err := os.ReadFile(p.Layer.Find(binaries[i]))
		if err != nil {
			return nil, err
		}
		if f.isIn(image) {
			linked = append(linked, i)
		} else {
			others = append(others, label)
		}
	}
	named := text.Printable(text.Some(others, 10))
	if linked == nil {
		return nil, cause.Errorf(ErrWrongBinary, "there is no %s code in %s", form, named)
	}
	if others != nil {
		zerolog.Ctx(ctx).Info().Msgf("left out, having no %s code: %s", form, named)
	}
	return linked, nil
}

// writePick writes the whole pick to one file. Several binaries also get a file each, because they may have cases of the same name.
func (f library) writePick(p Pick) ([]string, error) {
	if err := p.write(suite.ReducedList, f.format(p.Tests)); err != nil {
		return nil, err
	}
	var commands []string
	labels := binaryLabels(p.Program.Binaries)
	for i, binary := range p.Program.Binaries {
		own := slices.DeleteFunc(slices.Clone(p.Tests), func(t suite.Test) bool { return t.Binary != i })
		if len(own) == 0 {
			continue
		}
		name := suite.ReducedList
		if len(labels) > 1 {
			name = "reduced-" + labels[i] + ".txt"
			if err := p.write(name, f.format(own)); err != nil {
				return nil, err
			}
		}
		program := p.folder(binary)
		if !p.inScript && !filepath.IsAbs(pathname.Short(p.Program.Root, binary)) {
			program = "./" + program
		}
		commands = append(commands, program+" "+f.args(p.path(name), own))
	}
	return commands, nil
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
