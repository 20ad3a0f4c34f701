/* Describes a class's marks and checks its teacher's password. Lists, flags and counts. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int is_strong(const char *word) {
    int upper = 0, lower = 0, digits = 0, signs = 0, ok = 1;
    for (int i = 0; word[i]; i++) {
        if (isupper(word[i])) upper++;
        else if (islower(word[i])) lower++;
        else if (isdigit(word[i])) digits++;
        else signs++;
        if (word[i] == word[i + 1]) ok = 0;
    }
    if (strlen(word) < 10) ok = 0;
    if (upper < 2 || lower < 2) ok = 0;
    if (digits != 3 || signs == 0) ok = 0;
    return ok;
}

int main(void) {
    char password[17];
    int n, marks[30], sum = 0, failed = 0, rising = 1, longest = 1;
    scanf("%16s %d", password, &n);
    if (!is_strong(password)) return 1;
    if (n < 5) return 2;
    for (int i = 0; i < n; i++) {
        scanf("%d", &marks[i]);
        if (marks[i] < 0 || marks[i] > 100) return 3;
        sum += marks[i];
        if (marks[i] < 40) failed++;
        rising = i > 0 && marks[i] > marks[i - 1] ? rising + 1 : 1;
        if (rising > longest) longest = rising;
    }
    double mean = (double)sum / n, squares = 0;
    for (int i = 0; i < n; i++) squares += (marks[i] - mean) * (marks[i] - mean);
    double deviation = sqrt(squares / n);
    if (n == 23 && failed == 0) puts("the whole class passed");
    if (sum == 1234) puts("a tidy total");
    if (longest >= 9) puts("getting better");
    if (mean > 71.5 && mean < 72 && deviation > 12 && deviation < 13) puts("as last year");
    if (failed * 3 == n && marks[0] + marks[n - 1] == 177) puts("a third failed");
    return 0;
}
