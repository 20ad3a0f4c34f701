package measure

import (
	"regexp"
	"strings"

	"covpipe/internal/run/process"
	"covpipe/internal/run/unmeasured"
)

// isSanitized reports whether any of the build's programs has a sanitizer.
func (p *Pool) isSanitized() bool {
	for _, path := range p.program.Binaries {
		// A test that cannot start the program will say so.
		if binary, _ := process.Inspect(p.actual(path)); binary.Sanitizer != "" {
			return true
		}
	}
	return false
}

var (
	sanitizerReport = regexp.MustCompile(`(?:ERROR|WARNING): (\w+Sanitizer): ([A-Za-z-]+(?: [a-z-]+)*)`)
	undefinedReport = regexp.MustCompile(`: runtime error: ([a-z-]+(?: [a-z-]+)*)`)
)

// sanitizerFinding names what a sanitizer has reported in a program's output,
// as in "AddressSanitizer: heap-buffer-overflow". It leaves out what varies, such as addresses.
func sanitizerFinding(output []byte) unmeasured.Reason {
	if match := sanitizerReport.FindSubmatch(output); match != nil {
		finding, _, _ := strings.Cut(string(match[2]), " on")
		return unmeasured.Sanitizer(string(match[1]), finding)
	}
	if matches := undefinedReport.FindAllSubmatch(output, -1); matches != nil {
		return unmeasured.Sanitizer("UndefinedBehaviorSanitizer", string(matches[len(matches)-1][1]))
	}
	return unmeasured.None
}
