// Package flags reads the command lines of GCC and Clang.
package flags

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
)

// Option is one word of a command line, with the words after it that are its value.
// An operand, such as a source, is an Option too.
type Option []string

// List is a command line without its first word.
type List []Option

var (
	takesValue = strings.Fields(`-D -U -I -L -l -B -T -u -e -z -x -o -include -imacros -iquote -isystem -idirafter -iprefix
		-isysroot --sysroot -target -arch -framework -install_name -rpath --param -mllvm -MF -MT -MQ -MJ -include-pch
		-Xlinker -Xassembler -Xpreprocessor -Xclang -aux-info -dumpbase -dumpdir -specs`)
	linkOnly = strings.Fields(`-l -L -Wl, -Xlinker -T -z -framework -rdynamic -static -shared -fuse-ld=`)

	// GCC warns if it gets one of these options for the other language, and -Werror makes that fatal.
	cxxOnly = strings.Fields(`-std=c++ -std=gnu++ --std=c++ --std=gnu++ -stdlib= -nostdinc++ -fpermissive -frtti -fno-rtti
		-fconcepts -fcoroutines -fmodules-ts -fconstexpr- -ftemplate- -fno-elide-constructors -fno-access-control
		-fno-threadsafe-statics -fvisibility-inlines-hidden -fsized-deallocation -faligned-new -fchar8_t -fno-char8_t
		-Weffc++ -Wold-style-cast -Woverloaded-virtual -Wnon-virtual-dtor -Wctor-dtor-privacy -Wreorder -Wno-reorder
		-Wsign-promo -Wuseless-cast -Wsuggest-override -Wzero-as-null-pointer-constant -Wnoexcept -Wextra-semi`)
	cOnly = strings.Fields(`-std= --std= -Wstrict-prototypes -Wmissing-prototypes -Wold-style-de -Wnested-externs
		-Wimplicit-function -Wimplicit-int -Wno-implicit-function -Wno-implicit-int -Wbad-function-cast -Wc++-compat
		-Wdeclaration-after-statement -Wpointer-sign -Wno-pointer-sign -Wjump-misses-init -fgnu89-inline`)

	fuzzerLibrary = regexp.MustCompile(`^(-l|.*\blib)(FuzzingEngine|Fuzzer|clang_rt\.fuzzer[\w-]*)(\.a)?$`)

	// These would move the notes or the counters, put off code generation, or strip the symbols that covpipe reads.
	// Given a random seed, GCC deletes the .gcda file beside the object.
	harmful = strings.Fields(`-flto -fwhole-program-vtables -frandom-seed -fprofile-dir -fprofile-note -fprofile-generate
		-fprofile-use -fprofile-prefix- -fno-profile-arcs -fno-test-coverage`)
)

// Groups of options, as prefixes for Is, Only and Without.
var (
	// Outputs say what a call makes, and where it writes that.
	Outputs = strings.Fields(`-o -M -Wp,-M -save-temps -aux-info -dumpbase -dumpdir -Wa,-a`)
	// Coverage options add counters.
	Coverage = strings.Fields(`--coverage -coverage -fprofile-arcs -ftest-coverage`)
	// HeaderFolders add a folder to the search for headers.
	HeaderFolders = strings.Fields(`-I -iquote -isystem -idirafter`)
	// Target options say what machine the code is for.
	Target = strings.Fields(`-m -target --target -arch --sysroot -isysroot -B`)
)

// Sections give each function and variable a section of its own, so that two builds can be compared piece by piece.
var Sections = []string{"-ffunction-sections", "-fdata-sections"}

// Conditions makes GCC 14 and later count the outcomes of each condition.
const Conditions = "-fcondition-coverage"

// Parse groups words into options.
func Parse(words ...string) List {
	var list List
	for len(words) > 0 {
		n := 1
		if len(words) > 3 && words[0] == "-Xclang" && slices.Contains(takesValue, words[1]) {
			n = 4
		} else if len(words) > 1 && slices.Contains(takesValue, words[0]) {
			n = 2
		}
		list, words = append(list, words[:n:n]), words[n:]
	}
	return list
}

// Is reports whether the option starts with one of the prefixes.
func (o Option) Is(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(o[0], prefix) })
}

// Value gives what follows name, whether it is joined to it or is the next word.
func (o Option) Value(name string) (string, bool) {
	if len(o) > 1 {
		return o[1], o[0] == name
	}
	return strings.CutPrefix(o[0], name)
}

// Suits reports whether the option belongs in the compilation of a language.
func (o Option) Suits(l Language) bool {
	switch {
	case o.IsForLinker():
		return false
	case o.Is(cxxOnly...):
		return l == CXX
	case o.Is(cOnly...):
		return l == C
	}
	return true
}

// IsForLinker reports whether the option is an operand, or belongs in the compilation of neither C nor C++.
func (o Option) IsForLinker() bool { return !o.Is("-", "@") || o.Is(linkOnly...) }

// Words flattens the list.
func (l List) Words() []string { return slices.Concat(l...) }

// Filter keeps the options that keep accepts.
func (l List) Filter(keep func(Option) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(o Option) bool { return !keep(o) })
}

// Only keeps the options that start with one of the prefixes.
func (l List) Only(prefixes ...string) List {
	return l.Filter(func(o Option) bool { return o.Is(prefixes...) })
}

// Without drops the options that start with one of the prefixes.
func (l List) Without(prefixes ...string) List {
	return l.Filter(func(o Option) bool { return !o.Is(prefixes...) })
}

// For keeps the options that belong in the compilation of a language.
func (l List) For(language Language) List {
	return l.Filter(func(o Option) bool { return o.Suits(language) })
}

// Has reports whether the list holds one of these exact words as an option.
func (l List) Has(names ...string) bool {
	return slices.ContainsFunc(l, func(o Option) bool { return slices.Contains(names, o[0]) })
}

// Values lists the values of the options with these names, in order.
func (l List) Values(names ...string) []string {
	var values []string
	for _, o := range l {
		for _, name := range names {
			if value, ok := o.Value(name); ok {
				values = append(values, value)
			}
		}
	}
	return values
}

// Measurable removes what would spoil the measurement.
func (l List) Measurable() List {
	var kept List
	for _, o := range l.Without(harmful...).withoutFuzzer() {
		if mapping, ok := o.Value("-ffile-prefix-map="); ok {
			// This one would misname the sources in the notes. Only its effect on __FILE__ stays.
			o = Option{"-fmacro-prefix-map=" + mapping}
		}
		if o[0] != "-s" && o[0] != "" {
			kept = append(kept, o)
		}
	}
	return kept
}

// withoutFuzzer removes libFuzzer, which brings a main that starts fuzzing.
func (l List) withoutFuzzer() List {
	var kept List
	for _, o := range l {
		if list, ok := o.Value("-fsanitize="); ok {
			others := slices.DeleteFunc(strings.Split(list, ","), func(name string) bool { return strings.HasPrefix(name, "fuzzer") })
			if len(others) > 0 {
				kept = append(kept, Option{"-fsanitize=" + strings.Join(others, ",")})
			}
		} else if !fuzzerLibrary.MatchString(strings.Join(o, "")) {
			kept = append(kept, o)
		}
	}
	return kept
}

// Rooted makes the paths in the options absolute, for a build that changes folder.
func (l List) Rooted(root string) List {
	l = slices.Clone(l)
	for i, o := range l {
		if !o.Is("-") && pathname.IsFile(pathname.Abs(root, o[0])) {
			l[i] = Option{pathname.Abs(root, o[0])}
		}
		for _, name := range append([]string{"-L", "-include", "-imacros"}, HeaderFolders...) {
			value, ok := o.Value(name)
			if path := pathname.Abs(root, value); ok && (pathname.IsFile(path) || pathname.IsDir(path)) {
				l[i] = Option{name, path}
			}
		}
	}
	return l
}

// sideFile matches the linker's options that write a file besides the output.
var sideFile = regexp.MustCompile(`^--?(Map|map|dependency-file|out-implib)(=|$)`)

// WithoutSideFiles removes those options. An option's value may come in a later -Wl or -Xlinker than the option itself.
func (l List) WithoutSideFiles() (kept List) {
	valueFollows := false
	drop := func(arg string) bool {
		dropped := valueFollows || sideFile.MatchString(arg)
		valueFollows = dropped && !valueFollows && !strings.Contains(arg, "=")
		return dropped
	}
	for _, o := range l {
		if list, ok := o.Value("-Wl,"); ok {
			if args := slices.DeleteFunc(strings.Split(list, ","), drop); len(args) > 0 {
				kept = append(kept, Option{"-Wl," + strings.Join(args, ",")})
			}
		} else if arg, ok := o.Value("-Xlinker"); !ok || !drop(arg) {
			kept = append(kept, o)
		}
	}
	return kept
}

// LinkInputs lists the files that a link in dir may read: objects, libraries in -L
// folders, linker scripts and response files. Not all of them need exist.
func (l List) LinkInputs(dir string) []string {
	var names []string
	for _, o := range l.WithoutSideFiles() {
		if o.Is("-Wl,", "-Xlinker", "-specs", "--specs=") {
			names = append(names, strings.FieldsFunc(o[len(o)-1], func(r rune) bool { return r == ',' || r == '=' })...)
		} else if !o.Is("-") {
			names = append(names, strings.TrimPrefix(o[0], "@"))
		}
	}
	all := slices.Concat(l, Parse(names...))
	for _, folder := range all.Values("-L") {
		for _, name := range all.Values("-l") {
			stem := filepath.Join(folder, "lib"+name)
			names = append(names, stem+".so", stem+".dylib", stem+".a", filepath.Join(folder, strings.TrimPrefix(name, ":")))
		}
	}
	return lists.Map(append(names, l.Values("-T")...), func(name string) string { return pathname.Abs(dir, name) })
}

// ForOwnCode starts a command that compiles covpipe's own C into an object, for a link with
// these options. The object gets neither counters nor the flags that are meant for the user's code.
func ForOwnCode(compiler []string, link List) []string {
	return slices.Concat(Parse(compiler...).Without("-f", "-std", "-W").Without(Coverage...).Words(), link.Only(Target...).Words(),
		[]string{"-O2", "-fPIC", "-w", "-D_GNU_SOURCE", "-x", "c", "-c"})
}

// Operand keeps a file's name from being read as an option or a response file.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}
