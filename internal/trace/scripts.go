package trace

import (
	"io"
	"os"
	"regexp"
	"strings"

	"covpipe/internal/pathname"
)

var (
	scriptName = regexp.MustCompile(`\.(sh|bash|bats|test|t|py|pl|pm|rb)$`)
	// variableUse matches $X and ${X} in a shell, os.environ["X"] and os.getenv("X") in Python, $ENV{X} in Perl and ENV["X"] in Ruby.
	variableUse = regexp.MustCompile(`(?:\$ENV\{['"]?|\$\{?#?|(?:environ|environ\.get|getenv|ENV)[[(]\s*['"])([A-Za-z_]\w*)`)
)

// A script is what the text of a file says of other inputs. No system call shows those: the kernel
// opens the interpreter itself, and that copies the whole environment as it starts.
type script struct {
	interpreter string
	variables   []string
}

func variablesIn(script string) (names []string) {
	for _, match := range variableUse.FindAllStringSubmatch(script, -1) {
		names = append(names, match[1])
	}
	return names
}

// readScript returns nothing for a file that is no script, and for one that is gone.
func readScript(path string) (s script) {
	if !pathname.IsFile(path) {
		return s
	}
	file, err := os.Open(path)
	if err != nil {
		return s
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len("#!"))))
	if string(start) != "#!" && !scriptName.MatchString(path) {
		return s
	}
	rest, _ := io.ReadAll(file)
	s.variables = variablesIn(string(start) + string(rest))
	if words := strings.Fields(string(rest[:min(len(rest), 256)])); string(start) == "#!" && len(words) > 0 {
		s.interpreter = words[0]
	}
	return s
}
