CXXFLAGS = -std=c++17 -w
prog: main.o shapes.o weight.o
	$(CXX) $^ -o $@
main.o: shapes.h weight.h usage.h
shapes.o: shapes.h
usage.h: usage.md
	sed 's/.*/"&"/' $< > $@
weight.h: generate.o weight.o
	$(CXX) $^ -o generate && ./generate > $@
