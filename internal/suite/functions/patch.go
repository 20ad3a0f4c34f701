package functions

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"covpipe/internal/cc/record"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Mark stands in each function that a patch has dropped.
const Mark = "/* dropped by covpipe */"

// Patch returns the patch that makes the functions of a suite do nothing, but for those that the chosen tests run, and
// the files that it changes. Both are empty if the pick needs no patch.
func Patch(root string, all suite.Suite, chosen []suite.Test) (patch string, files []string, err error) {
	ids := kept(chosen)
	if len(ids) == 0 {
		return "", nil, nil
	}
	dropped := map[string][]*suite.Function{}
	for test, err := range all.Tests {
		if err != nil {
			return "", nil, err
		} else if !isCase(test) {
			continue
		}
		f := test.Case.Function
		if _, isKept := slices.BinarySearch(ids, f.ID); !isKept {
			dropped[f.File] = append(dropped[f.File], f)
		}
	}
	files = slices.Sorted(maps.Keys(dropped))
	for _, file := range files {
		part, err := patchFile(root, file, dropped[file])
		if err != nil {
			return "", nil, err
		}
		patch += part
	}
	return patch, files, nil
}

// patchFile leaves each body in place as the branch of an if. So nothing becomes unused, no declaration comes after a
// statement, and lines keep their numbers. The doubled parentheses tell Clang that the dead code is meant.
func patchFile(root, file string, dropped []*suite.Function) (string, error) {
	content, err := os.ReadFile(filepath.Join(root, file))
	if err != nil || record.DigestBytes(content) != dropped[0].Digest {
		return "", fmt.Errorf("%s has changed since its cases were found; run the whole pipeline again", text.Printable(file))
	}
	var edits []udiff.Edit
	seen := map[int]bool{}
	for _, f := range dropped {
		if !seen[f.Open] {
			seen[f.Open] = true
			edits = append(edits,
				udiff.Edit{Start: f.Open, End: f.Open + 1, New: "{ if ((1)) { " + f.Return + "; " + Mark + " } else {"},
				udiff.Edit{Start: f.Close, End: f.Close + 1, New: "} }"})
		}
	}
	// Without git's own header, git apply takes the paths as relative to the folder that it runs in. A tab ends a name.
	if strings.Contains(file, " ") {
		file += "\t"
	}
	return udiff.ToUnified("a/"+file, "b/"+file, string(content), edits, udiff.DefaultContextLines)
}
