# The body of every compiler wrapper. What comes before it sets:
#   compiler                        the real one, as shell words
#   c_flags, cxx_flags, link_flags  the user's, as shell words
#   fork_flags                      what a strict -std needs
#   wrappers, records, libraries    three folders
#   settings                        a digest of the compilers and flags

# ccache and mpicc look for a compiler on PATH, and must not find this one again.
rest=$PATH: PATH=
while [ -n "$rest" ]; do
  entry=${rest%%:*} rest=${rest#*:}
  [ "$entry" = "$wrappers" ] || PATH=$PATH${PATH:+:}$entry
done

# A response file may name the source. A long one lists objects, and must stay a file.
for arg; do
  shift
  if [ "${arg#@}" != "$arg" ] && [ -f "${arg#@}" ] && [ "$(wc -c <"${arg#@}")" -lt 100000 ] &&
    words=$(xargs printf '%s\n' <"${arg#@}" 2>/dev/null); then
    while IFS= read -r word; do [ -z "$word" ] || set -- "$@" "$word"; done <<END
$words
END
  else
    set -- "$@" "$arg"
  fi
done

step=link target= sources= inputs= probe= strict= stated= previous=
case ${0##*/} in
  *++*) flags=$cxx_flags ;;
  *) flags=$c_flags ;;
esac
for arg; do
  case $previous in
    -o) target=$arg ;;
    -x) stated=$arg ;;
    -MF | -MT | -MQ | -include | -imacros | -D | -I | -L | -X*) ;;
    *)
      case $arg in
        -E | -M | -MM | -fsyntax-only | '-###') probe=yes ;;
        -c | -S) step=compile ;;
        -o?*) target=${arg#-o} ;;
        -x?*) stated=${arg#-x} ;;
        -ansi | -std=c* | --std=c* | -std=iso*) strict=yes ;;
        -static-pie) libraries= ;; # it crashes if it has a search path
        - | /dev/null | conftest.* | */conftest.* | *CompilerId.c* | *CompilerABI.c*) probe=yes inputs=yes ;;
        -*) ;;
        *.h | *.hh | *.hpp | *.hxx) step=compile sources="$sources $arg" ;;
        *.c) sources="$sources $arg" ;;
        *.cc | *.cp | *.cpp | *.cxx | *.c++ | *.C | *.CPP) sources="$sources $arg" flags=$cxx_flags ;;
        *) case $stated in c*) sources="$sources $arg" ;; *) inputs=yes ;; esac ;;
      esac
      ;;
  esac
  previous=$arg
done
case $stated in
  c | c-header) flags=$c_flags ;;
  c++*) flags=$cxx_flags ;;
esac
case $PWD/$target in
  */CMakeFiles/CMakeTmp/* | */CMakeFiles/CMakeScratch/* | */meson-private/* | *//dev/null) probe=yes ;;
esac

# A question such as --version.
[ -n "$sources$inputs" ] || eval "exec $compiler \"\$@\""
# A probe must see the headers that the build will, but gets no counters.
[ -z "$probe" ] || eval "exec $compiler \"\$@\" $flags"

# These would move the notes or the counters, misname the sources, or put off
# code generation. Given a seed, GCC deletes the .gcda file beside the object.
previous=
for arg; do
  shift
  case $previous:$arg in
    -X*) set -- "$@" "$arg" ;;
    *:-flto* | *:-fwhole-program-vtables | *:-frandom-seed=* | *:-s) ;;
    *:-fprofile-dir=* | *:-fprofile-note=* | *:-fprofile-generate* | *:-fprofile-use* | *:-fprofile-prefix-*) ;;
    *:-fno-profile-arcs | *:-fno-test-coverage) ;;
    *:-ffile-prefix-map=*) set -- "$@" "-fmacro-prefix-map=${arg#*=}" ;;
    *) set -- "$@" "$arg" ;;
  esac
  previous=$arg
done

# The last word wins: ours over the Makefile's, and the user's over ours.
if [ -n "$sources" ]; then
  case $flags in *-std=c* | *-ansi*) strict=yes ;; esac
  flags="-O0 -U_FORTIFY_SOURCE -fprofile-update=atomic ${strict:+$fork_flags} $flags"
fi
# Up to GCC 10, programs that compile one source as they link share its notes,
# so they must share its stamp too. That takes a seed, and no .gcda to lose.
if [ $step = link ] && [ -n "$sources" ] && ! ls ./*.gcda >/dev/null 2>&1; then
  case $(eval "$compiler -dumpversion"). in [4-9].* | 10.*) flags="$flags -frandom-seed=covpipe" ;; esac
fi
# A program must load the project's shared libraries, not the system's namesakes.
[ $step = compile ] || [ -z "$libraries" ] || set -- "$@" -Xlinker -rpath -Xlinker "$libraries"
case $step:$sources in
  compile:) eval "exec $compiler \"\$@\"" ;; # assembly
  link:) eval "exec $compiler \"\$@\" $flags --coverage $link_flags" ;;
  link:*) eval "$compiler \"\$@\" $flags --coverage ${stated:+${link_flags:+-x none}} $link_flags" || exit ;;
  *) eval "$compiler \"\$@\" $flags --coverage" || exit ;;
esac

# Record what was compiled. A pass of its own lists the headers, which leaves
# the Makefile's dependency files as it asked for them.
skip=
for arg; do
  shift
  case $skip:$arg in
    yes:*) skip= ;;
    :-o | :-MF | :-MT | :-MQ | :-MJ) skip=yes ;;
    :-o* | :-M* | :-Wp,-M* | :-c | :-S | :-save-temps*) ;;
    *) set -- "$@" "$arg" ;;
  esac
done
here=$(pwd -P)
record=$records/$(printf '%s\n' "$here" "$target" "$sources" | cksum)
{
  printf '%s\000' "$settings" "$(command -v "$compiler" || printf %s "$compiler")" "$here" "$step" "$target" "$*"
  eval "$compiler \"\$@\" $flags -w -M" 2>/dev/null
} >"$record.$$" && mv -f "$record.$$" "$record.unit" || rm -f "$record.$$"
