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
	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Patch returns the patch that makes the functions of a suite do nothing, but for those that the chosen tests run, and
// a file in which it writes Mark. Both are empty if the pick needs no patch.
func Patch(root string, all suite.Suite, chosen []suite.Test) (patch, marked string, err error) {
	ids := kept(chosen)
	if len(ids) == 0 {
		return "", "", nil
	}
	dropped := map[string][]suite.Edit{}
	for test, err := range all.Tests {
		if err != nil {
			return "", "", err
		} else if !isCase(test) {
			continue
		}
		f := test.Case.Function
		if _, isKept := slices.BinarySearch(ids, f.ID); !isKept {
			for _, edit := range f.Drop {
				dropped[edit.File] = append(dropped[edit.File], edit)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(dropped)) {
		part, err := patchFile(root, file, dropped[file])
		if err != nil {
			return "", "", err
		}
		if patch += part; marked == "" && strings.Contains(part, Mark) {
			marked = file
		}
	}
	return patch, marked, nil
}

func patchFile(root, file string, dropped []suite.Edit) (string, error) {
	content, err := os.ReadFile(filepath.Join(root, file))
	if err != nil || record.DigestBytes(content) != dropped[0].Digest {
		return "", fmt.Errorf("%s has changed since its cases were found; run the whole pipeline again", text.Printable(file))
	}
	edits := lists.Map(lists.Distinct(dropped), func(e suite.Edit) udiff.Edit {
		return udiff.Edit{Start: e.Offset, End: e.Offset, New: e.Text}
	})
	// Without git's own header, git apply takes the paths as relative to the folder that it runs in. A tab ends a name.
	if strings.Contains(file, " ") {
		file += "\t"
	}
	return udiff.ToUnified("a/"+file, "b/"+file, string(content), edits, udiff.DefaultContextLines)
}
