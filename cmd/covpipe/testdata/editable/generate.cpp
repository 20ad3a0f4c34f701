#include <stdio.h>
int weight();
int main() { printf("#define WEIGHT %d\n", weight()); }
