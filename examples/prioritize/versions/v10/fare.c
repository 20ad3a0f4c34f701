/* Prints a train fare in cents, from an age, a distance and the hour of travel. */
#include <stdio.h>

static int base_fare(int km) {
    if (km <= 10)
        return 200;
    if (km <= 100)
        return 200 + (km - 10) * 15;
    return 1550 + (km - 100) * 10;
}

static int is_peak(int hour) {
    return (hour >= 7 && hour < 10) || (hour >= 16 && hour < 19);
}

int main(void) {
    int age, km, hour;
    if (scanf("%d %d %d", &age, &km, &hour) != 3)
        return 1;
    int fare = base_fare(km);
    if (is_peak(hour))
        fare += fare / 4;
    if (age < 6)
        fare = 0;
    else if (age < 18)
        fare /= 2;
    else if (age >= 65 && !is_peak(hour))
        fare -= fare / 3;
    if (fare > 4000)
        fare = 400;
    printf("%d\n", fare);
    return 0;
}
