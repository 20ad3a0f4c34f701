package impact

import (
	"iter"
	"regexp"
	"slices"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/run/measure"
)

// leaving are the words that show that functions were left without a return.
var leaving = []string{
	"throw", "catch", "exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit", "err", "errx", "error",
	"longjmp", "_longjmp", "siglongjmp", "execl", "execle", "execlp", "execv", "execve", "execvp",
}

// expectsLeaving matches the macros with which frameworks expect it, such as EXPECT_THROW and ASSERT_EXIT.
var expectsLeaving = regexp.MustCompile(`_(ANY_)?THROWS?($|_)|_EXIT$|_DEATH`)

// FindEarlyExits fills LeftEarly. It is only needed for Clang, since the counters of GCC allow for a call that does not return.
func (b *Baseline) FindEarlyExits(program *build.Program, runs iter.Seq2[measure.Result, error]) error {
	if program.Compiler.Family != toolchain.Clang {
		return nil
	}
	exits, err := b.findExits(program)
	if err != nil || len(exits) == 0 {
		return err
	}
	b.LeftEarly = map[uint64]bool{}
	var solution gcov.Solution
	for run, err := range runs {
		if err != nil {
			return err
		}
		for _, profile := range run.Profiles {
			for record, err := range records(profile) {
				listing := exits[b.number(record)]
				if err != nil || listing == nil {
					continue // a damaged profile is reported by the stage that decodes it
				}
				wasRun := func(line gcov.Line) bool { return solution.Runs(&line) != 0 }
				if solution.Solve(listing, record) != nil || slices.ContainsFunc(listing.Lines, wasRun) {
					b.LeftEarly[profileID(profile)] = true
				}
			}
		}
	}
	return nil
}

// findExits lists, by number, the functions that have such words, each with only the lines that hold them.
func (b *Baseline) findExits(program *build.Program) (map[int]*gcov.Listing, error) {
	words, lines := findMacros(b.Sources).expandingTo(leaving...), map[gcov.Place]bool{}
	for file, s := range b.Sources {
		tokens := tokenize(s.Text)
		for i, t := range tokens {
			// A name such as err may also be a variable's.
			isCall := i+1 < len(tokens) && tokens[i+1].text == "("
			if words[t.text] && (isCall || !isOneOf(t, "err", "error")) || isCall && expectsLeaving.MatchString(t.text) {
				lines[gcov.Place{File: file, Line: t.line}] = true
			}
		}
	}
	sources, exits := newSourceFinder(program), map[int]*gcov.Listing{}
	for i, o := range program.Objects {
		notes, numbers, err := sources.read(o)
		if err != nil {
			return nil, err
		}
		for _, listing := range notes.List(toolchain.Clang, numbers) {
			listing.Lines = slices.DeleteFunc(listing.Lines, func(line gcov.Line) bool { return !lines[line.Place] })
			if len(listing.Lines) > 0 {
				exits[b.Objects[i].First+listing.Function] = &listing
			}
		}
	}
	return exits, nil
}
