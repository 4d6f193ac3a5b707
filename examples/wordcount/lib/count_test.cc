#include "lib/count.h"

#include <sstream>

int main()
{
    std::istringstream text("sage and thyme and the thyme");
    const std::map<std::string, int> expected = {{"sage", 1}, {"thyme", 2}};
    return CountWords(text) == expected ? 0 : 1;
}
