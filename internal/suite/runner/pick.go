package runner

import (
	"strings"

	"covpipe/internal/cc/build"
	"covpipe/internal/suite"
)

// Pick is the chosen tests, and where they are to be published.
type Pick struct {
	Program *build.Program
	Tests   []suite.Test
	// Output is the output folder, as seen from the project's root.
	Output  string
	Publish suite.Sink
}

// WritePick publishes the chosen tests as files that the runner takes. It returns the shell commands, to be typed in
// the project's root, that run exactly those tests.
func (r *Runner) WritePick(p Pick) ([]string, error) { return r.writePick(p) }

func (p Pick) write(name, content string) error { return p.Publish(name, strings.NewReader(content)) }

// joined spells each test, and puts a separator between them.
func joined(tests []suite.Test, separator string, spell func(suite.Test) string) string {
	words := make([]string, len(tests))
	for i, test := range tests {
		words[i] = spell(test)
	}
	return strings.Join(words, separator)
}
