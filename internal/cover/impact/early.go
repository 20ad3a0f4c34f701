package impact

import (
	"regexp"
	"slices"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cc/toolchain"
	"covpipe/internal/run/measure"
)

var (
	// leaving matches the functions whose call shows that others may be left without a return, here or in a child process.
	leaving = regexp.MustCompile(`^(__cxa_(throw|begin_catch)|(_|quick_|pthread_|thrd_)?exit|_Exit|abort|v?errx?|error(_at_line)?` +
		`|(_|sig|__)?longjmp(_chk)?|f?exec[lv]p?e?|fork|_ZN7testing8internal9DeathTest6Create.*)$`)
	// leavingText matches the text that may stand for such a call.
	leavingText = regexp.MustCompile(`(?i)throw|catch|death|(exit|abort|\bv?errx?|\berror|longjmp|\bexec\w+|fork)\s*\(`)
)

// noteEarlyExits fills LeftEarly.
func (b *Build) noteEarlyExits(exits map[place]*gcov.Listing, run measure.Run) {
	var solution gcov.Solution
	profiles := run.Profiles
	wasRun := func(line gcov.Line) bool { return solution.Runs(&line) != 0 }
	for i := 0; i < len(profiles) && exits != nil; i++ {
		if run.Failed {
			b.LeftEarly[profileID(profiles[i])] = true
		}
		// A damaged profile is reported by the stage that decodes it.
		for record := range records(profiles[i]) {
			listing := exits[place{int(record.Object), int(record.Function)}]
			if listing != nil && (solution.Solve(listing, record) != nil || slices.ContainsFunc(listing.Lines, wasRun)) {
				b.LeftEarly[profileID(profiles[i])] = true
				break
			}
		}
	}
}

// findExits lists the functions that make such calls, each with only the lines that may hold them.
// Only Clang needs this, since the counters of GCC allow for a call that does not return.
func (b *Build) findExits() (map[place]*gcov.Listing, error) {
	if b.program.Compiler.Family != toolchain.Clang {
		return nil, nil
	}
	exits := map[place]*gcov.Listing{}
	b.LeftEarly = map[uint64]bool{}
	for object, functions := range b.functions {
		if len(functions) == 0 {
			continue
		}
		notes, err := gcov.ReadNotesFile(b.program.Objects[object].Notes)
		if err != nil {
			return nil, err
		}
		numbers := make([]int, len(notes.Files))
		for i := range numbers {
			numbers[i] = i
		}
		for _, listing := range notes.List(toolchain.Clang, numbers) {
			if listing.Lines = functions[listing.Function].leavingLines(listing.Lines); len(listing.Lines) > 0 {
				exits[place{object, listing.Function}] = &listing
			}
		}
	}
	return exits, nil
}

// leavingLines keeps all lines if too few of them show the calls that the code makes, as where a macro hides one.
func (f *function) leavingLines(lines []gcov.Line) []gcov.Line {
	// An exception that only a library or a framework catches fails the test, and a failed test counts as having left early.
	if f.piece == nil || f.source().isSystem || f.source().framework {
		return nil
	}
	calls := len(slices.DeleteFunc(slices.Clone(f.piece.References), func(r objfile.Reference) bool { return !leaving.MatchString(r.Global) }))
	if calls == 0 {
		return nil
	}
	var shown []gcov.Line
	for i, line := range lines {
		// The word `catch` may stand on a line without code, before this one.
		text, first := f.files[line.File].lines(), line.Line-1
		if i > 0 && lines[i-1].File == line.File {
			first = lines[i-1].Line
		}
		if first < 0 || line.Line > len(text) || slices.ContainsFunc(text[min(first, line.Line):line.Line], leavingText.Match) {
			shown = append(shown, line)
		}
	}
	if len(shown) < calls {
		return lines
	}
	return shown
}
