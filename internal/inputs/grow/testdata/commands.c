#include <ctype.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char command[32] = "", word[32] = "";
    int n = 0;
    scanf("%31s %31s %d", command, word, &n);
    if (strcmp(command, "push") == 0) {
        if (!strcmp(word, "front") && n == 99) puts("rare");
    } else if (strcmp(command, "pop") == 0) {
        if (n > 10 && n < 20) puts("teens");
    } else if (strncmp(command, "re", 2) == 0) {
        puts("a prefix");
    } else if (strcmp(command, word) == 0) {
        puts("an echo");
    }
    size_t length = strlen(word), same = 0, digits = 0;
    for (size_t i = 0; i < length; i++) {
        if (word[i] == word[length - 1 - i]) same++;
        if (isdigit(word[i])) digits++;
    }
    if (same == length && length > 4 && word[0] != word[1]) puts("a palindrome");
    if (digits == length && length == 8) puts("eight digits");
    if (strstr(word, "abc") && length > 6) puts("inside");
    if (word[0] == 'x' && word[length - 1] == 'z') puts("x to z");
    return 0;
}
