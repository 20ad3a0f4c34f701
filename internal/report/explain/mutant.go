package explain

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// Mutant is a mutant, what came of it, and its edit as a patch.
type Mutant struct {
	Number   int           `json:"number"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Operator string        `json:"operator"`
	Status   mutant.Status `json:"status"`
	KilledBy []Ref         `json:"killedBy"`
	// Folder is where the patch applies: the project's, or the nearest above it that holds the file.
	Folder string `json:"folder"`
	Patch  string `json:"patch"`
}

// NewMutant explains one of the mutants of the project in the folder root.
func NewMutant(result *mutant.Result, index int, tests suite.Suite, root string) (*Mutant, error) {
	m := result.Mutants[index]
	killers, err := tests.Pick(m.KilledBy)
	if err != nil {
		return nil, err
	}
	e := &Mutant{Number: index + 1, File: m.Path, Line: m.Start.Line, Operator: m.Operator, Status: m.Status, KilledBy: []Ref{}}
	for i, test := range killers {
		e.KilledBy = append(e.KilledBy, Ref{m.KilledBy[i] + 1, test.Name})
	}
	// git takes no path that leads upwards, or through a link.
	file := pathname.Resolved(pathname.Abs(root, m.Path))
	for e.Folder = pathname.Resolved(root); !pathname.Within(file, e.Folder); {
		e.Folder = filepath.Dir(e.Folder)
	}
	path := pathname.Rel(e.Folder, file)
	edits := []udiff.Edit{{Start: m.Start.Offset, End: m.End.Offset, New: cmp.Or(m.Guarded, m.Replacement)}}
	e.Patch, err = udiff.ToUnified(label("a/"+path), label("b/"+path), string(result.Sources[m.Path]), edits, udiff.DefaultContextLines)
	return e, err
}

// label writes a path as a patch's header must have it.
func label(path string) string {
	if quoted := strconv.Quote(path); quoted[1:len(quoted)-1] != path || strings.Contains(path, " ") {
		return quoted
	}
	return path
}

// WriteText writes the patch below a few lines for people, which git passes over.
func (m *Mutant) WriteText(w io.Writer) error {
	status := string(m.Status)
	if len(m.KilledBy) > 0 {
		status += " by " + strings.Join(lists.Map(m.KilledBy, func(test Ref) string { return fmt.Sprintf("%.60q", test.Name) }), " and ")
	}
	_, err := fmt.Fprintf(w, "Mutant %d (%s) at %s:%d: %s\nApply it in %s\n\n%s",
		m.Number, m.Operator, text.Printable(m.File), m.Line, status, text.Printable(m.Folder), m.Patch)
	return err
}
