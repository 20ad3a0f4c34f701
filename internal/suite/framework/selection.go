package framework

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// ctestNames lists a CTest pick by name, for the --tests-from-file of CMake 3.29 and later.
const ctestNames = "reduced-names.txt"

// WriteSelection publishes the chosen cases as files that the framework's runner
// takes, and returns the shell commands that run exactly those cases. The
// commands are for the project's root, and output is the output folder from there.
func WriteSelection(p *build.Program, form suite.Form, chosen []suite.Test, output string, publish suite.Sink) (commands []string, err error) {
	s := selection{program: p, chosen: chosen, output: output, publish: publish}
	switch form {
	case suite.GoogleTest:
		return s.perBinary(gtestFlagFile, func(file string) []string { return []string{"--gtest_flagfile=" + file} })
	case suite.Catch2:
		return s.perBinary(catchInputFile, func(file string) []string { return []string{"--input-file", file} })
	case suite.CTest:
		return s.ctest()
	}
	return nil, fmt.Errorf("%s is not a test framework", form)
}

type selection struct {
	program *build.Program
	chosen  []suite.Test
	output  string
	publish suite.Sink
}

// perBinary writes the whole pick to one file. Several binaries also get a file
// each, because they may have cases of the same name.
func (s selection) perBinary(format func([]suite.Test) string, args func(file string) []string) ([]string, error) {
	if err := s.publish(suite.ReducedList, strings.NewReader(format(s.chosen))); err != nil {
		return nil, err
	}
	var commands []string
	labels := binaryLabels(s.program.Binaries)
	for i, binary := range s.program.Binaries {
		own := slices.DeleteFunc(slices.Clone(s.chosen), func(t suite.Test) bool { return t.Binary != i })
		if len(own) == 0 {
			continue
		}
		name := suite.ReducedList
		if len(labels) > 1 {
			name = "reduced-" + labels[i] + ".txt"
			if err := s.publish(name, strings.NewReader(format(own))); err != nil {
				return nil, err
			}
		}
		if binary = pathname.Short(s.program.Root, binary); !filepath.IsAbs(binary) {
			binary = "./" + binary
		}
		commands = append(commands, text.ShellWords(append([]string{binary}, args(filepath.Join(s.output, name))...)...))
	}
	return commands, nil
}

func (s selection) ctest() ([]string, error) {
	dir, err := ctestDir(s.program)
	if err != nil {
		return nil, err
	}
	var names strings.Builder
	for _, test := range s.chosen {
		names.WriteString(test.Name + "\n")
	}
	if err := s.publish(ctestNames, strings.NewReader(names.String())); err != nil {
		return nil, err
	}
	if err := s.publish(suite.ReducedList, strings.NewReader(ctestNumbers(s.chosen))); err != nil || len(s.chosen) == 0 {
		return nil, err
	}
	// CTest looks for the file after it has entered the build folder.
	file := text.ShellWords(filepath.Join(s.output, suite.ReducedList))
	if !filepath.IsAbs(s.output) {
		file = `"$PWD"/` + file
	}
	return []string{text.ShellWords("ctest", "--test-dir", pathname.Short(s.program.Root, dir), "-I") + " " + file}, nil
}
