package sandbox

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// A folder's path is one only where a path can begin and a name can end: /app is in -I/app/x, but not in lib/app or /apple.
var (
	beforePath = regexp.MustCompile(`(^|[^\pL\d_.})/-]|(^|\s)-\pL+)$`)
	afterName  = regexp.MustCompile(`^([^\pL\d_.-]|$)`)
)

// Inside spells a word for a process in the box. Where that works in a copy, the project's paths in the word lead there.
func (b *Box) Inside(word string) string {
	if b.copy == nil || !strings.Contains(word, "/") {
		return word
	}
	word = b.Layer.Outside(strings.ReplaceAll(word, b.copy.top+"/", "/"))
	var inside strings.Builder
	for i := range len(word) {
		if word[i] == '/' && b.startsInProject(word[i:]) && beforePath.MatchString(word[:i]) {
			inside.WriteString(b.copy.top)
		}
		inside.WriteByte(word[i])
	}
	return inside.String()
}

// InsideAll is Inside for each of some words.
func (b *Box) InsideAll(words []string) []string {
	if b.copy == nil {
		return words
	}
	return lists.Map(words, b.Inside)
}

func (b *Box) startsInProject(text string) bool {
	startsIn := func(folder string) bool {
		rest, ok := strings.CutPrefix(text, folder)
		return ok && len(folder) > 1 && afterName.MatchString(rest)
	}
	deepest := ""
	for folder := range b.zones {
		if len(folder) > len(deepest) && startsIn(folder) {
			deepest = folder
		}
	}
	return b.zones[deepest] == private && slices.ContainsFunc(b.project(), startsIn)
}

const copyName = "/copy"

var copyTop = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(diskFolder()+"/"+scratchPrefix()) + `\w+/\d+` + copyName + "/")
})

// Outside undoes Inside for any box, in a text that a process has written.
func (l Layer) Outside(text string) string {
	if IsScratch(text) {
		text = copyTop().ReplaceAllString(text, "/")
	}
	return l.Usual(text)
}

// Environ spells an environment for a process in the box. In a copy, that has its own home and temporary folder.
func (b *Box) Environ(env []string) []string {
	if b.copy == nil {
		return env
	}
	env = b.InsideAll(env)
	if !slices.ContainsFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "TMPDIR=") }) {
		env = append(env, "TMPDIR="+os.TempDir())
	}
	for i, pair := range env {
		name, folder, _ := strings.Cut(pair, "=")
		if (name == "HOME" || name == "TMPDIR") && strings.HasPrefix(folder, "/") && !pathname.Within(folder, b.copy.top) {
			env[i] = name + "=" + b.copy.top + folder
		}
	}
	return env
}

// Prepare makes sure that a path which Inside gave can be used without a system call that is observed.
func (b *Box) Prepare(path string) {
	if b.copy == nil || !b.observed || !pathname.Within(path, b.copy.top) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// If this fails, the process finds no file, and its server says so.
	path, _ = b.reach("", path, true)
	if m, original := b.mirrorOf(path); m != nil {
		_ = m.load(original)
	}
}

// Readable gives a path at which a server can read a file without being observed.
func (b *Box) Readable(path string) string {
	if b.copy == nil {
		return path
	}
	return b.Layer.Find(path)
}

// mirrorOf finds the mirror that holds a path, if any does, and gives the path as it is outside the box.
func (b *Box) mirrorOf(path string) (*mirror, string) {
	for _, m := range []*mirror{b.copy, b.site} {
		if m != nil && pathname.Within(path, m.top) {
			return m, "/" + strings.TrimPrefix(path[len(m.top):], "/")
		}
	}
	return nil, path
}

// reach follows the links in a path as a process would whose "/" is at root, and fills the mirrors on the way.
func (b *Box) reach(root, path string, last bool) (reached string, err error) {
	reached = resolve(path, last, func(step string) string {
		if m, original := b.mirrorOf(step); m != nil && err == nil {
			err = m.fill(original)
		}
		target, _ := os.Readlink(root + step) // Most steps are no links.
		return target
	})
	return reached, err
}
