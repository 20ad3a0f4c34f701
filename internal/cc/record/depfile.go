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
		// A time in the future says nothing of when the file was written.
		isPast := !written.After(time.Now())
		if isPast && written.After(began) {
			content = "changed while it was read"
		}
		if isPast && !written.Before(c.Build) {
			c.Generated = append(c.Generated, path)
		}
		c.Contents = append(c.Contents, content)
	}
}

// Modified gives a file's modification time, or the zero time if the file is gone.
func Modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
