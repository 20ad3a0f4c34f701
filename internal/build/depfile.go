package build

import (
	"os"
	"regexp"
	"strings"
)

var (
	makeWord    = regexp.MustCompile(`(?:\\[ \t]|\S)+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", "\\\t", "\t", `\#`, "#", `\:`, ":", "$$", "$")
)

// readDepfile lists the files in the rule that a compiler's -MD wrote, the
// source first. Relative names are taken from dir.
func readDepfile(path, dir string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rule, _, _ := strings.Cut(strings.ReplaceAll(string(data), "\\\n", " "), "\n")
	_, prerequisites, _ := strings.Cut(rule, ": ")
	var files []string
	for _, word := range makeWord.FindAllString(prerequisites, -1) {
		files = append(files, absolute(dir, makeEscapes.Replace(word)))
	}
	return files, nil
}
