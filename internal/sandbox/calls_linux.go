package sandbox

import "golang.org/x/sys/unix"

// An action is what a system call does with a path.
type action uint8

const (
	probes action = iota
	reads
	runs
	listsFolder
	// opens stands for one of the others, as the call's flags say.
	opens
	// bindsSocket makes a file, if its address is a path.
	bindsSocket
	// The actions from here on write.
	makes
	overwrites
	changes
	replaces
	removes
	moves
)

// An operand is a path among a call's arguments. The path starts at the open folder dir, and is that file itself if there is none.
type operand struct {
	action    action
	dir, path int
}

// none stands for an argument that a call does not have, and for a call that an architecture does not have.
const none = -1

// A call is a system call that takes a path.
type call struct {
	// numbers are for the architectures, in their order.
	numbers  [3]int
	operands []operand
}

var architectures = []uint32{unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_I386, unix.AUDIT_ARCH_AARCH64}

// These give the operands of the usual signatures: a path first, a folder and a path, an open file, and two paths.
func plain(a action) []operand    { return []operand{{a, none, 0}} }
func at(a action) []operand       { return []operand{{a, 0, 1}} }
func onFile(a action) []operand   { return []operand{{a, 0, none}} }
func two(a, b action) []operand   { return []operand{{a, none, 0}, {b, none, 1}} }
func twoAt(a, b action) []operand { return []operand{{a, 0, 1}, {b, 2, 3}} }

// calls holds, by name, the system calls that are observed. One without operands hides what a process reads.
var calls = map[string]call{
	"open": {[3]int{2, 5, none}, plain(opens)}, "creat": {[3]int{85, 8, none}, plain(overwrites)},
	"openat": {[3]int{257, 295, 56}, at(opens)}, "openat2": {[3]int{437, 437, 437}, at(opens)},
	"execve": {[3]int{59, 11, 221}, plain(runs)}, "execveat": {[3]int{322, 358, 281}, at(runs)},
	"getdents": {[3]int{78, 141, none}, onFile(listsFolder)}, "getdents64": {[3]int{217, 220, 61}, onFile(listsFolder)},

	"stat": {[3]int{4, 106, none}, plain(probes)}, "stat64": {[3]int{none, 195, none}, plain(probes)},
	"lstat": {[3]int{6, 107, none}, plain(probes)}, "lstat64": {[3]int{none, 196, none}, plain(probes)},
	"fstatat": {[3]int{262, 300, 79}, at(probes)}, "statx": {[3]int{332, 383, 291}, at(probes)},
	"access": {[3]int{21, 33, none}, plain(probes)}, "chdir": {[3]int{80, 12, 49}, plain(probes)},
	"faccessat": {[3]int{269, 307, 48}, at(probes)}, "faccessat2": {[3]int{439, 439, 439}, at(probes)},
	"readlink": {[3]int{89, 85, none}, plain(probes)}, "readlinkat": {[3]int{267, 305, 78}, at(probes)},
	"statfs": {[3]int{137, 99, 43}, plain(probes)}, "statfs64": {[3]int{none, 268, none}, plain(probes)},
	"getxattr": {[3]int{191, 229, 8}, plain(probes)}, "lgetxattr": {[3]int{192, 230, 9}, plain(probes)},
	"inotify_add_watch": {[3]int{254, 292, 27}, []operand{{probes, none, 1}}},

	"mkdir": {[3]int{83, 39, none}, plain(makes)}, "mkdirat": {[3]int{258, 296, 34}, at(makes)},
	"mknod": {[3]int{133, 14, none}, plain(makes)}, "mknodat": {[3]int{259, 297, 33}, at(makes)},
	// A hard link is a way to change its file.
	"link": {[3]int{86, 9, none}, two(changes, makes)}, "linkat": {[3]int{265, 303, 37}, twoAt(changes, makes)},
	"symlink": {[3]int{88, 83, none}, []operand{{makes, none, 1}}}, "symlinkat": {[3]int{266, 304, 36}, []operand{{makes, 1, 2}}},
	"bind": {[3]int{49, 361, 200}, []operand{{bindsSocket, none, 1}}}, "rmdir": {[3]int{84, 40, none}, plain(removes)},
	"unlink": {[3]int{87, 10, none}, plain(removes)}, "unlinkat": {[3]int{263, 301, 35}, at(removes)},
	"rename": {[3]int{82, 38, none}, two(moves, replaces)}, "renameat": {[3]int{264, 302, 38}, twoAt(moves, replaces)},
	"renameat2": {[3]int{316, 353, 276}, twoAt(moves, replaces)},

	"truncate": {[3]int{76, 92, 45}, plain(changes)}, "truncate64": {[3]int{none, 193, none}, plain(changes)},
	"chmod": {[3]int{90, 15, none}, plain(changes)}, "fchmod": {[3]int{91, 94, 52}, onFile(changes)},
	"fchmodat": {[3]int{268, 306, 53}, at(changes)}, "fchmodat2": {[3]int{452, 452, 452}, at(changes)},
	"chown": {[3]int{92, 212, none}, plain(changes)}, "lchown": {[3]int{94, 198, none}, plain(changes)},
	"fchown": {[3]int{93, 207, 55}, onFile(changes)}, "fchownat": {[3]int{260, 298, 54}, at(changes)},
	"utime": {[3]int{132, 30, none}, plain(changes)}, "utimes": {[3]int{235, 271, none}, plain(changes)},
	"futimesat": {[3]int{261, 299, none}, at(changes)}, "utimensat": {[3]int{280, 320, 88}, at(changes)},
	"utimensat_time64": {[3]int{none, 412, none}, at(changes)}, "fsetxattr": {[3]int{190, 228, 7}, onFile(changes)},
	"setxattr": {[3]int{188, 226, 5}, plain(changes)}, "lsetxattr": {[3]int{189, 227, 6}, plain(changes)},
	"removexattr": {[3]int{197, 235, 14}, plain(changes)}, "lremovexattr": {[3]int{198, 236, 15}, plain(changes)},
	"fremovexattr": {[3]int{199, 237, 16}, onFile(changes)},

	"io_uring_setup": {[3]int{425, 425, 425}, nil},
}
