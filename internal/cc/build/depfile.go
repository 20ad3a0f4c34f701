package build

import (
	"regexp"
	"strings"

	"covpipe/internal/pathname"
)

var (
	makeWord    = regexp.MustCompile(`(?:\\[ \t]|\S)+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", "\\\t", "\t", `\#`, "#", `\:`, ":", "$$", "$")
)

// parseRules reads the rules that a compiler's -M writes, one for each source.
// Each gives the source, then its headers. Relative names are taken from dir.
func parseRules(rules, dir string) [][]string {
	var lists [][]string
	for rule := range strings.Lines(strings.ReplaceAll(rules, "\\\n", " ")) {
		_, prerequisites, _ := strings.Cut(rule, ": ")
		var files []string
		for _, word := range makeWord.FindAllString(prerequisites, -1) {
			files = append(files, pathname.Abs(dir, makeEscapes.Replace(word)))
		}
		if files != nil {
			lists = append(lists, files)
		}
	}
	return lists
}
