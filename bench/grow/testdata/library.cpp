// A library desk that reads commands. Words, std::string and a map.
#include <cstring>
#include <iostream>
#include <map>
#include <string>

static bool is_code(const std::string &word) {
    if (word.size() != 7 || word.compare(0, 2, "bk") != 0)
        return false;
    for (size_t i = 2; i < word.size(); i++)
        if (word[i] < '0' || word[i] > '9')
            return false;
    return true;
}

// The password is stored with each letter moved on by three.
static bool is_password(const std::string &word) {
    char moved[16] = {0};
    for (size_t i = 0; i < word.size(); i++)
        moved[i] = word[i] + 3;
    return std::strcmp(moved, "vkhoi") == 0;
}

int main() {
    std::map<std::string, int> loans;
    bool staff = false;
    int count;
    std::cin >> count;
    for (int i = 0; i < count; i += 2) {
        std::string command, word;
        std::cin >> command >> word;
        if (command == "login") {
            staff = is_password(word);
        } else if (!is_code(word)) {
            std::cout << "no such book\n";
        } else if (command == "borrow") {
            if (++loans[word] > 2)
                std::cout << "no copy left\n";
        } else if (command == "return") {
            if (loans[word] == 0)
                std::cout << "not on loan\n";
            else
                loans[word]--;
        } else if (command == "discard") {
            if (staff && loans[word] > 0)
                std::cout << "wait for its return\n";
        }
    }
    return 0;
}
