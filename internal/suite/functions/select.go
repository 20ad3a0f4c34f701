// Package functions takes the functions of a test program as its cases. It finds them by watching a run, runs one alone
// by making the others return at once, and writes the patch that does the same to the user's sources.
package functions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/csrc"
	"covpipe/internal/lists"
	"covpipe/internal/suite"
)

// library is preloaded into the tests. Its source describes these variables, and the lists.
var library = csrc.Target{Name: "covpipe-cases.so", Files: []string{"cases.c"}, Library: true}

const (
	listsVariable = "COVPIPE_CASES="
	keepVariable  = "COVPIPE_KEEP="
	traceVariable = "COVPIPE_TRACE="
)

// keeping adds to a command's variables those that make all listed functions but the kept ones return at once.
func keeping(env []string, libraryPath, listsDir string, kept []string) []string {
	prepend := func(name, item string) string {
		rest := os.Getenv(name)
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				rest = value
			}
		}
		return strings.TrimSuffix(name+"="+item+":"+rest, ":")
	}
	own := []string{listsVariable + listsDir, keepVariable + strings.Join(kept, ",")}
	// The loader splits LD_PRELOAD at spaces too.
	if strings.Contains(libraryPath, " ") {
		own, libraryPath = append(own, prepend("LD_LIBRARY_PATH", filepath.Dir(libraryPath))), library.Name
	}
	return slices.Concat(env, own, []string{prepend("LD_PRELOAD", libraryPath)})
}

// ownVariables gives the place from which a case's variables are those that keeping added.
func ownVariables(env []string) int {
	return slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, listsVariable) })
}

// Without returns the variables that the whole test of a case has.
func Without(env []string) []string { return slices.Clip(env[:ownVariables(env)]) }

// Patched makes runs behave as they will after the patch for the chosen tests, which concerns whole tests too.
func Patched(runs, chosen []suite.Test) []suite.Test {
	first := slices.IndexFunc(chosen, isCase)
	if first < 0 {
		return runs
	}
	env := chosen[first].Env
	dir, ids := strings.TrimPrefix(env[ownVariables(env)], listsVariable), kept(chosen)
	for i := range runs {
		runs[i].Env = keeping(runs[i].Env, filepath.Join(filepath.Dir(dir), library.Name), dir, ids)
	}
	return runs
}

func isCase(t suite.Test) bool { return t.Case != nil && t.Case.Function != nil }

// kept lists the IDs of the functions that a pick runs.
func kept(chosen []suite.Test) (ids []string) {
	for _, test := range chosen {
		if isCase(test) {
			ids = append(ids, test.Case.Function.ID)
			for _, needed := range test.Case.Function.Needs {
				ids = append(ids, needed.ID)
			}
		}
	}
	return lists.SortedSet(ids)
}

// listed is a line of a list.
type listed struct {
	symbol
	id, action string
}

// writeLists makes a folder anew, with the lines for each program or library.
func writeLists(dir string, lines []listed) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	byImage := map[string][]string{}
	for _, l := range lines {
		byImage[l.Image] = append(byImage[l.Image], strings.Join([]string{l.Name, l.Source, l.id, l.action}, "\t")+"\n")
	}
	err := os.MkdirAll(dir, 0o777)
	for image, list := range byImage {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, image), []byte(strings.Join(lists.SortedSet(list), "")), 0o666)
		}
	}
	return err
}
