package suite

import (
	"fmt"
	"os"
	"strings"

	"covpipe/internal/text"
)

// ReadNames finds the tests that a file names, one a line, in the file's order.
// A name stands for its first test. The names that no test has are returned too.
func (s Suite) ReadNames(path string) (tests []int, unknown []string, err error) {
	lines, err := filledLines(path)
	if err != nil {
		return nil, nil, err
	}
	// An editor may add or drop the spaces around a name, so those count only where they tell two tests apart.
	const none = -1
	exact, trimmed := map[string]int{}, map[string]int{}
	for _, line := range lines {
		exact[line], trimmed[strings.TrimSpace(line)] = none, none
	}
	index := 0
	for test, err := range s.Tests {
		if err != nil {
			return nil, nil, err
		}
		if exact[test.Name] == none {
			exact[test.Name] = index
		}
		for _, name := range []string{strings.TrimSpace(test.Name), strings.TrimSpace(text.Printable(test.Name))} {
			if trimmed[name] == none {
				trimmed[name] = index
			}
		}
		index++
	}
	seen := map[int]bool{}
	for _, line := range lines {
		test := exact[line]
		if test == none {
			test = trimmed[strings.TrimSpace(line)]
		}
		if test == none {
			unknown = append(unknown, strings.TrimSpace(line))
		} else if !seen[test] {
			seen[test] = true
			tests = append(tests, test)
		}
	}
	return tests, unknown, nil
}

func filledLines(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var lines []string
	scanner := text.Lines(text.NewReader(file), MaxLineBytes)
	for scanner.Scan() {
		if strings.TrimSpace(scanner.Text()) != "" {
			lines = append(lines, scanner.Text())
		}
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("cannot read %s as a list of test names: %w", path, err)
	}
	return lines, nil
}
