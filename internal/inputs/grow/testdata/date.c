#include <stdio.h>

static int is_leap(int year) {
    if (year % 400 == 0) return 1;
    if (year % 100 == 0) return 0;
    return year % 4 == 0;
}

static int days_in(int month, int year) {
    switch (month) {
    case 4: case 6: case 9: case 11: return 30;
    case 2:
        if (is_leap(year)) return 29;
        return 28;
    default: return 31;
    }
}

int main(void) {
    int day = 0, month = 0, year = 0;
    scanf("%d %d %d", &day, &month, &year);
    if (year < 1583 || year > 2999) return 1;
    if (month < 1 || month > 12) return 2;
    if (day < 1 || day > days_in(month, year)) return 3;
    if (month == 2 && day == 29) {
        if (year % 100 == 0) puts("once in 400 years");
    } else if (day == days_in(month, year)) {
        if (month == 12 && year == 1999) puts("the millennium's eve");
    } else if (day == 25 && month == 12) {
        puts("Christmas");
    }
    return 0;
}
