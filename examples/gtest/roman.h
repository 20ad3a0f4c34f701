#pragma once

#include <optional>
#include <string>

// Writes 1 to 3999 in Roman numerals, and throws std::out_of_range for other numbers.
std::string to_roman(int number);

// Reads a numeral in either letter case, if it is in the standard form.
std::optional<int> from_roman(std::string numeral);
