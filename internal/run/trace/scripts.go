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

// scriptVariables lists the variables that a command and the scripts that it read may use.
// Interpreters copy the environment as they start, so the hooks never see them ask for one.
func (t *Tracker) scriptVariables(words []string, uses []*use) []string {
	if len(words) == 0 {
		return nil
	}
	names := variablesIn(strings.Join(words, " "))
	for _, u := range uses {
		if u.read && t.tracks(u.path) {
			names = append(names, t.scripts.get(u.path, func(path string) []string { return variablesIn(readScript(path)) })...)
		}
	}
	return names
}

func variablesIn(script string) (names []string) {
	for _, match := range variableUse.FindAllStringSubmatch(script, -1) {
		names = append(names, match[1])
	}
	return names
}

// readScript returns the text of a script. It returns nothing for any other file, and for one that is gone.
func readScript(path string) string {
	if !pathname.IsFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len("#!"))))
	if string(start) != "#!" && !scriptName.MatchString(path) {
		return ""
	}
	rest, _ := io.ReadAll(file)
	return string(start) + string(rest)
}
