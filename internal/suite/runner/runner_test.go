package runner

import (
	"testing"

	"covpipe/internal/suite"
)

func TestAProjectsFilesShowItsRunner(t *testing.T) {
	for _, c := range []struct {
		path, content string
		want          []suite.Form
	}{
		{"test/a.cc", `#include "gtest/gtest.h"`, []suite.Form{suite.GoogleTest}},
		{"test/a.cpp", "#include <vector>\n# include <catch2/catch_test_macros.hpp>", []suite.Form{suite.Catch2}},
		{"a.cpp", `#include "../doctest.h"`, []suite.Form{suite.Doctest}},
		{"tests/CMakeLists.txt", "  ADD_TEST (NAME a COMMAND a)", []suite.Form{suite.CTest}},
		{"tests/meson.build", "  test('a', a)", []suite.Form{suite.Meson}},
		{"Makefile.am", "TESTS\t= a", []suite.Form{suite.Automake}},
		{"README.md", `#include "doctest.h"`, nil},
		{"a.cpp", `#include "my_doctest.h"`, nil},
		{"vendor/src/gtest.cc", `#include "gtest/gtest.h"`, nil},
		{"Makefile.am", "XFAIL_TESTS = a", nil},
	} {
		var got []suite.Form
		for _, r := range All {
			if r.UsedBy(c.path, []byte(c.content)) {
				got = append(got, r.Form)
			}
		}
		wantEqual(t, c.path+" with "+c.content, got, c.want)
	}
}
