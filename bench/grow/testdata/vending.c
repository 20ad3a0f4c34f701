/* A vending machine that reads events. A state machine with a hidden service menu. */
#include <stdio.h>

enum state { IDLE, PAYING, CHOSEN, SERVICE };

struct machine {
    enum state state;
    int credit, stock, typed;
};

static const int prices[] = {85, 120, 235};
static const int service_code[] = {417, 902, 33, 658};

static int is_coin(int event) { return event == 5 || event == 10 || event == 50 || event == 100; }

static void type_code(struct machine *m, int event) {
    m->typed = event == service_code[m->typed] ? m->typed + 1 : 0;
    if (m->typed == 4) {
        m->typed = 0;
        m->state = SERVICE;
    }
}

static void choose(struct machine *m, int item) {
    if (m->stock == 0) {
        puts("sold out");
    } else if (m->credit >= prices[item]) {
        m->credit -= prices[item];
        m->stock--;
        m->state = CHOSEN;
        if (m->credit == 0 && item == 2)
            puts("exact change");
    }
}

int main(void) {
    struct machine m = {IDLE, 0, 2, 0};
    int count, event;
    scanf("%d", &count);
    while (count-- > 0) {
        scanf("%d", &event);
        if (m.state == SERVICE) {
            if (event * 3 - 7 == 2000 && m.stock == 0)
                puts("refilled");
            m.state = IDLE;
        } else if (m.state == CHOSEN) {
            m.state = m.credit > 0 ? PAYING : IDLE;
        } else if (is_coin(event)) {
            m.credit += event;
            m.state = PAYING;
            if (m.credit > 600)
                puts("the tray is full");
        } else if (m.state == IDLE) {
            type_code(&m, event);
        } else if (event >= 701 && event <= 703) {
            choose(&m, event - 701);
        }
    }
    return 0;
}
