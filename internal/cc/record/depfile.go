package record

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"covpipe/internal/pathname"
)

var (
	makeWord    = regexp.MustCompile(`(?:\\[ \t]|\S)+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", "\\\t", "\t", `\#`, "#", `\:`, ":", "$$", "$")
)

// SetFiles fills in Files and Contents from the rule that the compiler's -M wrote.
// A file that was written since the compilation began gets a digest that matches nothing.
func (c *Compiled) SetFiles(rule string, began time.Time, digest func(path string) string) {
	c.Files = []string{pathname.Abs(c.Dir, c.Source)}
	_, prerequisites, _ := strings.Cut(strings.ReplaceAll(rule, "\\\n", " "), ": ")
	for _, word := range makeWord.FindAllString(prerequisites, -1) {
		if path := pathname.Abs(c.Dir, makeEscapes.Replace(word)); !slices.Contains(c.Files, path) && pathname.IsFile(path) {
			c.Files = append(c.Files, path)
		}
	}
	for _, path := range c.Files {
		content, written := digest(path), Modified(path)
		if written.After(began) && !written.After(time.Now()) {
			content = "changed while it was read"
		}
		if !written.Before(c.Build) && !written.After(time.Now()) {
			c.Generated = append(c.Generated, path)
		}
		c.Contents = append(c.Contents, content)
	}
}

// Modified is the zero time for a file that is gone.
func Modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
