#include "lib/count.h"

#include <iostream>

int main()
{
    for (const auto &[word, count] : CountWords(std::cin))
        std::cout << count << ' ' << word << '\n';
}
