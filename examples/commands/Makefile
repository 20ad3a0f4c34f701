# The compiler and -O2 are fixed here, as in many projects. covpipe's flags win all the same.
CC = gcc
CFLAGS = -O2 -Wall

pick: main.o match.o
	$(CC) -o $@ main.o match.o

main.o match.o: match.h

clean:
	rm -f pick *.o

.PHONY: clean
