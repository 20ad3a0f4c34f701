package framework

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/rs/zerolog"

	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// traces are what a framework leaves in a program: its mangled namespace, and
// a message that outlasts stripping.
var traces = map[suite.Form][]string{
	suite.GoogleTest: {"N7testing8internal", "N7testing8UnitTest", "Google Test"},
	suite.Catch2:     {"N5Catch", "libidentify"},
}

// runners gives the indexes of the binaries that use the framework. It reads
// them, because a project's tools would take a listing's arguments for their own.
func (l lister) runners(ctx context.Context, binaries []string) ([]int, error) {
	var runners []int
	var others []string
	labels := binaryLabels(binaries)
	for i, binary := range binaries {
		image, err := os.ReadFile(binary)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(traces[l.form], func(trace string) bool { return bytes.Contains(image, []byte(trace)) }) {
			runners = append(runners, i)
		} else {
			others = append(others, labels[i])
		}
	}
	named := text.Printable(text.Some(others, 10))
	if runners == nil {
		return nil, fmt.Errorf("there is no %s code in %s; check discover-tests.framework, and that the build makes its tests and instrument.binary names them", l.form, named)
	}
	if others != nil {
		zerolog.Ctx(ctx).Info().Msgf("left out, having no %s code: %s", l.form, named)
	}
	return runners, nil
}
