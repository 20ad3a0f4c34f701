package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// An overlay shows the file system with some files replaced. The folders that
// lead to the program's files are real ones, filled with links. A compiler that
// runs there sees a stand-in under its original's name and among its original's
// neighbours, which no -I could arrange: a header beside the source comes first.
type overlay struct {
	// top stands for "/".
	top  string
	root string
	// folders and the keys of standIns are originals, with links resolved.
	folders  map[string]bool
	standIns map[string]string
}

func newOverlay(top string, p *Program, replace map[string]string) overlay {
	o := overlay{top: top, root: p.Root, folders: map[string]bool{}, standIns: map[string]string{}}
	o.mirror(p.Root)
	for _, file := range p.Files() {
		o.mirror(filepath.Dir(file))
		o.mirror(filepath.Dir(pathname.Resolved(file)))
	}
	for original, standIn := range replace {
		o.standIns[pathname.Resolved(original)] = standIn
		o.mirror(filepath.Dir(pathname.Resolved(original)))
	}
	// An #include "../x.h" may pass through a folder that holds no header.
	for _, flag := range parseOptions(p.Recipe.Flags) {
		if folder, ok := flag.value("-I"); ok && pathname.IsDir(pathname.Abs(p.Root, folder)) {
			o.mirror(pathname.Abs(p.Root, folder))
		}
	}
	return o
}

// mirror adds a folder and all that lead to it, as spelled and as resolved.
func (o overlay) mirror(dir string) {
	if folder := pathname.Resolved(dir); !o.folders[folder] {
		o.folders[folder] = true
		o.mirror(filepath.Dir(folder))
	}
	if dir != pathname.Resolved(dir) {
		o.mirror(filepath.Dir(dir))
	}
}

func (o overlay) path(original string) string { return filepath.Join(o.top, original) }

func (o overlay) replaces(file string) bool { return o.standIns[pathname.Resolved(file)] != "" }

func (o overlay) create() error {
	for folder := range o.folders {
		if err := os.MkdirAll(o.path(folder), 0o777); err != nil {
			return err
		}
		// A folder on the way, such as /home, may forbid listing. Nothing else in it is needed.
		entries, err := os.ReadDir(folder)
		if err != nil && !os.IsPermission(err) {
			return err
		}
		for _, entry := range entries {
			if original := filepath.Join(folder, entry.Name()); !o.folders[original] {
				if err := os.Symlink(o.target(original, entry), o.path(original)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// target keeps the project's own links inside the overlay.
func (o overlay) target(original string, entry os.DirEntry) string {
	if standIn, ok := o.standIns[original]; ok {
		return standIn
	}
	if entry.Type()&os.ModeSymlink != 0 {
		if end := pathname.Resolved(original); end != original && o.folders[filepath.Dir(end)] {
			return o.path(end)
		}
	}
	return original
}

// spell names a file from the overlay's root. Being relative, the name stays
// inside the overlay, and gives the same __FILE__ in every variant.
func (o overlay) spell(path string) string { return pathname.Rel(o.root, path) }

// redirect turns the include options towards the overlay. A header that only
// the stand-ins bring along is looked for beside them, last.
func (o overlay) redirect(flags []option) []option {
	flags = slices.Clone(flags)
	for i, flag := range flags {
		for _, name := range includeOptions {
			if path, ok := flag.value(name); ok {
				flags[i] = option{name, operand(o.spell(path))}
			}
		}
	}
	var folders []string
	for _, standIn := range o.standIns {
		folders = append(folders, filepath.Dir(standIn))
	}
	for _, folder := range sortedSet(folders) {
		flags = append(flags, option{"-idirafter", folder})
	}
	return flags
}

// environment does for the include variables what redirect does for the options.
func (o overlay) environment() []string {
	var env []string
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"} {
		folders := filepath.SplitList(os.Getenv(name))
		for i, folder := range folders {
			if pathname.IsDir(o.path(folder)) {
				folders[i] = o.spell(folder)
			}
		}
		if len(folders) > 0 {
			env = append(env, name+"="+strings.Join(folders, string(filepath.ListSeparator)))
		}
	}
	return env
}
