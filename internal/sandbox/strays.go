package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"covpipe/internal/pathname"
)

// A process that works in a copy may still name a temporary folder or its build tree by a path that is compiled in.
// It may make new files there, but change no others. Those strays are removed once no box has a use for them.
var strays = struct {
	sync.Mutex
	users map[string]int
}{users: map[string]int{}}

// sharedFolders lists the trees of covpipe's in which strays may lie anywhere.
func (b *Box) sharedFolders(policy Policy) []string {
	shared := slices.DeleteFunc(slices.Clone(b.Folders), func(folder string) bool { return !pathname.Within(folder, policy.Own...) })
	if b.site != nil {
		shared = append(shared, b.site.top)
	}
	return shared
}

// admitStray reports whether a process may write to a real path.
func (b *Box) admitStray(path string) bool {
	strays.Lock()
	defer strays.Unlock()
	stray := path
	for len(stray) > 1 && strays.users[stray] == 0 {
		stray = filepath.Dir(stray)
	}
	if len(stray) == 1 {
		_, err := os.Lstat(path)
		isTemporary := slices.Contains(Temporary(), filepath.Dir(path)) && filepath.Dir(path) != b.Root
		if err == nil || !isTemporary && !pathname.Within(path, b.shared...) {
			return false
		}
		stray = path
	}
	if !slices.Contains(b.strays, stray) {
		b.strays = append(b.strays, stray)
		strays.users[stray]++
	}
	return true
}

func (b *Box) removeStrays() {
	strays.Lock()
	defer strays.Unlock()
	for _, stray := range b.strays {
		if strays.users[stray]--; strays.users[stray] == 0 {
			delete(strays.users, stray)
			_ = removeAll(stray) // At worst a temporary file stays, as it would without covpipe.
		}
	}
	b.strays = nil
}
