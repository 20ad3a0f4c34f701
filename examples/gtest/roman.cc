#include "roman.h"

#include <stdexcept>
#include <string_view>

namespace {

constexpr int largest = 3999;

constexpr struct {
  std::string_view letters;
  int value;
} symbols[] = {{"M", 1000}, {"CM", 900}, {"D", 500}, {"CD", 400}, {"C", 100}, {"XC", 90}, {"L", 50},
               {"XL", 40},  {"X", 10},   {"IX", 9},  {"V", 5},    {"IV", 4},  {"I", 1}};

}  // namespace

std::string to_roman(int number) {
  if (number < 1 || number > largest) throw std::out_of_range("no Roman numeral");
  std::string numeral;
  for (auto [letters, value] : symbols) {
    for (; number >= value; number -= value) numeral += letters;
  }
  return numeral;
}

std::optional<int> from_roman(std::string numeral) {
  for (char &c : numeral) {
    if (c >= 'a' && c <= 'z') c += 'A' - 'a';
  }
  std::string_view rest = numeral;
  int number = 0;
  for (auto [letters, value] : symbols) {
    for (; rest.substr(0, letters.size()) == letters; rest.remove_prefix(letters.size())) {
      number += value;
      if (number > largest) return std::nullopt;
    }
  }
  if (number == 0 || to_roman(number) != numeral) return std::nullopt;
  return number;
}
