#include <stdio.h>

int main(void) {
    int n = 0, key = 0, v[20];
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d", &v[i]);
    scanf("%d", &key);
    if (n == 0) return key == 7 ? puts("nothing") : 1;
    int rising = 1, falling = 1, equal = 1, mirrored = 1, found = -1;
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += v[i];
        if (v[i] == key) found = i;
        if (v[i] != v[n - 1 - i]) mirrored = 0;
        if (i == 0) continue;
        if (v[i] <= v[i - 1]) rising = 0;
        if (v[i] >= v[i - 1]) falling = 0;
        if (v[i] != v[0]) equal = 0;
    }
    if (n > 5) {
        if (rising && found >= 0) puts("found in a sorted list");
        if (falling) puts("falling");
        if (equal) puts("all equal");
        else if (mirrored) puts("mirrored");
    }
    if (n == 20) puts("full");
    if (n == 13 && v[0] == 500) puts("unlucky");
    if (n > 1 && sum == 0 && !equal) puts("balanced");
    if (n > 2 && sum == 100) puts("a hundred");
    return 0;
}
