package doc

import "testing"

func TestSymbol(t *testing.T) {
	const str = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
	for name, want := range map[string]string{
		"to_roman[abi:cxx11](int)":                                                             "to_roman(int)",
		"f(std::vector<" + str + ", std::allocator<" + str + " > >&)":                          "f(std::vector<std::string>&)",
		"operator<(std::__1::basic_ostream<char, std::__1::char_traits<char> >&, int)":         "operator<(std::ostream&, int)",
		"f(std::map<int, long, std::less<int>, std::allocator<std::pair<int const, long> > >)": "f(std::map<int, long>)",
		// Nothing here is a default.
		"f(int, std::allocator<int>)":             "f(int, std::allocator<int>)",
		"Pool<int, std::allocator<int> >::get()":  "Pool<int, std::allocator<int> >::get()",
		"f(std::set<int, std::less<int>, Arena>)": "f(std::set<int, std::less<int>, Arena>)",
		"operator>>(a, b))":                       "operator>>(a, b))",
	} {
		if got := Symbol(name, 200); got != want {
			t.Errorf("%s is shown as %s, want %s", name, got, want)
		}
	}
}
